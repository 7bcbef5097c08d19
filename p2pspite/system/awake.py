"""A clock that stands still while the program does.

On Windows the monotonic clock runs on through sleep, and everywhere it runs through Ctrl-Z.
Going by it, every time limit would have passed on waking.
"""

import threading
import time

BEAT = 1.0
"""Whoever owns such a clock reads it at least this often."""
_LONGEST_STEP = 3 * BEAT


class AwakeClock:
    def __init__(self) -> None:
        self.slept = 0.0
        self._read_at = time.monotonic()
        self._lock = threading.Lock()

    def now(self) -> float:
        with self._lock:
            before, self._read_at = self._read_at, time.monotonic()
            if (step := self._read_at - before) > _LONGEST_STEP:
                self.slept += step - BEAT
            return self._read_at - self.slept
