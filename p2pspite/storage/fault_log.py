"""Faults that nobody foresaw go to a log, and never onto a player's screen."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.storage import home

MAX_LOG_SIZE = 1 << 20


def log_path() -> Path:
    return home.home() / "logs" / "network.log"


class _ToFile(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, SpiteError):
            home.folder("logs")
            full = log_path().exists() and log_path().stat().st_size > MAX_LOG_SIZE
            with log_path().open("w" if full else "a", encoding="utf-8", errors="replace") as file:
                print(self.format(record), file=file)


_HANDLER = _ToFile(logging.WARNING)
_HANDLER.setFormatter(logging.Formatter("%(asctime)s %(message)s"))


def log_fault(what: str) -> None:
    """From an `except` block, for a fault after which the program goes on."""
    _HANDLER.handle(logging.LogRecord(what, logging.ERROR, "", 0, what, (), sys.exc_info()))


@contextmanager
def logged_faults() -> Iterator[None]:
    """A background task that fails is logged. A failure of the block itself becomes advice."""
    loop, logger = asyncio.get_running_loop(), logging.getLogger("asyncio")
    # It stays afterwards: a failed task is reported only when it is collected.
    logger.addHandler(_HANDLER)
    earlier = loop.get_exception_handler()
    loop.set_exception_handler(None)
    try:
        yield
    except SpiteError:
        raise
    except Exception as error:
        logger.exception("The table stopped")
        raise SpiteError(
            f"p2pspite met a fault of its own ({type(error).__name__}), described in {log_path()}. "
            "If a game was under way, `p2pspite resume` goes back to it."
        ) from error
    finally:
        if earlier:
            loop.set_exception_handler(earlier)
