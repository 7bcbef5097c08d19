"""A person gets the time to read terms that are new to them."""

import asyncio

import pytest

from harness.lan.room import play_out, playing
from p2pspite.common import clock
from p2pspite.lan.lobby.offers import TIME_TO_READ
from p2pspite.session import commands
from p2pspite.session.states import Stage


async def time_in_lobby(seat):
    await seat.until(
        lambda: seat.state.stage is not Stage.FINDING and seat.state.own_seat is not None
    )
    shown_at = clock.now()
    await seat.until(lambda: seat.state.stage is not Stage.LOBBY)
    return clock.now() - shown_at


@playing
async def test_a_host_that_withholds_its_offers_and_does_not_wait_gains_nothing(hall, monkeypatch):
    monkeypatch.setattr("p2pspite.lan.lobby.host.send_offer", lambda *_: None)
    mal = hall.host("mal", seats=3)
    ann = await hall.join(mal, "ann")
    await asyncio.sleep(2 * TIME_TO_READ)
    await hall.join(mal, "script", unattended=True)
    assert await time_in_lobby(ann) > TIME_TO_READ - 0.1
    assert "no time to read" in ann.notices


@pytest.mark.parametrize("is_script", [False, True])
@playing
async def test_an_honest_host_waits_for_the_last_to_sit_down_if_that_is_a_person(hall, is_script):
    ann = hall.host(seats=2)
    bob = await hall.join(ann, "bob", unattended=is_script)
    assert await time_in_lobby(bob) == pytest.approx(0 if is_script else TIME_TO_READ, abs=0.1)
    assert "no time to read" not in bob.notices


@playing
async def test_the_hosts_own_guest_gets_the_time_too(hall):
    ann = hall.host(seats=2)
    await ann.reach(Stage.LOBBY)
    kid = hall.sit(ann.session.lend("kid"))
    assert await time_in_lobby(kid) == pytest.approx(TIME_TO_READ, abs=0.1)


@playing
async def test_a_rematch_on_the_same_terms_is_dealt_at_once(hall):
    ann, bob = await hall.table("ann", "bob")
    await play_out(ann, bob)
    ann.session.do(commands.Rematch())
    bob.session.do(commands.Rematch())
    await bob.reach(Stage.LOBBY)
    await ann.until(lambda: len(ann.names) == 2)
    ann.session.do(commands.Deal())
    assert await time_in_lobby(bob) < 0.1
