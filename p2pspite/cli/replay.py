"""`p2pspite replay`: step through a record, or choose among the recent ones."""

import argparse
import asyncio
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from p2pspite.cli.flags import add_plain
from p2pspite.cli.review import reviewed, study
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.common.text import clean
from p2pspite.console.screens.menu import Item, Menu, OtherUse, choose, numbered
from p2pspite.console.screens.page_screen import read_page
from p2pspite.console.screens.replay_screen import ReplayViewer, watch
from p2pspite.console.start import console_settings, require_terminal
from p2pspite.review.recent import RecentGames
from p2pspite.review.replay import replay_of
from p2pspite.review.verdicts import verdict_on
from p2pspite.storage.home import home
from p2pspite.system import event_loop


class _Picked(NamedTuple):
    path: Path
    use: str = ""  # what to do with it, if not the usual


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a record; without it, recent games"
    )
    add_plain(parser)


def run(args: argparse.Namespace) -> int:
    if args.file:
        replay = replay_of(args.file)
        require_terminal(args.plain)
        event_loop.run(watch(ReplayViewer(replay), console_settings(args.plain)))
    elif not sys.stdout.isatty() and not args.plain:
        games = [f"{label}\n  {path}" for label, path in RecentGames().check_all()]
        print("\n".join(games) or _none_yet())
    else:
        require_terminal(args.plain)
        browse(args.plain)
    return 0


def browse(plain: bool, *, reviews: bool = False) -> None:
    """Choose among the recent games, and look at them, until the person backs out."""
    settings, recent = console_settings(plain), RecentGames()
    note = "" if recent.labels() else _none_yet()
    if settings.plain:
        recent.check_all()

    def items() -> list[Item[_Picked]]:
        return numbered([(label, _Picked(path)) for label, path in recent.labels()])

    async def check() -> _Picked | None:
        while recent.index.unread:
            await asyncio.to_thread(recent.index.read_next)
            menu.on_change()
        return await asyncio.Future()

    others = [
        OtherUse[_Picked]("v", "verifies", lambda picked: picked._replace(use="verify")),
        OtherUse[_Picked]("r", "reviews", lambda picked: picked._replace(use="review")),
    ]
    menu = Menu("Recent games", items, lambda: note, others=others)
    while picked := event_loop.run(first_of(choose(menu, settings), check())):
        menu.start, note = _Picked(picked.path), ""
        try:
            if picked.use == "review" or (reviews and not picked.use):
                review = reviewed(picked.path)
                study(review, review.replay.own_seat, plain)
            elif picked.use:
                event_loop.run(read_page("Verified", partial(_verdict, picked.path), settings))
            else:
                event_loop.run(watch(ReplayViewer(replay_of(picked.path)), settings))
        except SpiteError as error:
            note = clean(str(error))


async def _verdict(path: Path, progress: Callable[[str], None]) -> list[str]:
    progress("Checking every signature and proof...")
    return (await asyncio.to_thread(verdict_on, path)).lines


def _none_yet() -> str:
    return f"No games are recorded in {home() / 'records'} yet. Play one: `p2pspite play`."
