"""`p2pspite contest`: rank a folder of strangers' bots, and write results to hand out."""

import argparse
import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from p2pspite.arena import handout, report
from p2pspite.arena.contest import Contest
from p2pspite.arena.entries import Entries, read_entries
from p2pspite.arena.match import Match, new_seed
from p2pspite.bots.confinement import gaps_in_words
from p2pspite.bots.entry import LOAD_LIMIT, BotEntry, Confinement
from p2pspite.bots.faults import log_path
from p2pspite.bots.plugins import PROGRAM
from p2pspite.bots.process import confinement_gaps
from p2pspite.cli import flags
from p2pspite.cli.match_flags import add_match_flags, add_output, player_from
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import clean, count, listed
from p2pspite.system.confinement.walls import hole_at
from p2pspite.system.processes import MAX_WORKERS
from p2pspite.system.signals import stopping_as_for_ctrl_c

GAMES_PER_PAIR = 20
MAX_GAMES_PER_PAIR = 1_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a .py file or a subfolder for each entry")
    add(
        "--games-per-pair",
        type=flags.whole(1, MAX_GAMES_PER_PAIR),
        default=GAMES_PER_PAIR,
        metavar="N",
        help=f"each deal is played twice, once from each seat (default {GAMES_PER_PAIR})",
    )
    about = "rank this bot too, as a yardstick (may repeat)"
    add("--against", action="append", default=[], metavar="SPEC", help=about)
    add_match_flags(parser, jobs=min(os.cpu_count() or 1, MAX_WORKERS, 8))
    flags.add_plugins(parser)
    add_output(parser, "results")


def run(args: argparse.Namespace) -> int:
    folder, player = args.folder.resolve(), player_from(args)
    rules = flags.rules_from(args)
    if rules.partners:
        raise UsageError("A contest is played one against one. Choose rules without partners.")
    rules.check_seats(2)
    limits = flags.confinement_from(args)
    limits = limits._replace(hidden=(str(hole_at(folder)), str(hole_at(args.out))))
    if not limits.trust and (gaps := confinement_gaps()):
        raise SpiteError(f"{gaps_in_words(gaps)} To run the entries all the same, add --trust.")
    handout.check_folder(args.out)
    yardsticks = _yardsticks(args, limits)
    blank = BotEntry("", PROGRAM, False, "", load_limit=getattr(args, "load_limit", LOAD_LIMIT))
    blank, seed = replace(blank, confinement=limits), new_seed() if args.seed is None else args.seed
    with stopping_as_for_ctrl_c():
        entries = read_entries(folder, blank, rules, args.time_limit, args.jobs)
        _say(_checked(entries))
        match = Match(_with_own_names([*entries.bots, *yardsticks]), rules, 0, seed)
        found: dict[str, Any] = {
            "entries": [],
            "disqualified": [{"name": n, "why": why} for n, why in entries.disqualified.items()],
            "seed": seed,
            "confined": not limits.trust,
            "out": str(args.out),
        }
        if len(match.bots) < 2:
            print(json.dumps(found) + "\n" if args.json else "", end="")
            raise SpiteError("A contest needs two entries that can play. --against adds one.")
        match = replace(match, time_limit=args.time_limit)
        contest = Contest(match, args.games_per_pair, folder, any_seed=args.seed is None)
        try:
            contest.play(player, args.fresh, _say)
            match, tally = contest.match, contest.tally
            title = clean(folder.name, 60) or "Contest"
            index = handout.publish(match, tally, args.out, title, args.jobs, entries.disqualified)
        except KeyboardInterrupt:
            _say("Stopped. The same command, without --fresh, goes on.")
            raise
    rows = report.ranking(match, tally)
    if args.json:
        flags.warn(report.cautions(match, tally))
        is_confined = not (limits.trust or tally.gaps)
        print(json.dumps(found | {"entries": rows, "seed": match.seed, "confined": is_confined}))
    else:
        print(_summary(contest, rows), f"\nTo hand out: {index}", sep="\n")
    return 0


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def _yardsticks(args: argparse.Namespace, limits: Confinement) -> list[BotEntry]:
    return [*map(flags.registry_from(args, limits).resolve, args.against)] if args.against else []


def _with_own_names(bots: list[BotEntry]) -> tuple[BotEntry, ...]:
    """A yardstick may have an entry's name, or be given twice."""
    named: dict[str, BotEntry] = {}
    for bot in bots:
        name = bot.name
        while name in named:
            name += " (yardstick)"
        named[name] = replace(bot, name=name)
    return tuple(named.values())


def _checked(entries: Entries) -> str:
    lines = [f"Set aside, {name}: {why}" for name, why in entries.disqualified.items()]
    if strays := entries.strays:
        shown = [*strays[:5], count(len(strays) - 5, "other")] if strays[5:] else strays
        lines.append(f"Passed over, as neither a .py file nor a folder: {listed(shown)}.")
    return "\n".join([*lines, f"Entries that can play: {len(entries.bots)}."])


def _summary(contest: Contest, rows: list[dict[str, Any]]) -> str:
    match, tally = contest.match, contest.tally
    cells = [["entry", "wins", "Elo", "ms a move", "faults"]]
    for row in rows:
        elo = f"{row['elo']:+.0f} ± {row['elo_error']:.0f}"
        figures = [f"{row['wins']}/{row['games']}", elo, f"{1000 * row['seconds_per_move']:.3f}"]
        cells.append([f"{row['rank']:>2} {row['name']}", *figures, str(row["faults"])])
    terms = f"Rules {match.rules.name}, seed {match.seed}, {match.games_per_pair} games a pair."
    faults = [
        f"\n{bot.name} has faults. First it {totals.first_fault}\n  Log: {log_path(bot.name)}"
        for bot, totals in zip(match.bots, tally.bots, strict=True)
        if totals.faults
    ]
    return "\n".join([terms, "", *report.aligned(cells), *report.cautions(match, tally), *faults])
