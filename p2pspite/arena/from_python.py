"""`run_arena`: the arena, for a Python program."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from operator import index
from typing import Any

from p2pspite.arena.match import GAMES, MAX_GAMES, Match, new_seed
from p2pspite.arena.report import results
from p2pspite.arena.run import Run
from p2pspite.arena.workers import play_here, play_in_processes
from p2pspite.bots.api import Bot
from p2pspite.bots.entry import MEMORY, BotEntry, Confinement
from p2pspite.bots.faults import log_path
from p2pspite.bots.hook import check_offer, listens
from p2pspite.bots.makers import BotMaker, PluginPaths, entries_for
from p2pspite.bots.plugins import GIVEN_CLASS
from p2pspite.common.errors import UsageError
from p2pspite.rules import Rules, load_rules
from p2pspite.system.processes import MAX_WORKERS

_Named = str | os.PathLike[str] | type[Bot] | BotMaker


def run_arena(
    bots: Iterable[_Named],
    games: int = GAMES,
    seed: int | None = None,
    rules: Rules | str | os.PathLike[str] = "boxed",
    jobs: int = 1,
    plugins: PluginPaths = (),
    trust: bool = False,
    allow: PluginPaths = (),
    memory: int = MEMORY,
) -> dict[str, Any]:
    """What `arena --json` prints. A class plays in this process, or in a copy of it for `jobs`."""
    if isinstance(bots, str):
        raise UsageError('`bots` is a list, as in run_arena(["greedy", "random"]).')
    for name, number, most in (("games", games, MAX_GAMES), ("jobs", jobs, MAX_WORKERS)):
        if not 1 <= index(number) <= most:
            raise UsageError(f"`{name}` must be from 1 to {most}, not {number}.")
    bots = list(bots)
    allowed = [allow] if isinstance(allow, str | os.PathLike) else allow
    limits = Confinement.asked(trust, allowed, index(memory))
    specs = [bot for bot in bots if isinstance(bot, str | os.PathLike)]
    named = iter(entries_for(specs, plugins, limits))
    entries = (next(named) if isinstance(bot, str | os.PathLike) else _entry(bot) for bot in bots)
    match = Match(
        tuple(replace(entry, confinement=limits) for entry in entries),
        rules if isinstance(rules, Rules) else load_rules(rules),
        index(games),
        new_seed() if seed is None else index(seed),
    )
    match.check()
    run = Run(match)
    run.play_once(play_here if jobs == 1 else partial(play_in_processes, jobs=index(jobs)))
    for bot, totals in zip(match.bots, run.tally.bots, strict=True):
        if totals.faults:
            first = f"In game {totals.first_fault_game} it {totals.first_fault}"
            warnings.warn(f"{bot.name} has faults. {first}. See {log_path(bot.name)}", stacklevel=2)
    return results(match, run.tally, None)


def _entry(bot: type[Bot] | BotMaker) -> BotEntry:
    if isinstance(bot, BotMaker):
        return bot.entry
    name = bot.__name__ if isinstance(bot, type) else type(bot).__name__
    check_offer(name[:40], bot)
    return BotEntry(name, GIVEN_CLASS, listens(bot), name, given=bot)
