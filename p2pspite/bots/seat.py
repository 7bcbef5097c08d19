"""A bot at a table, for code that runs on an event loop."""

import asyncio
import queue
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

from p2pspite.bots.api import TIME_LIMIT
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, log_path
from p2pspite.bots.guard import GuardedBot, runner_for
from p2pspite.rules import Event, Move, View

LIVES = 3

_Question = tuple[View, Future[Move]]


class SeatedBot:
    """One bot for one game. A thread of its own works through what it is told and asked."""

    def __init__(self, entry: BotEntry, seed: int, time_limit: float = TIME_LIMIT) -> None:
        self.name = entry.name
        self._runner = runner_for(entry, time_limit)
        self._bot = GuardedBot(entry, self._runner, seed, LIVES, "at a table", self._warn)
        self._warnings: deque[str] = deque()
        self._work: queue.SimpleQueue[list[Event] | _Question | None] = queue.SimpleQueue()
        self._closed = False
        threading.Thread(target=self._serve, name=f"bot {self.name}", daemon=True).start()

    @property
    def faults(self) -> int:
        return self._bot.faults

    async def choose(self, view: View) -> Move:
        """One of `view.legal`, which must not be empty. Safe to cancel."""
        if self._closed:
            return view.legal[0]
        answer: Future[Move] = Future()
        self._work.put((view, answer))
        return await asyncio.wrap_future(answer)

    def observe(self, events: Sequence[Event]) -> None:
        if events and not self._closed:
            self._work.put(list(events))

    def take_warnings(self) -> list[str]:
        """A line for each fault since the last call."""
        return [self._warnings.popleft() for _ in range(len(self._warnings))]

    def close(self) -> None:
        """Return at once. The bot hears what it has been told, and then its process ends."""
        self._closed = True
        self._work.put(None)

    def _serve(self) -> None:
        self._bot.catch_up()
        while (work := self._work.get()) is not None:
            if isinstance(work, list):
                self._bot.observe(work)
                self._bot.catch_up()
                continue
            view, answer = work
            if answer.set_running_or_notify_cancel():
                answer.set_result(view.legal[0] if self._closed else self._bot.choose(view))
        self._runner.close()

    def _warn(self, fault: Fault) -> None:
        out = "" if self._bot.lives else " Its seat makes fallback moves from now on."
        self._warnings.append(f"Bot {self.name} {fault.summary}.{out} See {log_path(self.name)}")
