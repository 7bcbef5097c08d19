"""Talking to a `cmd:` bot. This runs in a bot's process, which brings the limits and the log."""

import json
import os
import queue
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, cast

from p2pspite.bots.faults import Fault, FaultKind
from p2pspite.bots.file_use import Stamps
from p2pspite.common.text import clean
from p2pspite.rules import Event, Move, View
from p2pspite.system.processes import unread_bytes

MAX_LINE = 64 * 1024

_SEEDS = 2**31  # so that every language can hold one
_TIME_TO_EXIT = 0.8
_ANSWER = 'Answer only `choose`, with a line of UTF-8 like {"move": "pass"}, and print to stderr'


class ProgramRunner:
    """A Runner for one run of the program. `begin` comes between `start` and the first `ask`."""

    gaps: Sequence[str] = ()

    def __init__(self, command: list[str], time_limit: float) -> None:
        self.seconds = 0.0
        self._time_limit = time_limit
        self._seed = 0
        self._held_back: list[Event] | None = []  # until the game has been announced
        self._lines: queue.Queue[bytes] = queue.Queue(1)
        its_end, own_end = os.pipe()
        self._its_end: int | None = its_end
        self._input = os.fdopen(own_end, "wb")
        try:
            program = shutil.which(command[0]) or command[0]
            self._process = subprocess.Popen(
                [program, *command[1:]], stdin=its_end, stdout=subprocess.PIPE, stderr=2
            )
        except OSError as error:
            raise Fault(FaultKind.EXIT, f"could not be started: {error}") from None
        threading.Thread(target=self._read_lines, daemon=True).start()

    def start(self, seed: int) -> None:
        self._seed, self._held_back = seed % _SEEDS, []

    def begin(self, view: View) -> bool:
        """Announce the game. Gives whether the program is known to have started reading."""
        seats, rules = len(view.players), view.rules.to_dict()
        self._send(
            {"type": "game", "seat": view.seat, "seats": seats, "seed": self._seed, "rules": rules}
        )
        is_reading = self._wait_until_read()
        events, self._held_back = self._held_back or [], None
        self.tell(events)
        return is_reading

    def tell(self, events: Sequence[Event]) -> None:
        if self._held_back is not None:
            self._held_back += events
            return
        for event in events:
            cards = [card and str(card) for card in event.cards]
            fields = {
                "kind": event.kind,
                "seat": event.seat,
                "move": event.move and str(event.move),
            }
            self._send({"type": "event", **fields, "cards": cards})

    def ask(self, events: Sequence[Event], view: View) -> Move:
        if not self._lines.empty():
            raise self._out_of_step(self._next_line(), "unasked")
        began = time.perf_counter()
        self.tell(events)
        legal = [str(move) for move in view.legal]
        self._send(
            {"type": "choose", "view": view.to_dict(), "legal": legal, "seconds": self._time_limit}
        )
        text = self._answer()
        self.seconds = time.perf_counter() - began
        with suppress(ValueError):
            if (move := Move.parse(text[:100])) in view.legal:
                return move
        summary = f"answered `{clean(text, 60)}`, which is not one of `legal`"
        raise Fault(FaultKind.ILLEGAL, summary, f"legal: {', '.join(legal)}\n")

    def files_read(self) -> Stamps:
        return {}

    def close(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._input.close()
            self._process.wait(_TIME_TO_EXIT)

    def _wait_until_read(self) -> bool:
        """So that loading, which has a limit of its own, does not count against the first move."""
        if self._its_end is None:
            return True
        while (unread := unread_bytes(self._its_end)) and self._lines.empty():
            time.sleep(0.005)
        os.close(self._its_end)
        self._its_end = None
        return unread is not None

    def _answer(self) -> str:
        line = self._next_line()
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"move": str(text)}:
                    return text
        raise self._out_of_step(line, "for an answer")

    def _next_line(self) -> bytes:
        if line := self._lines.get():
            return line
        raise self._ended()

    def _send(self, message: dict[str, object]) -> None:
        try:
            self._input.write(json.dumps(message).encode() + b"\n")
            self._input.flush()
        except OSError:
            raise self._ended() from None

    def _read_lines(self) -> None:
        """A flood fills the pipe and holds the program up, so it costs no memory here."""
        output = cast(IO[bytes], self._process.stdout)
        while line := output.readline(MAX_LINE):
            if line.strip() or len(line) == MAX_LINE:
                self._lines.put(line)
        self._lines.put(b"")

    def _out_of_step(self, line: bytes, when: str) -> Fault:
        shown = clean(line.decode(errors="replace"), 60)
        return Fault(FaultKind.EXIT, f"wrote `{shown}` {when}. {_ANSWER}")

    def _ended(self) -> Fault:
        with suppress(subprocess.TimeoutExpired):
            return Fault(FaultKind.EXIT, f"ended with status {self._process.wait(0.2)}")
        return Fault(FaultKind.EXIT, "closed its input or its output")
