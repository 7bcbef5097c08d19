"""Calling a bot's own code, in this process."""

import random
import reprlib
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from p2pspite.bots.api import Bot
from p2pspite.bots.faults import Fault, FaultKind, stop_if_debugger_quit
from p2pspite.bots.file_use import Stamps
from p2pspite.rules import Event, Move, View


class Runner(Protocol):
    """Holds one bot at a time. Whatever the bot does wrong comes out as a Fault."""

    seconds: float  # how long the bot took over its last move
    gaps: Sequence[str]  # what it could do in spite of being confined

    def start(self, seed: int) -> None:
        """Make the bot anew."""

    def tell(self, events: Sequence[Event]) -> None: ...

    def ask(self, events: Sequence[Event], view: View) -> Move:
        """Tell it the events, then get a legal move."""

    def files_read(self) -> Stamps:
        """The files that the bot has opened, or that have changed, since the last call."""

    def close(self) -> None:
        """Let go of the bot. Any thread may call this, even during `ask`."""


class DirectRunner:
    """A Runner that calls the bot in this process."""

    _bot: Bot
    gaps: Sequence[str] = ()

    def __init__(
        self, make: Callable[[random.Random], Bot], files_read: Callable[[], Stamps] = dict
    ) -> None:
        self._make, self._files_read = make, files_read
        self.seconds = 0.0

    def start(self, seed: int) -> None:
        try:
            self._bot = self._make(random.Random(seed))
        except (Exception, SystemExit) as error:
            raise _fault(error) from None

    def tell(self, events: Sequence[Event]) -> None:
        fault = None
        for event in events:
            try:
                self._bot.observe(event)
            except (Exception, SystemExit) as error:
                fault = fault or _fault(error)
        if fault:
            raise fault

    def ask(self, events: Sequence[Event], view: View) -> Move:
        legal, began = view.legal, time.perf_counter()
        if events:
            self.tell(events)
        try:
            move: object = self._bot.choose(view)
        except (Exception, SystemExit) as error:
            raise _fault(error) from None
        self.seconds = time.perf_counter() - began
        if type(move) is Move and move in legal:
            return move
        shown = f"`{move}`" if type(move) is Move else f"{reprlib.repr(move)} (no Move object)"
        raise Fault(
            FaultKind.ILLEGAL,
            f"returned {shown}, which is not one of view.legal",
            f"view.legal: {', '.join(map(str, legal))}\n",
        )

    def files_read(self) -> Stamps:
        return self._files_read()

    def close(self) -> None:
        """There is nothing to end."""


def _fault(error: BaseException) -> Fault:
    stop_if_debugger_quit(error)
    return Fault.raised(error)
