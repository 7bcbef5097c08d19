"""A modified client, and what must follow when it is caught."""

from harness.protocol.party import Party, eager, small_rules
from p2pspite.common.packing import pack
from p2pspite.crypto.group import encode_scalar
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.heads import hash_after
from p2pspite.protocol.log.step import Slot
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.payloads import LeavePayload, RestartPayload, VotePayload
from p2pspite.protocol.wire.statements import Position, Say, id_of, sign, unsigned
from p2pspite.rules import Kind
from p2pspite.rules.cards import is_open, serial
from p2pspite.rules.moves import PASS

ROOMY = small_rules(deck={"numbers": 6}, stack_size=3, turn_limit=5)
NO_SPITES = small_rules(second_deck={}, deck={"numbers": 6})


def stalled_at(kind, size=3, cheats=(0,), **options):
    """A party in which all but the cheats have said their part of the first such step."""
    party = Party(size, **options)
    for cheat in cheats:
        party.peers[cheat].stalls_at = kind
    party.run(lambda: False)
    assert all(peer.ledger.step.kind is kind for peer in party.peers)
    return party


def at_a_decision(wanted, size=3, **options):
    """A party stopped before a move, and the first peer for which `wanted(view)` holds."""
    for seed in range(40):
        party = Party(size, seed=seed, **options)
        party.run_to_move()
        while isinstance(party.peers[0].ledger.step, Act):
            for peer in party.peers:
                if wanted(peer.view(seat_of(peer))):
                    return party, peer
            if not party.run_to_move(1):
                break
    raise AssertionError("no game reaches such a position")


def playing(size, **options):
    party = Party(size, ROOMY, **options)
    assert party.run_to_move(4)
    settle(party)
    return party


def paused(size, **options):
    """A game under way, in which nobody chooses a move until `play_on`."""
    party = playing(size, **options)
    for peer in party.peers:
        peer.policy = None
    party.run()
    return party


def play_on(party):
    for peer in party.peers:
        peer.policy = eager
    party.run()


def drop_out(party, *peers):
    for peer in peers:
        party.isolate(peer)
        party.peers[peer].is_mute = True


def active_peer(party):
    return party.peers[party.peers[0].ledger.step.slots[-1].peer]


def winning_move(peer):
    return next(m for m in peer.view(seat_of(peer)).legal if str(m).startswith("play up"))


def about_to_win(view):
    return (
        is_active(view)
        and view.stack_size == 1
        and any(str(m).startswith("play up") for m in view.legal)
    )


def is_active(view):
    return view.seat == view.active and view.phase == "play"


def seat_of(peer):
    return peer.ledger.table.own_seat(peer.me)


def rank_of(peer):
    return peer.ledger.step.seats.index(seat_of(peer))


def hidden_hand(peer):
    """Faces by serial."""
    hand = peer.ledger.table.game.hands[seat_of(peer)]
    return {serial(card): peer.own_faces()[serial(card)] for card in hand if not is_open(card)}


def forge(peer, kind, payload, rank=0, position=None):
    text = unsigned(peer.me, kind, position or peer.ledger.position, rank, payload)
    return sign(peer.opening, peer.identity, text)


def forge_leave(peer, rank=0, position=None, *, has_key=True):
    key = encode_scalar(peer.secret.x) if has_key else None
    return forge(peer, Say.LEAVE, LeavePayload(key, ()), rank, position)


def forge_vote(peer, out, round=0, position=None, count=1):
    return forge(peer, Say.VOTE, VotePayload(count, round, tuple(out), tuple(out)), 0, position)


def forge_restart(peer, out, grounds, round=1, position=None, leaves=(), hashed=bytes(32)):
    payload = RestartPayload(round, tuple(out), tuple(leaves), hashed, (), tuple(grounds))
    return forge(peer, Say.RESTART, payload, 0, position)


def position_after(position, entry):
    return Position(
        position.epoch, position.height + 1, hash_after(position.parent, map(id_of, entry))
    )


def context_of(peer, rank=0):
    return peer.ledger.step.context(Slot(peer.me, rank))


def passes_ahead_of(party, peer):
    """Have the seats ahead pass, as they would, and give their statements."""
    step = peer.ledger.step
    if len(step.slots) > 1:
        party.peers[step.slots[-1].peer].ready()
        party.flush(step.slots[-1].peer)
        settle(party)
    for slot in step.slots[len(peer.pool.filled()) : rank_of(peer)]:
        party.peers[slot.peer].act(PASS)
        party.flush(slot.peer)
        settle(party)
    return peer.pool.filled()


def honest_payload(party, peer, move):
    passes = passes_ahead_of(party, peer)
    return peer.ledger.step.payload(rank_of(peer), move, passes, peer.secret, peer.own_faces())


def moves_of(view, kind=Kind.STORE):
    return [move for move in view.legal if move.kind is kind]


def send(party, sender, receiver, message):
    """Gives whether the receiver took it for something that an honest peer could send."""
    peer = party.peers[receiver]
    if is_new := sender not in peer.links:
        party.connect(sender, receiver)
    is_taken = peer.receive(sender, pack(message))
    if is_new:
        party.cut(sender, receiver)
    return is_taken


def tell(party, sender, data, receivers=None):
    others = [n for n in range(len(party.peers)) if n != sender]
    taken = [send(party, sender, receiver, ["say", data]) for receiver in receivers or others]
    return all(taken)


def show(party, sender, receiver, position, *entries):
    """Send entries as the log that follows that position."""
    return send(party, sender, receiver, ["branch", position.parent, entries])


def entries_of(peer):
    return [head.entry for head in peer.ledger.head.since(0)]


def settle(party):
    while party.wire:
        party.deliver()


def assert_refused(party, cheat, data, deed):
    """The statement changes nothing; then all that `assert_caught` asks."""
    honest = [peer for peer in party.peers if peer is not cheat]
    before = [(peer.ledger.position, peer.ledger.table.game.to_dict()) for peer in honest]
    tell(party, cheat.me, data, [honest[0].me])
    assert deed in honest[0].cheats[cheat.me].deed
    assert before == [(peer.ledger.position, peer.ledger.table.game.to_dict()) for peer in honest]
    assert_caught(party, cheat, deed)
    logged = [statement.id for entry in entries_of(honest[0]) for statement in entry]
    assert id_of(data) not in logged


def assert_caught(party, cheat, deed):
    """Every honest peer names the cheat, its record proves it, and a majority plays on."""
    drop_out(party, cheat.me)
    party.run()
    honest = [peer for peer in party.peers if peer is not cheat]
    for peer in honest:
        assert list(peer.cheats) == [cheat.me]
        assert deed in peer.cheats[cheat.me].deed
        found = party.audit(peer.me)
        assert list(found.cheats) == [cheat.me]
        assert found.is_finished == (len(honest) > 1)
        assert bool(found.fatal) == (peer.status is Status.DEADLOCKED) == (len(honest) == 1)
    if len(honest) > 1:
        party.assert_one_result([peer.me for peer in honest])
