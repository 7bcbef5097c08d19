"""One process that runs a bot: starting it, confining it, calling it, and ending it."""

import json
import math
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from p2pspite.bots.confinement import hidden_paths, readable_paths
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, FaultKind, write_log
from p2pspite.bots.wire import MAX_ANSWER, encode
from p2pspite.system import stuck
from p2pspite.system.awake import AwakeClock
from p2pspite.system.confinement.cell import Cell
from p2pspite.system.processes import end_helper, start_helper
from p2pspite.system.warden import new_warden

GRACE = 0.5  # for a request and its answer to travel

_MODULE = "p2pspite.bots.child"
_TIME_TO_START = 120.0  # before any of the bot's code runs
_LOOK_EVERY = 0.1
_LAST_WORDS = 2000
_PRINTED_A_SECOND = 2**21  # bytes; a bot that prints more is held up


class Child:
    """One process running `child.serve`. After a timeout or an exit it is of no more use."""

    def __init__(self, entry: BotEntry) -> None:
        self.last_words = ""  # the end of what it has printed
        self.took = 0.0  # the last call's seconds
        self.gaps: list[str] = []  # in its confinement
        self._cell: Cell | None = None
        self._excess = ""
        self._start(entry)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self._clock = AwakeClock()
        self._deadline = math.inf
        self._closing, self._pausing = threading.Lock(), threading.Lock()
        self._is_closing = self._is_closed = False
        self._logger = threading.Thread(target=self._log_output, args=(entry.name,), daemon=True)
        self._logger.start()
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            self.gaps = self.call(_TIME_TO_START, *self._first_request(entry))
        except BaseException:
            self.close()
            raise

    def _start(self, entry: BotEntry) -> None:
        warden = None
        try:
            if entry.confinement.trust:
                self._keeper = warden = new_warden()
                self._process = start_helper(_MODULE, entry.folder, warden.mark)
                warden.watch(self._process.pid)
            else:
                self._cell = Cell(_MODULE, entry.confinement.memory)
                self._process = self._cell.process
        except OSError as error:
            if warden:
                warden.close()
            raise Fault(FaultKind.EXIT, f"could not be given a process: {error}") from None

    def _first_request(self, entry: BotEntry) -> tuple[Any, ...]:
        if not self._cell:
            return ("confine",)
        unread = [*map(Path, entry.confinement.unread)]
        walls = self._cell.walls(readable_paths(entry), hidden_paths(entry), unread)
        return "confine", walls, entry.plugin, str(Path(entry.folder or "").absolute())

    def call(self, limit: float, request: str, *arguments: object) -> Any:
        data, began = encode((limit, request, arguments)), self._clock.now()
        self._expect(began + limit + GRACE)
        line = b""
        with suppress(OSError, ValueError):
            self._requests.write(data)
            self._requests.flush()
            line = self._answers.readline(MAX_ANSWER)
        self._deadline, self.took = math.inf, self._clock.now() - began
        if line:
            return self._read(line)
        self.close()
        if self._excess:
            raise Fault(FaultKind.EXIT, self._excess)
        if self.took >= limit:
            raise Fault(FaultKind.TIMEOUT, f"took more than {limit:g} s")
        raise Fault(FaultKind.EXIT, f"ended its process with status {self._process.returncode}")

    def _expect(self, deadline: float) -> None:
        with self._pausing:
            self._deadline = deadline
            if self._cell and self._cell.is_paused:
                self._cell.pause(False)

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
            if self._is_closing:
                return
            self._is_closing = True
            if self._deadline == math.inf:
                # An idle bot gets a moment to end by itself, and so to flush its files.
                self._expect(math.inf)
                with suppress(OSError):
                    self._requests.close()
                self._logger.join(1)
            with self._pausing:  # once it has been waited for, its number may be another's
                self._is_closed = True
            (self._cell or self._keeper).close()
            end_helper(self._process)
            self._logger.join(1)
            for pipe in (self._requests, self._answers):
                with suppress(OSError):
                    pipe.close()

    def _watch(self) -> None:
        """Hold it to its limits. A confined bot runs only while it is being asked."""
        cell = self._cell
        while not self._is_closed:
            time.sleep(_LOOK_EVERY)
            if cell and not (cell.is_paused or self._excess or self._is_closed):
                self._excess = cell.excess()
            with self._pausing:
                if self._is_closed:
                    break
                is_late = self._clock.now() > self._deadline
                if cell and (self._excess or (self._deadline == math.inf and not self._is_closing)):
                    cell.pause(True)
                if is_late:
                    stuck.ask_to_show(self._process.pid)
            if is_late:
                self._logger.join(_LOOK_EVERY * 5)  # for it to say where it was stuck
            if is_late or self._excess:
                self._deadline = 0.0
                self.close()

    def _log_output(self, name: str) -> None:
        with cast(IO[bytes], self._process.stderr) as output:
            while data := os.read(output.fileno(), 65536):
                write_log(name, text := data.decode(errors="replace"))
                self.last_words = (self.last_words + text)[-_LAST_WORDS:]
                time.sleep(max(len(data), 2048) / _PRINTED_A_SECOND)
