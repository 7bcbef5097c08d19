"""What can go wrong with a bot, and the log that tells its author about it."""

import re
import traceback
from contextlib import suppress
from enum import StrEnum
from itertools import dropwhile
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.storage import home
from p2pspite.system import IS_STANDALONE

MAX_LOG_SIZE = 1024 * 1024
MAX_SUMMARY = 400
MAX_DETAIL = 8000

_INSTALL = "install it beside p2pspite; with `uv tool install`, add --with PACKAGE"
_NOT_ON_A_STICK = "the standalone program takes no packages; use an installed p2pspite"
_OURS = (str(Path(__file__).parent), "<frozen importlib")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class FaultKind(StrEnum):
    EXCEPTION = "exception"
    ILLEGAL = "illegal move"
    TIMEOUT = "timeout"
    EXIT = "exit"


class Fault(Exception):
    """A bot has gone wrong. `summary` follows its name, as in "raised KeyError: 3"."""

    def __init__(self, kind: FaultKind, summary: str, detail: str = "") -> None:
        super().__init__(kind, summary, detail)
        self.kind = kind
        self.summary = clean(summary, MAX_SUMMARY)
        self.detail = detail[-MAX_DETAIL:]

    @property
    def fatal(self) -> bool:
        """Whether the bot's process was lost."""
        return self.kind in (FaultKind.TIMEOUT, FaultKind.EXIT)

    def advising(self, advice: str) -> "Fault":
        """The same, with words at its end that are never cut off."""
        if not advice:
            return self
        summary = self.summary[: MAX_SUMMARY - len(advice) - 3]
        return Fault(self.kind, f"{summary} ({advice})", self.detail)

    @classmethod
    def raised(cls, error: BaseException) -> "Fault":
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = dropwhile(lambda frame: frame.filename.startswith(_OURS), report.stack)
        summary = next(line for line in report.format_exception_only() if line[0] != " ")
        if isinstance(error, SyntaxError) and error.lineno:
            summary += f" (line {error.lineno})"
        elif isinstance(error, NameError) and report.stack:
            summary += f" (line {report.stack[-1].lineno})"
        elif isinstance(error, ModuleNotFoundError):
            summary += f" ({_NOT_ON_A_STICK if IS_STANDALONE else _INSTALL})"
        return cls(FaultKind.EXCEPTION, f"raised {summary}", "".join(report.format()))


class DebuggerQuit(SpiteError):
    """The author has left the debugger, which is no fault of the bot's."""


def stop_if_debugger_quit(error: BaseException) -> None:
    """From Python 3.14, pdb may quit by calling `sys.exit`."""
    modules = {
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)
    }
    if type(error).__name__ == "BdbQuit" or (isinstance(error, SystemExit) and "pdb" in modules):
        raise DebuggerQuit("The debugger was quit, so the run stops.") from None


def log_path(name: str) -> Path:
    safe = re.sub(r"[^\w-]", "_", name)[:60]
    return home.home() / "logs" / f"bot-{safe}.log"


def write_log(name: str, text: str) -> None:
    """Add to a bot's log. A full one is set aside, and one that cannot be written stops no game."""
    path = log_path(name)
    with suppress(OSError, SpiteError):
        home.folder("logs")
        with path.open("ab") as file:
            file.write(_CONTROL.sub("", text).encode(errors="replace"))
            full = file.tell() > MAX_LOG_SIZE
        if full:
            path.replace(path.with_suffix(".old"))
            path.touch()
