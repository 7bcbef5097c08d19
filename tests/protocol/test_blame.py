"""Relays, rival tables, coalitions, and attempts to frame an honest peer."""

from dataclasses import replace

from harness.protocol.cheating import (
    assert_caught,
    assert_refused,
    at_a_decision,
    drop_out,
    entries_of,
    forge,
    honest_payload,
    is_active,
    paused,
    play_on,
    send,
    show,
    stalled_at,
    tell,
)
from harness.protocol.party import Party, Peer, small_rules
from p2pspite.protocol import commands as do
from p2pspite.protocol.log.evidence import judge
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.statements import Say, read, sign, unsigned
from p2pspite.rules.moves import PASS


def judged(peer, *proof):
    tree = peer.replica.log.tree
    return judge(peer.opening, proof, tree.get, lambda head: Ledger(peer.opening, head))


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def test_a_relay_that_alters_or_forges_a_statement_changes_nothing_and_frames_nobody():
    party, mover = at_a_decision(is_active)
    move = mover.view(mover.ledger.table.game.active).legal[0]
    payload = honest_payload(party, mover, move)
    data = forge(mover, Say.ACT, payload, 2)
    relay, listener = (peer for peer in party.peers if peer is not mover)
    in_anothers_name = sign(party.opening, relay.identity, data[:-64])
    before = listener.ledger.position
    for fake in [in_anothers_name, *(flipped(data, n) for n in range(0, len(data), 7))]:
        assert not tell(party, relay.me, fake, [listener.me])
        assert not show(party, relay.me, listener.me, before, [fake])
    assert (listener.ledger.position, listener.cheats) == (before, {})


def test_a_relay_cannot_cut_an_entry_short_or_reorder_it():
    party = stalled_at(Say.COMMIT)
    cheat, listener = party.peers[0], party.peers[1]
    parts = [
        forge(cheat, Say.COMMIT, bytes(32)),
        *(s.data for _, s in sorted(listener.pool.current.items())),
    ]
    for entry in (parts[:2], parts[::-1], parts + parts[-1:], []):
        assert not show(party, 0, 1, listener.ledger.position, entry)
    assert (listener.ledger.position.height, listener.cheats) == (1, {})


def test_a_host_that_gives_guests_different_rules():
    party = Party(3)
    first = party.opening
    second = Opening.draw_up(replace(first.terms, rules=small_rules(malice=False)), first.members)
    drop_out(party, 0, 2)
    party.peers[2] = Peer(second, party.identities[2], 2)
    for guest, opening in ((1, first), (2, second)):
        tell(party, 0, forge(Peer(opening, party.identities[0], 0), Say.AGREE, None), [guest])
    party.connect(1, 2)
    party.run()
    for guest in (1, 2):
        assert party.peers[guest].status is Status.DEADLOCKED
        assert "different tables or rules" in party.peers[guest].cheats[0].deed
        assert list(party.audit(guest).cheats) == [0]


def test_signing_another_game_with_a_fresh_nonce_is_no_crime():
    party = Party(2)
    first = party.opening
    members = [first.members[0]._replace(nonce=b"n" * 16), first.members[1]]
    second = Opening.draw_up(first.terms, members)
    ours, theirs = (
        forge(Peer(o, party.identities[0], 0), Say.AGREE, None) for o in (first, second)
    )
    assert judged(party.peers[1], ours, theirs, second.data) is None
    assert judged(party.peers[1], ours, ours, first.data) is None


def test_nothing_that_honest_peers_sign_can_be_held_against_them():
    party = paused(3)
    party.peers[0].do(do.Hold())
    party.peers[0].do(do.SendChat(1, "good luck"))
    drop_out(party, 2)
    party.vote([0, 1], [2])
    play_on(party)
    said = {message[1] for _, _, message in party.sent if message[0] == "say"}
    own = sorted(data for data in said if data[0] == 0)
    unsaid = {Say.LEAVE, Say.VETO, Say.STUCK, Say.SEAL}
    assert {read(party.opening, data).kind for data in own} == set(Say) - unsaid
    assert not any(judged(party.peers[1], data) for data in own)
    assert not any(judged(party.peers[1], one, other) for one in own for other in own)


def test_statements_by_two_different_peers_are_no_contradiction():
    party = stalled_at(Say.COMMIT)
    both = [statement.data for statement in party.peers[0].pool.current.values()]
    assert len(both) == 2
    assert judged(party.peers[0], *both) is None


def test_a_false_accusation_is_ignored_and_the_game_goes_on():
    party = Party(3)
    party.run_to_move(2)
    honest = entries_of(party.peers[1])[1][1].data
    in_their_name = sign(
        party.opening,
        party.identities[0],
        unsigned(1, Say.ACT, party.peers[0].ledger.position, 0, 5),
    )
    for proof in ([honest], [honest, honest], [honest, in_their_name], [honest, honest, b""]):
        send(party, 0, 2, ["proof", proof])
    party.run()
    party.assert_one_result()
    assert not party.peers[2].cheats


def test_all_the_others_together_cannot_push_a_false_move_through():
    party, mover = at_a_decision(is_active, size=4, rules=small_rules(deck={"numbers": 4}))
    honest, *friends = (peer for peer in party.peers if peer is not mover)
    payload = honest_payload(party, mover, mover.view(mover.ledger.table.game.active).legal[0])
    payload[0] = "store 13 s1"
    entry = [*(s.data for s in mover.pool.filled()), forge(mover, Say.ACT, payload, 3)]
    before = honest.ledger.position
    for friend in friends:
        show(party, friend.me, honest.me, before, entry)
    assert honest.ledger.position == before
    assert party.audit(honest.me).fatal.culprit == mover.me


def test_a_majority_that_votes_an_honest_peer_off_is_on_record_and_proves_no_cheat():
    party = paused(3)
    slow = party.peers[0].ledger.step.slots[-1].peer
    party.vote([n for n in range(3) if n != slow], [slow])
    party.run()
    found = party.audit(slow)
    assert party.peers[slow].status is Status.REMOVED
    assert (found.ledger.table.gone, found.cheats) == ({slow: "removed"}, {})
    assert found.checked[Say.RESTART] == 2


def test_a_pass_in_another_encoding_is_refused():
    """The next mover could not quote it, and would seem to have moved without it."""
    party, cheat = at_a_decision(
        lambda view: view.legal[:1] == (PASS,) and view.seat == (view.active + 1) % 3
    )
    text = forge(cheat, Say.ACT, None)[:-64]
    data = sign(party.opening, cheat.identity, text[:-2] + b"\xcc\x00" + text[-1:])
    assert_refused(party, cheat, data, "not in its one form")


def test_a_guest_who_signs_a_rival_opening_of_its_own_is_simply_voted_off():
    party = stalled_at(Say.AGREE, size=4, cheats=(3,))
    rival = Opening.draw_up(replace(party.opening.terms, hints=False), party.opening.members)
    both = [forge(Peer(o, party.identities[3], 3), Say.AGREE, None) for o in (party.opening, rival)]
    send(party, 3, 1, ["proof", [*both, rival.data]])
    assert_caught(party, party.peers[3], "different tables")
