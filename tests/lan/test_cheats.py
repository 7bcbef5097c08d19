"""A modified client at a table of honest ones, over real sockets."""

import pytest

from harness.lan.room import play_out, playing, waited
from harness.players import verdict_on
from p2pspite.common.shapes import decode, encode
from p2pspite.protocol.commands import LinkUp
from p2pspite.protocol.events import Send
from p2pspite.protocol.node import Node
from p2pspite.protocol.records.audit import read_opening
from p2pspite.protocol.records.retelling import retell
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.messages import Message, Tell
from p2pspite.protocol.wire.statements import Say, read, sign, unsigned
from p2pspite.session import commands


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

    class Dishonest(Node):
        def __init__(self, opening, identity, *records, **options):
            super().__init__(opening, identity, *records, **options)
            self.opening, self.identity, self.has_lied = opening, identity, False
            self.is_mal = any(
                m.key == identity.key and m.nickname == "mal" for m in opening.members
            )

        def command(self, command, now):
            return self.tamper(super().command(command, now))

        def receive(self, link, data, now):
            return self.tamper(super().receive(link, data, now))

        def tamper(self, events):
            others = [event for event in events if type(event) is not Send]
            if self.has_lied or not self.is_mal:
                return others if self.has_lied else events
            for send in (event for event in events if type(event) is Send):
                if type(message := decode(send.data, Message)) is Tell:
                    said = read(self.opening, message.statement)
                    is_own = self.opening.name_of(said.author) == "mal"
                    if is_own and (told := lies(said.kind, said.payload)):
                        self.has_lied = True
                        return others + [self.lie(send.link, said, lie) for lie in told]
            return events

        def lie(self, link, said, payload):
            text = unsigned(said.author, said.kind, said.position, said.rank, payload)
            return Send(link, encode(Tell(sign(self.opening, self.identity, text))))

    monkeypatch.setattr("p2pspite.lan.game.driver.Node", Dishonest)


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
    await room.join(ann, "mal")
    assert await waited(ann.finish) == 1
    result, verdict = ann.wait_for("result"), await waited(verdict_on, ann.record())
    seat = [player["name"] for player in verdict["players"]].index("mal")
    assert (result["winner"], result["reason"], result["culprit"]) == (None, "cheat", seat)
    assert f"mal cheated: they {deed}" in ann.said
    assert (verdict["valid"], verdict["culprit"]) == (False, seat)


@playing
async def test_at_three_peers_the_cheat_is_voted_off_and_the_rest_play_on(room, monkeypatch):
    seat_a_cheat(monkeypatch, play_a_card_not_held)
    mal, bob, cy = await room.table("mal", "bob", "cy")
    mal.session.do(commands.Autoplay("greedy"))
    await play_out(bob, cy)
    seat = bob.names.index("mal")
    for honest in (bob, cy):
        assert "mal cheated: they made the move `play 6 b1` without holding" in honest.notices
        assert honest.events("left") == [{"event": "left", "seat": seat, "why": "cheat"}]
    verdict = await waited(verdict_on, bob.state.ending.record)
    assert (verdict["valid"], verdict["finished"], verdict["cheats"]) == (True, True, [seat])

    record = bob.state.ending.record.read_bytes()
    watcher = Node(opening := read_opening(record))
    watcher.command(LinkUp(9), 0)
    for message in retell(record, opening.game_id):
        watcher.receive(9, message, 0)
    assert watcher.status is Status.OVER
