"""Running a plugin in a process of its own, with a time limit on everything it does."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from p2pspite.bots.faults import Fault, FaultKind, write_log
from p2pspite.bots.plugins import Plugin
from p2pspite.bots.wire import MAX_ANSWER, encode, move_from
from p2pspite.rules import Event, Move, View

LOAD_LIMIT = 10.0  # seconds to import a plugin, and to make a bot

_GRACE = 5.0  # the child enforces its own limits; after this much longer it is killed
_LOOK_EVERY = 0.25
# The child runs this very copy of p2pspite, and its path is otherwise the usual one.
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import p2pspite; del sys.path[0];"
    "from p2pspite.bots.child import serve; serve()"
)


class Child:
    """One process running `child.serve`. After a timeout or an exit it is of no more use."""

    def __init__(self, log_name: str) -> None:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", _PROGRAM, str(Path(__file__).parents[2])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # With a fixed hash seed, a set of strings has the same order in every run.
                env=os.environ | {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8"},
                # Out of reach of Ctrl-C, and with no terminal to draw on.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise Fault(FaultKind.EXIT, f"could not be given a process: {error}") from None
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self._deadline = math.inf
        self._closing = threading.Lock()
        self._closed = threading.Event()
        self._logger = threading.Thread(target=self._log_output, args=(log_name,), daemon=True)
        self._logger.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def call(self, limit: float, request: str, *arguments: object) -> Any:
        data, began = encode((limit, request, arguments)), time.monotonic()
        self._deadline = began + limit + _GRACE
        line = b""
        with suppress(OSError, ValueError):
            self._requests.write(data)
            self._requests.flush()
            line = self._answers.readline(MAX_ANSWER)
        self._deadline = math.inf
        if line:
            return self._read(line)
        late = time.monotonic() - began >= limit
        self.close()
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
            with suppress(OSError):
                if sys.platform != "win32":
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
            self._logger.join(1)
            for pipe in (self._requests, self._answers):
                with suppress(OSError):
                    pipe.close()

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_EVERY):
            if time.monotonic() > self._deadline:
                self.close()

    def _log_output(self, name: str) -> None:
        with cast(IO[bytes], self._process.stderr) as output:
            while data := os.read(output.fileno(), 65536):
                write_log(name, data.decode(errors="replace"))


def ask_once(plugin: Plugin, request: str) -> Any:
    """Import the plugin in a new process, to answer one question about it."""
    child = Child("plugins")
    try:
        return child.call(LOAD_LIMIT, request, plugin)
    finally:
        child.close()


class ChildRunner:
    """A Runner whose process lasts from game to game, and is replaced when it is lost."""

    def __init__(self, plugin: Plugin, name: str, time_limit: float) -> None:
        self._plugin, self._name, self._time_limit = plugin, name, time_limit
        self._child: Child | None = None
        self.seconds = 0.0

    def load(self) -> None:
        """Start the process and import the plugin, if that is not done yet."""
        if not self._child:
            self._child = Child(self._name)
            self._call(LOAD_LIMIT, "offers", self._plugin)

    def start(self, seed: int) -> None:
        self.load()
        self._call(max(LOAD_LIMIT, self._time_limit), "start", self._plugin, self._name, seed)

    def tell(self, events: Sequence[Event]) -> None:
        self._call(self._time_limit, "tell", events)

    def ask(self, events: Sequence[Event], view: View) -> Move:
        match self._call(self._time_limit, "ask", events, view):
            case [str(text), float(seconds)] if 0 <= seconds < math.inf:
                with suppress(ValueError):
                    if (move := move_from(text[:100])) in view.legal:
                        self.seconds = seconds
                        return move
        raise Fault(FaultKind.ILLEGAL, "returned a move that is not one of view.legal")

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def _call(self, limit: float, request: str, *arguments: object) -> Any:
        try:
            if not (child := self._child):
                raise Fault(FaultKind.EXIT, "was stopped")
            return child.call(limit, request, *arguments)
        except Fault as fault:
            if fault.fatal:
                self.close()
            raise
