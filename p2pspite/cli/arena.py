"""`p2pspite arena`: measure bots against each other."""

import argparse
import json
import re
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import closing, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from p2pspite.arena import report
from p2pspite.arena.games import Bout, Players, record_of
from p2pspite.arena.losses import keep_losses
from p2pspite.arena.match import GAMES, MAX_BOTS, MAX_GAMES, Match
from p2pspite.arena.run import Run
from p2pspite.arena.sprt import Sprt
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.arena.workers import Outcomes, play_here, play_in_processes
from p2pspite.bots.api import TIME_LIMIT
from p2pspite.cli import flags
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.storage import home
from p2pspite.storage.local_record import SUFFIX
from p2pspite.storage.named_rules import find_rules
from p2pspite.system.processes import MAX_WORKERS, as_typed
from p2pspite.system.signals import stopping_as_for_ctrl_c

SPRT_GAMES = 100_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "bots",
        nargs="+",
        metavar="BOT",
        help="one a seat: rook, rook:depth=3, v1/rook.py or cmd:PROGRAM; LABEL= may go first",
    )
    add(
        "--games",
        type=flags.whole(1, MAX_GAMES),
        metavar="N",
        help=f"games in all (default {GAMES}; with --sprt, at most {SPRT_GAMES})",
    )
    add(
        "--seed",
        type=flags.whole(-(2**63), 2**64 - 1),
        metavar="N",
        help="the same seed gives the same games (default: a new one)",
    )
    flags.add_rules(parser)
    flags.add_plugins(parser)
    add("--round-robin", action="store_true", help="play every pair, and rate the bots in Elo")
    add("--gauntlet", action="store_true", help="play the first bot against each of the others")
    add("--sprt", action="store_true", help="stop once it is known if the first bot is better")
    add(
        "--elo",
        nargs=2,
        type=flags.bounded(float, -400.0, 400.0, "a lead in Elo"),
        metavar=("LOW", "HIGH"),
        help=f"the leads that --sprt tells apart (default {Sprt().low:g} {Sprt().high:g})",
    )
    add("--jobs", type=flags.whole(1, MAX_WORKERS), default=1, metavar="N", help="games at a time")
    add("--scheduler", metavar="ADDRESS", help="play on the Dask cluster at this address")
    flags.add_time_limit(parser, TIME_LIMIT)
    add(
        "--in-process",
        action="store_true",
        help="call plugins directly: quicker, and debuggers work, but a hang or exit is fatal",
    )
    add("--fresh", action="store_true", help="start again, even if this run was interrupted")
    add("--trace", type=Path, metavar="FILE", help="write every decision as JSON Lines")
    add("--records", type=Path, metavar="DIR", help="save every game in this folder")
    add(
        "--save",
        type=flags.whole(0, MAX_GAMES),
        metavar="GAME",
        help="play only this game of the --seed (the first is 0), and save it for `replay`",
    )
    add("--record", type=Path, metavar="FILE", help="where --save writes")
    add("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    match = _match(args)
    sprt = Sprt(*args.elo or ()) if args.sprt else None
    # A plugin that runs in this process may print, and standard output is for the results.
    with redirect_stdout(sys.stderr), stopping_as_for_ctrl_c():
        if args.save is None:
            whole = Run(match, sprt, args.trace, args.seed is None, args.records)
            whole.play(_player(args), args.fresh)
            match, tally = whole.match, whole.tally
        else:
            tally = _save_game(match, args.save, args.record, args.trace)
    if args.json:
        print(json.dumps(report.results(match, tally, sprt)))
    else:
        print(report.summary(match, tally, sprt), flush=True)
        if args.save is None and tally.losses and tally.bots[0].moves:
            with suppress(SpiteError):  # a full disk costs only these
                paths = keep_losses(whole, args.records)
                print(report.loss_notes(match, tally, paths), flush=True)
    print(report.fault_notes(match, tally, args.rules, args.plugins), end="", file=sys.stderr)
    return 0


def _check_flags(args: argparse.Namespace) -> None:
    saving = args.save is not None
    mistakes = {
        "Name at least two bots, as in `p2pspite arena greedy random`.": len(args.bots) < 2,
        f"Name at most {MAX_BOTS} bots.": len(args.bots) > MAX_BOTS,
        "Choose --round-robin or --gauntlet, not both.": args.round_robin and args.gauntlet,
        "--save plays one game. Say where it goes with --record FILE.": saving and args.records,
        "--records takes a folder, and that is a file.": args.records and args.records.is_file(),
        "--sprt compares exactly two bots.": args.sprt and len(args.bots) != 2,
        "--elo sets the bounds of --sprt. Add --sprt.": args.elo and not args.sprt,
        "--elo takes the lower bound first, then a higher one.": (
            args.elo and args.elo[0] >= args.elo[1]
        ),
        "--save needs the --seed of the run, which its results show.": saving and args.seed is None,
        "--record says where --save writes. Add --save GAME.": args.record and not saving,
        "A cluster's workers are shared, so --scheduler cannot go with --in-process.": (
            args.scheduler and args.in_process
        ),
        "--scheduler needs an address, such as tcp://127.0.0.1:8786.": args.scheduler == "",
    }
    for advice, made in mistakes.items():
        if made:
            raise UsageError(advice)


def _match(args: argparse.Namespace) -> Match:
    rules = find_rules(args.rules or "boxed")
    registry = flags.registry_from(args)
    warned = len(registry.warnings)
    match = Match(
        tuple(map(registry.resolve, args.bots)),
        rules,
        args.games or (SPRT_GAMES if args.sprt else GAMES),
        secrets.randbits(48) if args.seed is None else args.seed,
        args.round_robin,
        args.time_limit,
        args.in_process,
        gauntlet=args.gauntlet,
    )
    flags.warn(registry.warnings[warned:])
    match.check()
    return match


def _player(args: argparse.Namespace) -> Callable[[Match, range], Outcomes]:
    if args.scheduler:
        from p2pspite.arena.cluster import play_on_cluster

        return partial(play_on_cluster, address=args.scheduler)
    return play_here if args.jobs == 1 else partial(play_in_processes, jobs=args.jobs)


def _save_game(match: Match, number: int, path: Path | None, trace: Path | None) -> Tally:
    began = time.monotonic()
    with closing(Players(match)) as players:
        bout = Bout(replace(match, traced=trace is not None), players.runners, number)
        outcome = bout.finish()
    if not path:
        names = re.sub(r"[^\w.+-]", "_", "-".join(match.names(number)))[:100]
        name = f"arena-{names}-{match.rules.extends}-{match.seed}-{number}{SUFFIX}"
        path = home.folder("records") / name
    record_of(match, number, ",".join(map(str, bout.moves))).write(path)
    if trace:
        with home.writing(trace):
            trace.write_bytes(outcome.trace)
    print(f"Saved. Watch it with: {as_typed(['p2pspite', 'replay', str(path)])}")
    tally = Tally([BotTotals() for _ in match.bots])
    tally.add_deal([outcome])
    tally.seconds = time.monotonic() - began
    return tally
