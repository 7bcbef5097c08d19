"""Running a plugin in a process of its own, with a time limit on everything it does."""

import json
import math
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, cast

from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, FaultKind, Overslept, write_log
from p2pspite.bots.file_use import Stamps
from p2pspite.bots.plugins import Plugin
from p2pspite.bots.wire import MAX_ANSWER, encode, move_from
from p2pspite.common.text import clean
from p2pspite.rules import Event, Move, View
from p2pspite.system.awake import AwakeClock
from p2pspite.system.processes import end_helper, start_helper
from p2pspite.system.warden import new_warden

_GRACE = 5.0  # the child enforces its own limits; after this much longer it is killed
_LOOK_EVERY = 0.25
_LAST_WORDS = 2000


class Child:
    """One process running `child.serve`. After a timeout or an exit it is of no more use."""

    def __init__(self, log_name: str, folder: str | None = None) -> None:
        warden = None
        try:
            self._warden = warden = new_warden()
            self._process = start_helper("p2pspite.bots.child", folder, warden.mark)
        except OSError as error:
            if warden:
                warden.close()
            raise Fault(FaultKind.EXIT, f"could not be given a process: {error}") from None
        warden.watch(self._process.pid)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self.last_words = ""  # the end of what it has printed
        self._clock = AwakeClock()
        self._deadline = math.inf
        self._closing = threading.Lock()
        self._closed = threading.Event()
        self._logger = threading.Thread(target=self._log_output, args=(log_name,), daemon=True)
        self._logger.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def call(self, limit: float, request: str, *arguments: object) -> Any:
        data, began = encode((limit, request, arguments)), self._clock.now()
        slept = self._clock.slept
        self._deadline = began + limit + _GRACE
        line = b""
        with suppress(OSError, ValueError):
            self._requests.write(data)
            self._requests.flush()
            line = self._answers.readline(MAX_ANSWER)
        self._deadline = math.inf
        if line:
            return self._read(line)
        late = self._clock.now() - began >= limit
        self.close()
        if self._clock.slept > slept:
            raise Overslept
        if late:
            raise Fault(FaultKind.TIMEOUT, f"took more than {limit:g} s")
        raise Fault(FaultKind.EXIT, f"ended its process with status {self._process.returncode}")

    def _read(self, line: bytes) -> Any:
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"value": value}:
                    return value
                case {"fault": [str(kind), str(summary), str(detail)]}:
                    raise Fault(FaultKind(kind), summary, detail)
        self.close()
        raise Fault(FaultKind.EXIT, "broke the link to its process")

    def close(self) -> None:
        with self._closing:
            if self._closed.is_set():
                return
            self._closed.set()
            if self._deadline == math.inf:
                # An idle bot gets a moment to end by itself, and so to flush its files.
                with suppress(OSError):
                    self._requests.close()
                self._logger.join(1)
            self._warden.close()
            end_helper(self._process)
            self._logger.join(1)
            for pipe in (self._requests, self._answers):
                with suppress(OSError):
                    pipe.close()

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_EVERY):
            if self._clock.now() > self._deadline:
                self.close()

    def _log_output(self, name: str) -> None:
        with cast(IO[bytes], self._process.stderr) as output:
            while data := os.read(output.fileno(), 65536):
                write_log(name, text := data.decode(errors="replace"))
                self.last_words = (self.last_words + text)[-_LAST_WORDS:]


def offers_of(plugin: Plugin, load_limit: float) -> Any:
    """Import the plugin in a new process, to learn which bots it has."""
    child = Child("plugins")
    try:
        return child.call(load_limit, "offers", plugin)
    except Overslept:
        return offers_of(plugin, load_limit)
    except Fault as fault:
        raise _while_loading(fault) from None
    finally:
        child.close()


def _while_loading(fault: Fault) -> Fault:
    if fault.kind is not FaultKind.TIMEOUT or isinstance(fault, Overslept):
        return fault
    return Fault(fault.kind, f"{fault.summary} to load (--load-limit SECONDS allows more)")


class ChildRunner:
    """A Runner whose process lasts from game to game, and is replaced when it is lost."""

    def __init__(self, entry: BotEntry, time_limit: float) -> None:
        self._entry, self._time_limit = entry, time_limit
        self._load_limit = max(entry.load_limit, time_limit)
        self._is_program = bool(entry.command)
        self._must_announce = False
        self._child: Child | None = None
        self.seconds = 0.0

    def load(self) -> None:
        """Start the process and import the plugin, if that is not done yet."""
        if not self._child:
            self._child = Child(self._entry.name, self._entry.folder)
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
        match self._call(limit, "ask", events, view):
            case [str(text), float(seconds)] if 0 <= seconds < math.inf:
                with suppress(ValueError):
                    if (move := move_from(text[:100])) in view.legal:
                        self.seconds = seconds
                        return move
        raise Fault(FaultKind.ILLEGAL, "returned a move that is not one of view.legal")

    def files_read(self) -> Stamps:
        with suppress(Fault, AttributeError):
            stamps = self._call(self._load_limit, "files_read")
            return {path: stamp for path, stamp in stamps.items() if type(stamp) is str}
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
            if self._is_program and (clue := _clue(fault, request, child.last_words)):
                raise Fault(fault.kind, f"{fault.summary} ({clue})") from None
            raise


def _clue(fault: Fault, request: str, printed: str) -> str:
    """The likely cause of a program's fault."""
    if fault.kind is FaultKind.TIMEOUT and request == "ask" and not isinstance(fault, Overslept):
        return "does it end each answer with a newline, and flush?"
    lines = [line for line in printed.splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.lower().partition(":")[0] and ":" in line]
    return clean((errors or lines)[-1], 150) if lines and fault.summary.startswith("ended") else ""
