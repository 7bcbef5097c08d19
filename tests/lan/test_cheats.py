"""A modified client at a table of honest ones, over real sockets."""

import pytest

from p2pspite.protocol.peer import Peer
from p2pspite.protocol.statements import Say, read, sign, unsigned
from scripts.players import verdict_on
from tests.lan.room import play_out, playing, waited


def duplicate_a_card(kind, payload):
    if kind is Say.SHUFFLE:
        (cards, proof), *rest = payload
        return [[(cards[:64] + cards[:64] + cards[128:], proof), *rest]]
    return None


def commit_twice(kind, payload):
    return [payload, bytes(32)] if kind is Say.COMMIT else None


def play_a_card_not_held(kind, payload):
    if kind is Say.ACT and payload:
        return [["play 6 b1", payload[1], [[], [], b""], payload[3]]]
    return None


def seat_a_cheat(monkeypatch, lies):
    """Whoever is called mal says `lies(kind, payload)` at the first chance, and then nothing."""

    class Dishonest(Peer):
        lied = False

        def work(self):
            return not self.lied and super().work()

        def say(self, kind, payload, rank=0, position=None, **options):
            if self.opening.name_of(self.me) != "mal" or not (told := lies(kind, payload)):
                super().say(kind, payload, rank, position, **options)
                return
            self.lied = True
            for lie in told:
                text = unsigned(self.me, kind, self.ledger.position, rank, lie)
                self.fresh.append(read(self.opening, sign(self.opening, self.identity, text)))

    monkeypatch.setattr("p2pspite.lan.match.Peer", Dishonest)


@pytest.mark.parametrize(
    ("lies", "deed"),
    [(duplicate_a_card, "sent a shuffle that is false"), (commit_twice, "told different")],
)
@playing
async def test_at_two_peers_the_game_stops_and_the_record_names_the_cheat(
    room, monkeypatch, lies, deed
):
    seat_a_cheat(monkeypatch, lies)
    ann = room.start_host("ann", 2)
    mal = await room.join(ann, "mal")
    assert await waited(ann.finish) == 1
    result, seat = ann.wait_for("result"), mal.names.index("mal")
    assert (result["winner"], result["reason"], result["culprit"]) == (None, "cheat", seat)
    assert f"mal cheated: they {deed}" in ann.said
    verdict = await waited(verdict_on, ann.record())
    assert (verdict["valid"], verdict["culprit"]) == (False, seat)


@playing
async def test_at_three_peers_the_cheat_is_voted_off_and_the_rest_play_on(room, monkeypatch):
    seat_a_cheat(monkeypatch, play_a_card_not_held)
    mal, bob, cy = await room.table("mal", "bob", "cy")
    mal.session.autoplay("greedy")
    await play_out(bob, cy)
    seat = bob.names.index("mal")
    for honest in (bob, cy):
        assert "mal cheated: they made the move `play 6 b1` without holding" in honest.notices
        assert honest.events("left") == [{"event": "left", "seat": seat, "why": "cheat"}]
    verdict = await waited(verdict_on, bob.state.ending.record)
    assert (verdict["valid"], verdict["finished"], verdict["cheats"]) == (True, True, [seat])
