"""Ending in good order when the process is told to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from p2pspite.system.streams import when_output_is_lost

STOP_REQUESTS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # the last is Ctrl-Break, on Windows

_TERMINATED = 143


@contextmanager
def handling(action: Callable[[], None], *names: str) -> Iterator[None]:
    """Run `action` on the event loop at each of these signals that the system has."""
    import asyncio

    loop = asyncio.get_running_loop()
    with _caught(lambda: loop.call_soon_threadsafe(action), names):
        yield


@contextmanager
def stopping(close: Callable[[], None]) -> Iterator[None]:
    """At a request to stop, close what is shown and then exit, whatever would have come next."""
    import asyncio

    loop, asked = asyncio.get_running_loop(), False

    def stop() -> None:
        nonlocal asked
        asked = True
        close()

    with handling(stop, *STOP_REQUESTS), when_output_is_lost(lambda: loop.call_soon(close)):
        yield
    if asked:
        raise SystemExit(_TERMINATED)


@contextmanager
def stopping_as_for_ctrl_c() -> Iterator[None]:
    """For work with no event loop, which tidies up as a KeyboardInterrupt passes."""
    asked = False

    def interrupt() -> None:
        nonlocal asked
        asked = True
        raise KeyboardInterrupt

    try:
        with _caught(interrupt, STOP_REQUESTS):
            yield
    except KeyboardInterrupt:
        if asked:
            raise SystemExit(_TERMINATED) from None
        raise


def leave_keys_to_parent() -> None:
    """For a worker that shares its parent's terminal, and that its parent ends."""
    for number in _numbers(("SIGINT", "SIGBREAK")):
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def _caught(action: Callable[[], object], names: tuple[str, ...]) -> Iterator[None]:
    # One that is ignored stays so, as `nohup` expects.
    numbers = [each for each in _numbers(names) if signal.getsignal(each) is not signal.SIG_IGN]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, lambda *_: action()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _numbers(names: tuple[str, ...]) -> list[int]:
    return [getattr(signal, name) for name in names if hasattr(signal, name)]
