"""`p2pspite review`: what could have been done better in a recorded game, or in many."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from p2pspite.cli import flags
from p2pspite.common.errors import UsageError
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.system.processes import MAX_WORKERS

if TYPE_CHECKING:
    from p2pspite.bots.entry import BotEntry
    from p2pspite.review.coach import Judged
    from p2pspite.review.game_review import GameReview


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "a record; several, or a folder, for habits; with none, recent games"
    add("paths", nargs="*", type=Path, metavar="PATH", help=about)
    add("--player", default="", metavar="NAME", help="whose play; default: yours")
    add("--seat", type=flags.whole(1, MAX_SEATS), metavar="N", help="the same by seat, from 1")
    add("--move", type=flags.whole(1, 10**9), default=0, metavar="N", help="open at this move")
    add("--bot", metavar="BOT", help="list where this bot would have played otherwise")
    add("--seed", type=flags.whole(0, 2**64 - 1), default=0, metavar="N", help="for other playouts")
    add("--jobs", type=flags.whole(1, MAX_WORKERS), default=1, metavar="N", help="games at a time")
    add("--json", action="store_true", help="print every decision, or every habit, as JSON")
    flags.add_plugins(parser)
    flags.add_plain(parser)


def run(args: argparse.Namespace) -> int:
    if args.paths[1:] or any(path.is_dir() for path in args.paths):
        from p2pspite.cli import habits

        return habits.run(args)
    if args.paths:
        return _review_one(args.paths[0], args)
    from p2pspite.console.start import require_terminal, run_console
    from p2pspite.present.history import Recent

    if args.json or args.bot or args.seat or args.player or args.move:
        raise UsageError("Name a record or a folder, as in `p2pspite review game.spite`.")
    require_terminal(args.plain)
    run_console(lambda front: front.open(Recent(front, reviews_first=True)), args.plain)
    return 0


def _review_one(path: Path, args: argparse.Namespace) -> int:
    from p2pspite.console.drawing.review_page import overview
    from p2pspite.console.start import run_console
    from p2pspite.present.comments import comment_on
    from p2pspite.present.review import Study
    from p2pspite.review.replay import SHOWS_A_HAND, nobody_called, replay_of

    bot = flags.registry_from(args).resolve(args.bot) if args.bot else None
    seat = args.seat and args.seat - 1
    if args.player and seat is None:
        if not (seats := (replay := replay_of(path)).seats_of(args.player)):
            raise nobody_called(args.player, replay.names)
        seat = seats[0]
    review = _reviewed(path, seat, args.json, bot, args.seed)
    if seat is None:
        movers = [each.view.seat for each in review.judged if each.n == args.move]
        seat = movers[-1] if movers and not review.replay.can_go_on else review.replay.own_seat
    if review.replay.can_go_on and seat != review.replay.own_seat and not args.json:
        raise UsageError(SHOWS_A_HAND)
    asked = next((each for each in review.of_seat(seat) if each.n == args.move), None)
    if args.move and not asked:
        raise UsageError(f"{review.replay.names[seat]} had no choice at move {args.move}.")
    if args.json:
        print(json.dumps(_as_json([asked] if asked else review.judged)))
    elif args.plain or (sys.stdout.isatty() and sys.stdin.isatty()):
        given = review.replay, seat, review, args.move
        run_console(lambda front: front.open(Study(front, *given)), args.plain)
    elif asked:
        print(*(f"# {line}" for line in comment_on(review, asked)), asked.view, sep="\n")
    else:
        print("\n".join(overview(review, seat, with_graph=False)))
    return 0


def _reviewed(
    path: Path, seat: int | None, is_alone: bool, bot: "BotEntry | None", seed: int
) -> "GameReview":
    """With `is_alone`, the other seats are not judged."""
    from tqdm import tqdm

    from p2pspite.review.game_review import review_of

    with tqdm(desc="Reviewing", unit=" moves", leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update()

        review = review_of(path, progress, seat=seat if is_alone else None, bot=bot, seed=seed)
    if (seat or 0) >= (seats := len(review.replay.names)):
        raise UsageError(f"That game has {seats} seats. Give --seat from 1 to {seats}.")
    return review


def _as_json(judged: "Sequence[Judged]") -> dict[str, object]:
    decisions = [
        {
            "n": each.n,
            "seat": each.view.seat,
            "move": str(each.move),
            "best": str(each.best),
            "win_chance": round(each.win_chance, 4),
            "loss": round(each.loss, 4),
            "mistake": each.is_mistake,
            "reason": each.reason,
            "position": str(each.view),
        }
        for each in judged
    ]
    return {"decisions": decisions}
