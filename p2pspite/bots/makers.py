"""`load_bot`: any bot, for a Python program to call directly."""

import os
import random
import warnings
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path

from p2pspite.bots.api import TIME_LIMIT, Bot
from p2pspite.bots.entry import TRUSTED, BotEntry, Confinement
from p2pspite.bots.faults import Fault, log_path
from p2pspite.bots.loading import LoadedPlugin, builtin_classes, maker_of
from p2pspite.bots.process import ChildRunner
from p2pspite.bots.registry import LATER_NAMES, Registry, builtin_bots
from p2pspite.bots.spec import read_spec
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.levels import bot_for
from p2pspite.rules import Event, Move, View

LOAD_LIMIT_IN_PYTHON = 300.0

PluginPaths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]


class BotMaker:
    """Makes a fresh bot each time that it is called with a `random.Random`."""

    def __init__(self, entry: BotEntry, make: Callable[[random.Random], Bot]) -> None:
        self.entry, self._make = entry, make

    def __call__(self, rng: random.Random) -> Bot:
        return self._make(rng)

    def __reduce__(self) -> tuple[object, ...]:
        return _loaded, (self.entry,)

    def __repr__(self) -> str:
        return f"load_bot({self.entry.spec or self.entry.name!r})"


def load_bot(spec: str | os.PathLike[str], plugins: PluginPaths = ()) -> BotMaker:
    """A plugin runs in this process, read afresh from its files, and with no time limit."""
    return _loaded(entries_for([spec], plugins, TRUSTED)[0])


def _loaded(entry: BotEntry) -> BotMaker:
    if entry.command:
        return BotMaker(entry, _Programs(entry).make)
    if entry.builtin:
        bot = builtin_classes()[entry.offered]
    else:
        bot = LoadedPlugin(entry.plugin).kept_apart(entry.offered)
    return BotMaker(entry, maker_of(bot, entry, TIME_LIMIT))


def entries_for(
    specs: Iterable[str | os.PathLike[str]], plugins: PluginPaths, confinement: Confinement
) -> list[BotEntry]:
    """Plugins are searched only for a name that is not built in."""
    texts = [spec if isinstance(spec, str) else str(Path(spec).absolute()) for spec in specs]
    paths = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
    registry = builtin_bots(LOAD_LIMIT_IN_PYTHON, confinement)
    if any(_needs_search(registry, text) for text in texts):
        registry.add_plugins([Path(path) for path in paths])
    try:
        entries = [registry.resolve(text) for text in texts]
    except UsageError as error:
        raise UsageError(" ".join([str(error), *registry.warnings])) from None
    for warning in registry.warnings:
        warnings.warn(warning, stacklevel=3)
    return entries


def _needs_search(registry: Registry, text: str) -> bool:
    spec = read_spec(text)
    found = registry.find(bot_for(spec.target))
    return found.name in LATER_NAMES if found else not (spec.command or spec.is_path)


class _Programs:
    """Runs of one program. A bot has one to itself, and hands it on when it is no longer used."""

    def __init__(self, entry: BotEntry) -> None:
        self.entry = entry
        self._idle: list[ChildRunner] = []
        self._all: list[ChildRunner] = []
        weakref.finalize(self, _close_all, self._all)

    def make(self, rng: random.Random) -> Bot:
        if not self._idle:
            self._all.append(ChildRunner(self.entry, TIME_LIMIT))
            self._idle.append(self._all[-1])
        bot = _ProgramBot(rng, self, runner := self._idle.pop())
        weakref.finalize(bot, self._idle.append, runner)
        return bot


def _close_all(runners: list[ChildRunner]) -> None:
    for runner in runners:
        runner.close()


class _ProgramBot(Bot):
    def __init__(self, rng: random.Random, programs: _Programs, runner: ChildRunner) -> None:
        super().__init__(rng)
        self._programs, self._runner = programs, runner
        self._events: list[Event] = []
        self._is_started = False

    def choose(self, view: View) -> Move:
        events, self._events = self._events, []
        try:
            if not self._is_started:
                self._runner.start(self.rng.getrandbits(64))
                self._is_started = True
            return self._runner.ask(events, view)
        except Fault as fault:
            name = self._programs.entry.name
            raise SpiteError(f"Bot {name} {fault.summary}. See {log_path(name)}") from None

    def observe(self, event: Event) -> None:
        self._events.append(event)
