"""The time that timers go by."""

import asyncio
import time
from collections.abc import Callable

Clock = Callable[[], float]


def now() -> float:
    """The event loop's time, so that a loop with a clock of its own moves every timer."""
    try:
        return asyncio.get_running_loop().time()
    except RuntimeError:
        return time.monotonic()
