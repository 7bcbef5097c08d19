"""No peer can bring an older protocol, or an older version's rules, to a table."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from harness.lan.room import play_out, playing, refusal
from harness.protocol.party import opening_of_version
from p2pspite.common.versions import PROTOCOL
from p2pspite.net import handshake
from p2pspite.protocol.wire.opening import Terms
from p2pspite.session import commands
from p2pspite.session.states import Stage


def deal_in_version(monkeypatch, version):
    def draw_up(terms, members):
        return opening_of_version(version, terms, members)

    monkeypatch.setattr("p2pspite.lan.lobby.host.Opening", SimpleNamespace(draw_up=draw_up))


@pytest.mark.parametrize("version", [1, 2])
@playing
async def test_a_guest_signs_no_opening_of_an_older_version(hall, monkeypatch, version):
    deal_in_version(monkeypatch, version)
    mal = hall.host("mal", seats=2)
    with hall.on("ann"):
        ann = await hall.join(mal, "ann")
    assert "an opening of an older version" in await refusal(ann)
    assert not list(hall.machine("ann").boot.folder.glob("journals/*"))


@playing
async def test_a_guest_signs_for_no_more_players_than_the_terms_seat(hall, monkeypatch):
    def understated(terms):
        return to_wire(replace(terms, seats=2))

    to_wire = Terms.to_wire
    monkeypatch.setattr(Terms, "to_wire", understated)
    mal = hall.host("mal", seats=3, bots=["greedy"])
    with hall.on("ann"):
        ann = await hall.join(mal, "ann")
    assert "more players than its terms seat" in await refusal(ann)


@pytest.mark.parametrize("version", [1, 2])
@playing
async def test_an_older_game_resumes_and_its_rematch_is_of_this_version(hall, monkeypatch, version):
    with monkeypatch.context() as release:
        deal_in_version(release, version)
        release.setattr("p2pspite.lan.lobby.joiner.NEWEST", version)
        for seat in await hall.table("ann", "bob"):
            await seat.quit()
    ann = hall.resume()
    await ann.address()
    bob = hall.resume()
    await ann.reach(Stage.PLAYING)
    await bob.reach(Stage.PLAYING)
    wes = hall.watch("wes", await ann.address())
    if version == 1:
        assert "lets nobody watch" in await refusal(wes)
    else:
        await wes.until(lambda: wes.state.view)
    assert (await play_out(ann, bob)).opening.version == version
    ann.session.do(commands.Rematch())
    bob.session.do(commands.Rematch())
    await bob.reach(Stage.LOBBY)
    await ann.reach(Stage.LOBBY)
    host = ann if ann.state.is_host else bob
    await host.until(lambda: len(host.names) == 2)
    host.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    await ann.reach(Stage.PLAYING)
    assert (await play_out(ann, bob)).opening.version == 3


@playing
async def test_a_resumed_game_says_which_player_must_upgrade(hall, monkeypatch):
    async def of_an_older_protocol(self, link):
        await link.receive()
        link.send(["version", PROTOCOL - 1])

    ann, bob = await hall.apart("ann", "bob")
    await bob.quit()
    monkeypatch.setattr(handshake.Doorkeeper, "answer", of_an_older_protocol)
    with hall.on("bob"):
        hall.resume()
    await asyncio.sleep(10)
    assert ann.notices.count("No link to bob. They must upgrade p2pspite") == 1
