"""A record says which people's seats a bot mostly played."""

import asyncio
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from harness.lan.room import played_by_hand, playing
from p2pspite.present.lobby import company
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.lan_record import audit_file
from tests.lan.test_lent_seats import dealt, lend, lobby

SAMPLE = Path(__file__).parents[1] / "samples/version-3/bot-played-for-bob"


def by_name(found):
    return {found.ledger.table.seats[seat].name: bot for seat, bot in found.stand_ins.items()}


async def settled(seat):
    """The record, once every closing has come."""
    await seat.ending()
    await asyncio.sleep(2)
    return by_name(audit_file(seat.state.ending.record))


@playing
async def test_a_removed_guests_seat_is_the_stand_ins(hall):
    ann, bob, cy = await dealt(hall)
    await cy.quit()
    await played_by_hand([ann, bob], lambda: ann.state.ending)
    assert await settled(ann) == await settled(bob) == {"cy": "planner"}


@playing
async def test_a_bots_path_and_settings_stay_private(hall):
    ann, bob = await hall.apart("ann", "bob")
    registry, spec = bob.session._life.options.registry, "./private/bot.py:password=7"
    registry.entries[spec] = replace(registry.get("planner"), name=spec)
    bob.session.do(commands.Autoplay(spec))
    await played_by_hand([ann], lambda: ann.state.ending)
    assert await settled(ann) == {"bob": "planner"}


@pytest.mark.real_curve
@playing
async def test_the_sample_of_version_3_remembers_its_bot_and_a_leave_names_it(hall):
    shutil.copytree(SAMPLE, hall.folder, dirs_exist_ok=True)
    seats = []
    for name in ("ann", "bob"):
        with hall.on(name):
            seats.append(hall.resume())
    ann, bob = seats
    await bob.reach(Stage.PLAYING)
    bob.session.do(commands.Leave())
    assert await settled(bob) == {"bob": "greedy"}
    await played_by_hand([ann], lambda: ann.state.ending)
    assert await settled(ann) == {"bob": "greedy"}


@playing
async def test_a_guest_shown_with_a_number_is_not_taken_for_their_namesake(hall):
    ann, bob = await lobby(hall)
    guest = lend(hall, bob, "ann")
    await ann.until(lambda: "ann#2" in ann.names)
    ann.session.do(commands.Deal())
    await guest.reach(Stage.PLAYING)
    late = lend(hall, bob, "ann#3")
    assert company(bob.state) == company(late.state) == [("Waiting for a seat: ann#3.", "", ())]
    await played_by_hand([ann, bob, guest], lambda: ann.state.ending)
    await settled(bob)
    guest.session.do(commands.Rematch())
    assert bob.has("ready") == ("ann#2",) and "ann#2 wants a rematch" in bob.notices
    assert [row.name for row in guest.state.table.score if row.you] == ["ann#2"]
