"""The one kind of event loop that p2pspite runs on."""

import asyncio
import signal
import socket
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from p2pspite.system.awake import BEAT, AwakeClock

_Outcome = TypeVar("_Outcome")


class Loop(asyncio.SelectorEventLoop):
    """A selector loop on Windows too, whose timers leave out the time spent asleep.

    The usual loop there closes a listening socket for good when one connection is reset before
    it is accepted (CPython 93821), leaves Nagle's delay on, and blurs why a connection failed.
    """

    def __init__(self) -> None:
        self._awake = AwakeClock()
        super().__init__()
        self._beat()

    def time(self) -> float:
        return self._awake.now()

    def _beat(self) -> None:
        self.call_later(BEAT, self._beat)


def run(work: Coroutine[Any, Any, _Outcome]) -> _Outcome:
    """As `asyncio.run`."""
    with asyncio.Runner(loop_factory=Loop) as runner, _woken_by_signals(runner.get_loop()):
        return runner.run(work)


@contextmanager
def _woken_by_signals(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """On Windows, Ctrl-C does not interrupt `select`."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    bell, ear = socket.socketpair()
    with bell, ear:
        bell.setblocking(False)
        before = signal.set_wakeup_fd(bell.fileno(), warn_on_full_buffer=False)
        loop.add_reader(ear, ear.recv, 4096)
        try:
            yield
        finally:
            loop.remove_reader(ear)
            signal.set_wakeup_fd(before)
