"""The flags that `arena`, `contest` and `bots tune` share."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from p2pspite.arena.match import Match
from p2pspite.arena.workers import Outcomes, play_here, play_in_processes
from p2pspite.bots.api import TIME_LIMIT
from p2pspite.cli import flags
from p2pspite.common.errors import UsageError
from p2pspite.system.processes import MAX_WORKERS


def add_match_flags(parser: argparse.ArgumentParser, jobs: int) -> None:
    add = parser.add_argument
    about = "the same seed gives the same games (default: a new one)"
    add("--seed", type=flags.whole(-(2**63), 2**64 - 1), metavar="N", help=about)
    flags.add_rules(parser)
    flags.add_time_limit(parser, TIME_LIMIT)
    about = f"games at a time (default {jobs})"
    add("--jobs", type=flags.whole(1, MAX_WORKERS), default=jobs, metavar="N", help=about)
    add("--scheduler", metavar="ADDRESS", help="play on the Dask cluster at this address")
    add("--fresh", action="store_true", help="start again, with none of an earlier run's games")


def add_output(parser: argparse.ArgumentParser, out: str | None) -> None:
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    about = "write results to hand out in this folder" + (f" (default {out})" if out else "")
    parser.add_argument("--out", type=Path, default=out, metavar="FOLDER", help=about)


def player_from(args: argparse.Namespace) -> Callable[[Match, range], Outcomes]:
    if args.scheduler == "":
        raise UsageError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    if args.scheduler:
        from p2pspite.arena.cluster import play_on_cluster

        return partial(play_on_cluster, address=args.scheduler)
    return play_here if args.jobs == 1 else partial(play_in_processes, jobs=args.jobs)
