"""Sleep: keeping a machine from it, and a clock that stands still while the program does.

On Windows the monotonic clock runs on through sleep, and everywhere it runs through Ctrl-Z.
Going by it, every time limit would have passed on waking.
"""

import asyncio
import threading
import time

BEAT = 1.0
"""Whoever owns such a clock reads it at least this often."""
_LONGEST_STEP = 3 * BEAT
_TOO_SHORT_TO_NOTE = BEAT / 100


async def stay_awake() -> None:
    """Keep this machine from sleeping until cancelled, where its system gives a way to."""
    from wakepy import keep

    with keep.running(on_fail="pass"):
        await asyncio.Future()


class AwakeClock:
    """A monotonic clock that leaves out the time for which the program stood still."""

    def __init__(self) -> None:
        self.slept = 0.0
        self._read_at = time.monotonic()
        self._lock = threading.Lock()

    def now(self) -> float:
        if 0 <= (now := time.monotonic()) - self._read_at < _TOO_SHORT_TO_NOTE:
            return now - self.slept
        with self._lock:
            if (step := (now := time.monotonic()) - self._read_at) > _LONGEST_STEP:
                self.slept += step - BEAT
            self._read_at = now  # last, for those who read without the lock
            return now - self.slept
