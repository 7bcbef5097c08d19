"""Time that passes while the machine sleeps, or the program is stopped, counts against nobody."""

import asyncio
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.bots.workshop import wait_for
from p2pspite.common import clock
from p2pspite.system import awake, event_loop
from tests.bots.test_seat import LAST, ask, seated

HOUR = 3600


@pytest.fixture
def has_slept(monkeypatch):
    """While this file is there, the monotonic clock is an hour ahead."""
    mark = Path("slept").absolute()
    ahead = SimpleNamespace(monotonic=lambda: time.monotonic() + HOUR * mark.exists())
    monkeypatch.setattr(awake, "time", ahead)
    return mark


def test_timers_do_not_expire_on_waking(has_slept):
    async def nap():
        began, patience = clock.now(), asyncio.create_task(asyncio.sleep(600))
        await asyncio.sleep(0)
        has_slept.touch()
        await asyncio.sleep(0.05)
        return patience.done(), clock.now() - began

    has_expired, seconds = event_loop.run(nap())
    assert not has_expired and 0 < seconds < 600


def test_an_idle_loop_is_not_taken_for_a_sleeping_one():
    async def idle():
        await asyncio.sleep(4 * awake.BEAT)
        return asyncio.get_running_loop()._awake.slept

    assert event_loop.run(idle()) < 3 * awake.BEAT


def test_a_bot_that_was_thinking_is_not_cut_off(has_slept):
    choose = """
        with open("calls", "a") as calls:
            calls.write("x")
        pathlib.Path("slept").touch()
        time.sleep(1)
        return view.legal[-1]
    """
    with seated("sleeper", choose) as bot:
        assert ask(bot) is LAST
        wait_for(has_slept.exists)
        assert (bot.faults, Path("calls").read_text()) == (0, "x")
