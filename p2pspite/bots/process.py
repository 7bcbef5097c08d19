"""Running a plugin or a program in a process of its own, with a time limit on all that it does."""

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from p2pspite.bots.child_process import GRACE, Child
from p2pspite.bots.confinement import advice_for, own_among
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, FaultKind
from p2pspite.bots.file_use import Stamps
from p2pspite.bots.plugins import PROGRAM
from p2pspite.bots.wire import move_from
from p2pspite.common.text import clean
from p2pspite.rules import Event, Move, View


def offers_of(entry: BotEntry) -> Any:
    """Import its plugin in a new process, to learn which bots that has."""
    with closing(Child(entry)) as child:
        try:
            return child.call(entry.load_limit, "offers", entry.plugin)
        except Fault as fault:
            raise _while_loading(_explained(fault, entry, child.last_words)) from None


def confinement_gaps() -> list[str]:
    """What a confined bot could do on this machine, and should not."""
    with closing(Child(BotEntry("probe", PROGRAM, False, ""))) as child:
        return child.gaps


def _while_loading(fault: Fault) -> Fault:
    if fault.kind is not FaultKind.TIMEOUT:
        return fault
    summary = f"{fault.summary} to load (--load-limit SECONDS allows more)"
    return Fault(fault.kind, summary, fault.detail)


class ChildRunner:
    """A Runner whose process lasts from game to game, and is replaced when it is lost."""

    def __init__(self, entry: BotEntry, time_limit: float) -> None:
        self._entry, self._time_limit = entry, time_limit
        self._load_limit = max(entry.load_limit, time_limit)
        self._is_program = bool(entry.command)
        self._must_announce = False
        self._child: Child | None = None
        self.seconds = 0.0
        self.gaps: Sequence[str] = ()

    def load(self) -> None:
        """Start the process and import the plugin, if that is not done yet."""
        if not self._child:
            self._child = Child(self._entry)
            self.gaps = self._child.gaps
            try:
                self._load("load", self._entry, self._time_limit)
            except Fault:
                self.close()
                raise

    def start(self, seed: int) -> None:
        self.load()
        self._load("start", seed)
        self._must_announce = self._is_program

    def tell(self, events: Sequence[Event]) -> None:
        self._call(self._time_limit, "tell", events)

    def ask(self, events: Sequence[Event], view: View) -> Move:
        limit = self._time_limit
        if self._must_announce:
            self._must_announce = False
            limit += 0 if self._load("begin", view) else self._load_limit
        answer = self._call(limit, "ask", events, view)
        match answer, self._child:
            case [str(text), float(seconds)], Child(took=took) if 0 <= seconds < math.inf:
                # The bot's own figure leaves out the pipe, and is believed only so far.
                self.seconds = min(max(seconds, took - GRACE), took)
                if self.seconds > limit:
                    self.close()
                    raise Fault(FaultKind.TIMEOUT, f"took more than {limit:g} s")
                with suppress(ValueError):
                    if (move := move_from(text[:100])) in view.legal:
                        return move
        raise Fault(FaultKind.ILLEGAL, "returned a move that is not one of view.legal")

    def files_read(self) -> Stamps:
        """A confined bot is believed only of its own files."""
        limits = self._entry.confinement
        with suppress(Fault, AttributeError):
            if not limits.is_sealed:  # all of an entry's files are known
                stamps = self._call(self._time_limit, "files_read")
                paths = stamps.keys() if limits.trust else own_among(stamps.keys(), self._entry)
                return {path: stamps[path] for path in paths if type(stamps[path]) is str}
        return {}

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def _load(self, request: str, *arguments: object) -> Any:
        try:
            return self._call(self._load_limit, request, *arguments)
        except Fault as fault:
            raise _while_loading(fault) from None

    def _call(self, limit: float, request: str, *arguments: object) -> Any:
        if not (child := self._child):
            raise Fault(FaultKind.EXIT, "was stopped")
        try:
            return child.call(limit, request, *arguments)
        except Fault as fault:
            if fault.fatal:
                self.close()
            if self._is_program and request == "ask" and fault.kind is FaultKind.TIMEOUT:
                raise fault.advising("does it end each answer with a newline, and flush?") from None
            raise _explained(fault, self._entry, child.last_words) from None


def _explained(fault: Fault, entry: BotEntry, printed: str) -> Fault:
    """With its likely cause, and the flag that would allow what was refused."""
    said = fault.summary if fault.kind is FaultKind.EXCEPTION else ""
    if fault.summary.startswith("ended") and (lines := printed.strip().splitlines()):
        errors = [
            line for line in lines if "error" in line.lower().partition(":")[0] and ":" in line
        ]
        said = clean((errors or lines)[-1], 1000)
        fault = fault.advising(clean(said, 150) if entry.command else "")
    if fault.fatal:
        fault = Fault(fault.kind, fault.summary, fault.detail or printed)
    if entry.confinement.trust:
        return fault
    return fault.advising(advice_for(entry, said, fault.detail))
