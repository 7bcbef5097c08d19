"""The plain terminal: lines out, lines in, and no escape codes."""

import asyncio
import shutil
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from p2pspite.console.drawing.canvas import wrap
from p2pspite.system.signals import handling, stopping
from p2pspite.system.streams import read_line

_MAX_LINE_BYTES = 4096
_NARROWEST = 20
_SIGNAL_TIME = 0.5


class _Keyboard:
    """Reads in a thread, as Windows cannot poll a console. A read outlives its event loop."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reading = False
        self._line: str | None = None
        self.interrupted = threading.Event()
        self._wake: Callable[[], object] = lambda: None

    async def line(self) -> str | None:
        """The next line, or None at the end of the input."""
        loop, arrived = asyncio.get_running_loop(), asyncio.Event()
        with self._lock:
            self._wake = lambda: loop.call_soon_threadsafe(arrived.set)
            if self._line is not None:
                arrived.set()
            elif not self._reading:
                self._reading = True
                threading.Thread(target=self._read, daemon=True).start()
        await arrived.wait()
        line, self._line = self._line, None
        return line.strip() if line else None

    def _read(self) -> None:
        while True:
            self.interrupted.clear()
            line = read_line(_MAX_LINE_BYTES)
            # On Windows, Ctrl-C ends a read of the console just as the end of the input does.
            if line or not (sys.stdin.isatty() and self.interrupted.wait(_SIGNAL_TIME)):
                break
        with self._lock, suppress(RuntimeError):
            self._line, self._reading = line, False
            self._wake()


_KEYBOARD = _Keyboard()


def say(*lines: str) -> None:
    """A terminal would break a long line in the middle of a word. A pipe gets it whole."""
    width = max(shutil.get_terminal_size().columns, _NARROWEST)
    for line in lines:
        print(*wrap(line, width) if sys.stdout.isatty() else [line], sep="\n", flush=True)


async def converse(
    work: Awaitable[object],
    enter: Callable[[str], None],
    interrupt: Callable[[], None],
    close: Callable[[], None],
) -> None:
    """Hand each typed line to `enter` until `work` ends. The end of the input closes."""

    async def listen() -> None:
        try:
            while (line := await _KEYBOARD.line()) is not None:
                enter(line)
                # Let `work` end before a line that is meant for what comes next is read.
                await asyncio.wait([task], timeout=0.01)
        finally:
            if not task.done():
                close()

    def ctrl_c() -> None:
        _KEYBOARD.interrupted.set()
        interrupt()

    task = asyncio.ensure_future(work)
    listener = asyncio.create_task(listen())
    with handling(ctrl_c, "SIGINT"), stopping(close):
        try:
            await task
        finally:
            listener.cancel()
            with suppress(asyncio.CancelledError):
                await listener
