"""What all the other peers together can learn about the one honest seat."""

import pytest

from harness.protocol.party import Party, eager, small_rules
from p2pspite.common.packing import pack, unpack
from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import face_point
from p2pspite.crypto.shares import share
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.wire.lineup import Lineup
from p2pspite.protocol.wire.statements import Say, read
from p2pspite.rules import Card
from p2pspite.rules.cards import FACE, FACE_COUNT, is_open, serial

HONEST = 0


def leaves(value):
    if isinstance(value, list):
        for item in value:
            yield from leaves(item)
    elif isinstance(value, bytes):
        yield value


class Coalition:
    """Holds every other peer's key, and every 32 bytes that the honest peer has ever sent."""

    def __init__(self, party):
        self.party = party
        self.words = set()
        self._read = 0

    def listen(self):
        for sender, _, message in self.party.sent[self._read :]:
            if sender == HONEST:
                for data in leaves(message):
                    is_statement = message[0] in ("say", "branch") and len(data) > 64
                    for part in leaves(unpack(data[1:-64])) if is_statement else [data]:
                        self.words.update(part[n : n + 32] for n in range(0, len(part), 32))
        self._read = len(self.party.sent)

    def can_open(self, card):
        """Strip the coalition's own shares, and look for anything heard that does the rest."""
        peers = self.party.peers
        dealer = peers[1].ledger.table.dealer
        a, b = dealer.ciphers[card]
        for peer in dealer.owed[card] - {HONEST}:
            b = group.subtract(b, share(peers[peer].secret.x, (a, b)))
        needed = {group.subtract(b, face_point(face)) for face in range(1, FACE_COUNT)}
        has_key = group.encode_scalar(peers[HONEST].secret.x) in self.words
        return has_key or group.IDENTITY in needed or bool(needed & self.words)


@pytest.mark.parametrize(
    ("size", "changes"),
    [
        (2, {"stack_size": 4}),
        (3, {"stack_size": 3, "deck": {"numbers": 4}}),
        (3, {"completed_piles": "draw", "complete_at": 3, "deck": {"numbers": 7}, "stack_size": 4}),
    ],
)
def test_no_hidden_card_can_be_opened_until_the_result_is_confirmed(size, changes):
    party = Party(size, small_rules(**changes))
    coalition, witness = Coalition(party), party.peers[1]
    checked = set()

    def audit_each_entry():
        table, position = witness.ledger.table, witness.ledger.position
        dealt = table.dealer and not table.dealer.passes
        if dealt and position not in checked and not party.peers[HONEST].is_confirmed:
            checked.add(position)
            coalition.listen()
            game = table.game
            under_up = [card for stack in game.stacks for card in stack[1:]]
            for card in (*game.hands[table.own_seat(HONEST)], *under_up, *game.draw):
                about_to_be_played = party.peers[HONEST].ledger.position != position
                if (
                    not is_open(card)
                    and serial(card) in table.dealer.owed
                    and not about_to_be_played
                ):
                    assert not card & FACE
                    assert not coalition.can_open(serial(card))
            # The same search does open what the coalition is entitled to.
            if isinstance(witness.ledger.step, Act):
                own = [serial(c) for c in game.hands[table.own_seat(1)] if not is_open(c)]
                assert all(map(coalition.can_open, own))
        return False

    party.run(audit_each_entry)
    assert len(checked) > 10
    coalition.listen()
    assert group.encode_scalar(party.peers[HONEST].secret.x) in coalition.words


@pytest.mark.parametrize("how", ["leaves", "is voted off"])
def test_a_stack_that_passes_to_a_partner_stays_hidden(how):
    rules = small_rules(partners=True, deck={"numbers": 7}, stack_size=4, turn_limit=50)
    lineup = Lineup.of([("west", 6)], [("west", "north")])
    party = Party(4, rules, lineup=lineup)
    party.run_to_move()
    table = party.peers[1].ledger.table
    heir, gone = table.own_seat(0), table.own_seat(3)
    assert abs(heir - gone) == 2 and [len(table.game.stacks[n]) for n in (heir, gone)] == [4, 6]
    for peer in party.peers:
        peer.policy = lambda view, rng: next(m for m in view.legal[::-1] if not m.plays_an_up_card)
    if how == "leaves":
        party.peers[3].leave()
    else:
        party.isolate(3)
        party.vote([0, 1, 2], [3])
    party.run(lambda: all(gone not in p.ledger.table.game.playing for p in party.peers[:3]))
    (coalition := Coalition(party)).listen()
    game = party.peers[1].ledger.table.game
    hidden = [card for card in game.stacks[heir] if not is_open(card)]
    assert len(game.stacks[heir]) >= 9 and len(hidden) >= 7 and not game.result
    assert not any(coalition.can_open(serial(card)) for card in hidden)


def test_a_key_is_kept_until_a_majority_has_countersigned():
    party = Party(5, small_rules(deck={"numbers": 6}, turn_limit=1))

    def hold_back_countersignatures(sender, receiver, message):
        said = message[0] == "say" and read(party.opening, message[1])
        return None if said and said.kind is Say.RESULT and said.author > 1 else message

    party.tamper = hold_back_countersignatures
    party.run()
    assert party.peers[0].ledger.table.result
    assert [peer.is_confirmed for peer in party.peers] == [False, False, True, True, True]
    assert sorted(party.peers[2].replica.closings.keys) == [2, 3, 4]


def test_a_peer_knows_the_faces_of_its_own_hands_only():
    party = Party(3, small_rules(deck={"numbers": 4}), bots=["bot"])
    party.run_to_move(3)
    for peer in party.peers:
        table = peer.ledger.table
        own = {serial(card) for seat in table.seats_of(peer.me) for card in table.game.hands[seat]}
        hidden = {serial(card) for card in table.game.cards() if not is_open(card)}
        assert hidden & peer.own_faces().keys() == hidden & own != set()
        assert not hidden & table.faces.keys()
        for seat in table.seats_of(peer.me):
            others = [player for player in peer.view(seat).players if player.seat != seat]
            assert all(set(player.hand) <= {None} for player in others)


def test_the_window_looks_the_same_whoever_holds_a_spite():
    """The kind, size and order of what a seat sends when it lets a move go by."""
    shapes = {True: set(), False: set()}
    for seed in range(4):
        party = Party(3, small_rules(deck={"numbers": 3, "stop": 4}, turn_limit=4), seed)
        for peer in party.peers:
            peer.policy = lambda view, rng: (
                view.legal[0] if view.phase == "react" else eager(view, rng)
            )
        while party.run_to_move():
            step, start = party.peers[0].ledger.step, len(party.sent)
            holds = [
                Card.STOP in party.peers[s.peer].view(step.seats[s.rank]).hand
                for s in step.slots[:-1]
            ]
            position = step.position
            party.run(lambda p=party, at=position: all(x.ledger.position != at for x in p.peers))
            said = [
                (sender, read(party.opening, m[1]), len(pack(m)))
                for sender, _, m in party.sent[start:]
                if m[0] == "say"
            ]
            for slot, holding in zip(step.slots, holds, strict=False):
                sent = [
                    (s.kind, s.rank - slot.rank, size)
                    for who, s, size in said
                    if who == slot.peer and s.position == position
                ]
                shapes[holding].add(tuple(sent))
            assert all(
                s.payload is None or s.rank == len(holds) or s.kind is not Say.ACT
                for _, s, _ in said
                if s.position == position
            )
    assert shapes[True] == shapes[False]
    assert len(shapes[True]) == 1
