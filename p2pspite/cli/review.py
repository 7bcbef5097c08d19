"""`p2pspite review`: what could have been done better in a recorded game."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from p2pspite.cli import flags
from p2pspite.common.errors import UsageError
from p2pspite.rules.ruleset import MAX_SEATS

if TYPE_CHECKING:
    from p2pspite.bots.entry import BotEntry
    from p2pspite.review.game_review import GameReview


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="a record; without it, recent games")
    add("--seat", type=flags.whole(1, MAX_SEATS), metavar="N", help="whose play; the first is 1")
    add("--bot", metavar="BOT", help="list where this bot would have played otherwise")
    add("--seed", type=flags.whole(0, 2**64 - 1), default=0, metavar="N", help="for other playouts")
    add("--json", action="store_true", help="print every decision as JSON")
    flags.add_plugins(parser)
    flags.add_plain(parser)


def run(args: argparse.Namespace) -> int:
    from p2pspite.console.drawing.review_page import overview
    from p2pspite.console.start import require_terminal, run_console
    from p2pspite.present.history import Recent
    from p2pspite.present.review import Study

    if not args.file:
        if args.json or args.bot or args.seat:
            raise UsageError("Name a record, as in `p2pspite review game.spite`.")
        require_terminal(args.plain)
        run_console(lambda front: front.open(Recent(front, reviews_first=True)), args.plain)
        return 0
    bot = flags.registry_from(args).resolve(args.bot) if args.bot else None
    seat = args.seat and args.seat - 1
    review = _reviewed(args.file, seat, args.json, bot, args.seed)
    seat = review.replay.own_seat if seat is None else seat
    if review.replay.can_go_on and seat != review.replay.own_seat and not args.json:
        raise UsageError("That would show a bot's hand. Finish the game first, or forget it.")
    if args.json:
        print(json.dumps(_as_json(review)))
    elif args.plain or (sys.stdout.isatty() and sys.stdin.isatty()):
        run_console(lambda front: front.open(Study(front, review.replay, seat, review)), args.plain)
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


def _as_json(review: "GameReview") -> dict[str, object]:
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
        for each in review.judged
    ]
    return {"decisions": decisions}
