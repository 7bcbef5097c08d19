"""At two seats, a leaver's own record proves that they left."""

import asyncio

import pytest

from harness.lan.room import playing
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.lan_record import audit_file


async def leave_and_check(leaver, stayer, name):
    leaver.session.do(commands.Leave())
    await leaver.task
    found = audit_file(leaver.state.ending.record)
    assert [found.opening.name_of(peer) for peer in found.leavers] == [name]
    stayer.session.do(commands.Autoplay("greedy"))
    assert (await stayer.ending()).winner == stayer.state.own_seat


@pytest.mark.parametrize("has_the_turn", [True, False])
@playing
async def test_in_play(hall, has_the_turn):
    ann, bob = await hall.apart("ann", "bob")
    await asyncio.sleep(1)
    if bob.has_the_turn is has_the_turn:
        await leave_and_check(bob, ann, "bob")
    else:
        await leave_and_check(ann, bob, "ann")


@playing
async def test_before_the_keys_are_agreed(hall):
    ann = hall.host(seats=2)
    with hall.on("bob"):
        bob = await hall.join(ann, "bob")
    await bob.reach(Stage.DEALING)
    await leave_and_check(bob, ann, "bob")


@pytest.mark.parametrize("after", [0, 2])
@playing
async def test_just_after_resume_before_the_other_is_found(hall, after):
    ann, bob = await hall.apart("ann", "bob")
    await bob.quit()
    hall.network.cut(hall.machine("ann"), hall.machine("bob"))
    with hall.on("bob"):
        bob = hall.resume()
    await bob.reach(Stage.REJOINING)
    await asyncio.sleep(after)
    asyncio.get_running_loop().call_later(0.5, hall.network.cuts.clear)
    await leave_and_check(bob, ann, "bob")
