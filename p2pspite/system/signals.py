"""Ending in good order when the process is told to stop."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TERMINATED = 143


@contextmanager
def handling(action: Callable[[], None], *names: str) -> Iterator[None]:
    """Run `action` on the event loop at each of these signals that the platform has."""
    loop = asyncio.get_running_loop()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {
        number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(action))
        for number in numbers
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def stopping(close: Callable[[], None]) -> Iterator[None]:
    """At a request to stop, close what is shown and then exit, whatever would have come next."""
    asked = False

    def stop() -> None:
        nonlocal asked
        asked = True
        close()

    with handling(stop, "SIGTERM", "SIGHUP"):
        yield
    if asked:
        raise SystemExit(_TERMINATED)
