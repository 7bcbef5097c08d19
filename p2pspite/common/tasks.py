"""Running jobs side by side."""

import asyncio
import math
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from p2pspite.common import clock

_Outcome = TypeVar("_Outcome")


async def first_of(*jobs: Awaitable[_Outcome]) -> _Outcome:
    """Run until one ends, then stop the rest and let them tidy up. Gives what that one gave."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
    return next(task for task in tasks if task in done).result()


async def next_change(changed: asyncio.Event, seconds: float | None) -> None:
    """Wait until the event is set anew, or for that long."""
    changed.clear()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await changed.wait()


class Wakeup:
    """Wakes a loop that looks at everything afresh. A call while it is busy is not lost."""

    def __init__(self) -> None:
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def wait(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()

    async def wait_until(self, deadline: float) -> None:
        """It may be infinite. A timer can ring a little early, so the least wait is 1 ms."""
        await self.wait(None if deadline == math.inf else max(deadline - clock.now(), 0.001))
