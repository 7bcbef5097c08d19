"""`p2pspite replay`: step through a record, or choose among the recent ones."""

import argparse
import sys
from pathlib import Path

from p2pspite.cli.flags import add_plain
from p2pspite.console.start import require_terminal, run_console
from p2pspite.present.history import Recent, none_yet
from p2pspite.present.review import Study
from p2pspite.review.recent import RecentGames
from p2pspite.review.replay import replay_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a record; without it, recent games"
    )
    add_plain(parser)


def run(args: argparse.Namespace) -> int:
    replay = args.file and replay_of(args.file)
    if not (replay or args.plain or sys.stdout.isatty()):
        games = [f"{label}\n  {path}" for label, path in RecentGames().check_all()]
        print("\n".join(games) or f"{none_yet()} Play one: `p2pspite play`.")
        return 0
    require_terminal(args.plain)
    run_console(
        lambda front: front.open(
            Study(front, replay, replay.own_seat) if replay else Recent(front)
        ),
        args.plain,
    )
    return 0
