"""One bot in one game: whatever it does, the game gets a legal move."""

import time
from collections.abc import Callable, Sequence

from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, stop_if_debugger_quit, write_log
from p2pspite.bots.loading import LoadedPlugin, builtin_classes, maker_of
from p2pspite.bots.runner import DirectRunner, Runner
from p2pspite.common.errors import SpiteError
from p2pspite.rules import Event, Kind, Move, View


def runner_for(entry: BotEntry, time_limit: float, in_process: bool = False) -> Runner:
    if entry.builtin or entry.given:
        bot = entry.given or builtin_classes()[entry.offered]
        return DirectRunner(maker_of(bot, entry, time_limit))
    if in_process and not entry.command:
        try:
            loaded = LoadedPlugin(entry.plugin)
            bot = loaded.kept_apart(entry.offered)
        except (Exception, SystemExit) as error:
            stop_if_debugger_quit(error)
            raise SpiteError(
                f"Plugin {entry.source} {Fault.raised(error).summary} in this process. "
                "Run it without --in-process."
            ) from None
        return DirectRunner(maker_of(bot, entry, time_limit), loaded.files_read)
    from p2pspite.bots.process import ChildRunner

    return ChildRunner(entry, time_limit)


def fallback(view: View) -> Move:
    """Never a Spite, which can be drawn again and again and so make a turn all but endless."""
    return next(move for move in view.legal if move.kind is not Kind.SPITE)


class GuardedBot:
    """One bot in one game, whose every fault gets a fallback move in its place.

    A bot that cannot be made, or whose process is lost, uses up one of its `lives`. It is made
    again and hears the game from the start; with no life left it sits the game out.
    """

    def __init__(
        self,
        entry: BotEntry,
        runner: Runner,
        seed: int,
        lives: int,
        where: str,
        report: Callable[[Fault], None],
    ) -> None:
        self.lives = lives
        self.faults = 0
        self.moves = 0  # those that it was asked for, with or without a fault
        self.seconds = 0.0
        self._entry, self._runner, self._seed = entry, runner, seed
        self._where, self._report = where, report
        self._events: list[Event] = []
        self._told = 0
        self._made = False
        self._logged: set[str] = set()

    def observe(self, events: Sequence[Event]) -> None:
        """Keep the events for the next `choose` or `catch_up`."""
        if self._entry.listens:
            self._events += events

    def catch_up(self) -> None:
        """Make the bot if need be, and tell it what it has not heard."""
        try:
            if self.lives and (events := self._news()):
                self._runner.tell(events)
        except Fault as fault:
            self._blame(fault)

    def choose(self, view: View) -> Move:
        if not self.lives:
            self.faults += 1
            return fallback(view)
        self.moves += 1
        asked_at = None
        try:
            news, asked_at = self._news(), time.perf_counter()
            move = self._runner.ask(news, view)
        except Fault as fault:
            self.seconds += time.perf_counter() - asked_at if asked_at else 0.0
            self._blame(fault, view)
            return fallback(view)
        self.seconds += self._runner.seconds
        return move

    def _news(self) -> Sequence[Event]:
        if not self._made:
            self._runner.start(self._seed)
            self._made, self._told = True, 0
        news, self._told = self._events[self._told :], len(self._events)
        return news

    def _blame(self, fault: Fault, view: View | None = None) -> None:
        self.faults += 1
        if fault.fatal or not self._made:
            self._made = False
            self.lives = max(0, self.lives - 1)
        entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {self._where}"
        entry += f", turn {view.turn}" if view else ""
        entry += f": {self._entry.name} {fault.summary}\n"
        if fault.summary not in self._logged:
            self._logged.add(fault.summary)
            entry += fault.detail + (f"Its view, for position():\n{view}\n\n" if view else "\n")
        write_log(self._entry.name, entry)
        self._report(fault)
