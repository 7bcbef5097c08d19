"""A move that is chosen and not yet made, and chat that outlasts the program."""

import asyncio
from contextlib import nullcontext

import pytest

from harness.lan.room import playing
from p2pspite.common.errors import SpiteError
from p2pspite.present.assistant import Assistant
from p2pspite.rules import Event, Move
from p2pspite.session import commands
from p2pspite.session.states import Stage

STOP = Move.parse("spite stop")


def assisted(seat):
    """Its assistant, and a list that gathers what that has to explain."""
    assistant, said, states = Assistant(seat.session, False, nullcontext), [], [seat.state]

    def hear(news):
        if events := [item for item in news if isinstance(item, Event)]:
            said.extend(filter(None, [assistant.move_on(events, states[-1])]))
        states.append(seat.state)

    seat.session.listen(hear)
    return assistant, said


async def mover_and_other(hall, **chosen):
    seats = await hall.apart("ann", "bob", **chosen)
    await asyncio.sleep(5)
    return sorted(seats, key=lambda seat: not seat.has_the_turn)


@playing
async def test_a_spite_that_overtakes_a_move_is_explained_to_both(hall):
    rules = hall.rules_with(stack_size=2, deck={"numbers": 1, "stop": 40}, opening_hand=3)
    mover, spiter = await mover_and_other(hall, rules=rules, pace=1)
    (moving, told_mover), (spiting, told_spiter) = assisted(mover), assisted(spiter)
    name, other = (seat.names[seat.state.own_seat] for seat in (mover, spiter))
    spiting.choose(STOP)
    assert (
        spiter.status.removesuffix(" Type `cancel` to take it back.")
        == f"Your stop is ready. It lands just before {name}'s next move."
    )
    assert spiting.cancel() == "Your move is taken back." and spiter.has("chosen") is None
    spiting.choose(STOP)
    moving.choose(mover.state.view.legal[-1])
    await asyncio.sleep(3)
    assert told_mover == [f"{other}'s stop came first, so your move is not made."]
    assert told_spiter == [f"Your stop came first, so {name}'s chosen move is not made."]


@playing
@pytest.mark.parametrize("pace", [0, 1])
async def test_a_move_that_waits_for_a_missing_player_can_be_taken_back(hall, pace):
    mover, other = await mover_and_other(hall, pace=pace, rules=hall.rules_with(forced=[]))
    missing = other.names[other.state.own_seat]
    await other.quit()
    await asyncio.sleep(2)
    first, *_, second = mover.state.view.legal
    mover.session.do(commands.Choose(first))
    await asyncio.sleep(5)
    assert "Your move waits for the others." in mover.status
    mover.session.do(commands.Cancel())
    with pytest.raises(SpiteError, match="too late"):
        mover.session.do(commands.Cancel())
    mover.session.do(commands.Choose(second))
    with hall.on(missing):
        back = hall.resume()
    assert (await back.until(lambda: back.events("move")))[0]["move"] == str(second)


@playing
async def test_chat_comes_back_with_resume(hall):
    ann, bob = await hall.apart("ann", "bob")
    ann.session.do(commands.SendChat("back in five"))
    await bob.until(lambda: bob.chat)
    await asyncio.sleep(1)
    await hall.crash("bob", bob)
    with hall.on("bob"):
        bob = hall.resume()
    await bob.reach(Stage.PLAYING)
    await asyncio.sleep(3)
    assert bob.chat == [("ann", "back in five")]
