"""Whom a program turns away, whatever it is doing."""

import asyncio
from dataclasses import replace

import pytest

from harness.lan.room import playing, refusal
from harness.protocol.party import Party
from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.lan.find.finding import Finding
from p2pspite.lan.lobby.offering import send_offer
from p2pspite.net.dial import dial
from p2pspite.net.link import Refused, Role
from p2pspite.protocol.wire.opening import Opening
from p2pspite.rules.moves import PASS
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.identities import claim_identity


async def turned_away(hall, name, caller=None, role=Role.PLAYER):
    machine, connect = hall.machine(name), hall.network.transport(None).connect
    addresses = [(machine.address, machine.transports[0].port)]
    with pytest.raises(Refused) as caught:
        await dial(caller or Identity(), addresses, role=role, connect=connect)
    return str(caught.value)


@playing
async def test_only_a_lobbys_host_takes_a_stranger(hall):
    with hall.on("ann"):
        ann = hall.host(seats=3)
    with hall.on("bob"):
        await (await hall.join(ann, "bob")).reach(Stage.LOBBY)
    assert "Join its host instead" in await turned_away(hall, "bob")
    with hall.on("cy"):
        await (await hall.join(ann, "cy")).reach(Stage.PLAYING)
    with hall.on("wes"):
        await hall.look("wes", waits=True).reach(Stage.WATCHING)
    assert "is watching a table" in await turned_away(hall, "wes")


@playing
async def test_one_who_was_removed_can_watch_neither_the_lobby_nor_the_game(hall):
    with hall.on("ann"):
        ann = hall.host(bots=("greedy",))
    with hall.on("bob"):
        bob = await hall.join(ann, "bob")
        await bob.reach(Stage.LOBBY)
        ann.session.do(commands.Remove("bob"))
        await refusal(bob)
        with claim_identity() as removed:
            assert "removed you" in await turned_away(hall, "ann", removed, Role.WATCHER)
            ann.session.do(commands.Deal())
            await ann.reach(Stage.PLAYING)
            await asyncio.sleep(1)
            assert "removed you" in await turned_away(hall, "ann", removed, Role.WATCHER)


@pytest.mark.parametrize(
    ("words", "change"),
    [("at which you were not paired", {"tournament": bytes(32)}), ("refuse", {"lending": False})],
)
@playing
async def test_a_guest_refuses_a_lobby_whose_terms_cannot_be_its_own(
    hall, monkeypatch, words, change
):
    def forge(mesh, offer, key, may_announce):
        members = (offer.members[0]._replace(guests=("kid",)), *offer.members[1:])
        offer = offer._replace(terms=replace(offer.terms, **change), members=members)
        send_offer(mesh, offer, key, may_announce)

    monkeypatch.setattr("p2pspite.lan.lobby.host.send_offer", forge)
    assert words in await refusal(await hall.join(hall.host(), "bob"))


@playing
async def test_a_table_that_cannot_be_played_is_neither_opened_nor_set(hall):
    for start in (hall.host, hall.look):
        with pytest.raises(SpiteError, match="nobody"):
            start("ann", autoplay="nobody")
    with pytest.raises(SpiteError, match="are for 2 to"):
        hall.host(seats=hall.rules.most_seats + 1)
    ann = hall.host()
    await ann.reach(Stage.LOBBY)
    with pytest.raises(SpiteError, match="Seats can be"):
        ann.session.do(commands.Configure("seats", 7))
    with pytest.raises(SpiteError, match="No game is being played"):
        ann.session.do(commands.Choose(PASS))


@playing
async def test_a_full_lobby_that_has_not_yet_dealt_takes_no_more(hall):
    with hall.on("ann"):
        ann = hall.host(seats=2)
    await hall.join(ann, "bob")
    await ann.until(lambda: ann.has("deals_soon"))
    assert "is full" in await turned_away(hall, "ann")
    assert ann.state.stage is Stage.LOBBY


@playing
async def test_a_watcher_believes_no_player_about_a_table_of_others(hall, monkeypatch):
    await hall.apart("ann", "bob")
    others = Party(2).opening.data
    monkeypatch.setattr("p2pspite.lan.watch.watching.Opening", lambda _: Opening(others))
    with hall.on("wes"):
        wes = hall.watch("wes")
    await wes.until(lambda: "a table at which it has no seat" in wes.notices)
    assert wes.state.view is None


@pytest.mark.parametrize("door", [Finding.admit, Finding.admit_watcher])
def test_one_who_is_at_no_table_lets_nobody_in(door):
    with pytest.raises(Refused, match="at no table"):
        door(Finding("Looking."), Identity().key)
