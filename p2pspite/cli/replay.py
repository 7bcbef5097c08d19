"""`p2pspite replay`: step through a record, or choose among the recent ones."""

import argparse
import sys
import time
from pathlib import Path

from p2pspite.cli.flags import add_plain
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean, listed
from p2pspite.console.screens.menu import Menu, choose, numbered
from p2pspite.console.screens.replay_screen import watch
from p2pspite.console.start import console_settings, require_terminal
from p2pspite.review.replay import Replay, replay_lan_record, replay_local_record
from p2pspite.storage.home import home
from p2pspite.storage.local_record import SUFFIX, is_local_record, read_local_record
from p2pspite.system import event_loop

MOST_LISTED = 15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a record; without it, recent games"
    )
    add_plain(parser)


def run(args: argparse.Namespace) -> int:
    if args.file:
        replay = _load(args.file)
        require_terminal(args.plain)
        event_loop.run(watch(replay, console_settings(args.plain)))
    elif not sys.stdout.isatty() and not args.plain:
        games = [f"{label}\n  {path}" for label, path in _recent()]
        print("\n".join(games) or _none_yet())
    else:
        require_terminal(args.plain)
        browse(args.plain)
    return 0


def browse(plain: bool) -> None:
    """Choose among the recent games, and watch them, until the person backs out."""
    settings, items = console_settings(plain), numbered(_recent())
    note = "" if items else _none_yet()
    menu = Menu("Recent games", lambda: items, lambda: note)
    while path := event_loop.run(choose(menu, settings)):
        try:
            event_loop.run(watch(_load(path), settings))
        except SpiteError as error:
            note = clean(str(error))


def _none_yet() -> str:
    return f"No games are recorded in {home() / 'records'} yet. Play one: `p2pspite play`."


def _load(path: Path) -> Replay:
    if is_local_record(path):
        return replay_local_record(read_local_record(path))
    return replay_lan_record(path)


def _recent() -> list[tuple[str, Path]]:
    paths = [path for path in (home() / "records").glob(f"*{SUFFIX}") if path.is_file()]
    dated = sorted(((path.stat().st_mtime, path) for path in paths), reverse=True)
    return [
        (f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(when))}  {_summary(path)}", path)
        for when, path in dated[:MOST_LISTED]
    ]


def _summary(path: Path) -> str:
    try:
        if not is_local_record(path):
            from p2pspite.storage.lan_record import summarize_lan_record

            return clean(summarize_lan_record(path))
        record = read_local_record(path)
    except SpiteError:
        return f"{clean(path.name)}: damaged"
    outcome = "unfinished"
    if result := record.game().result:
        outcome = "a draw" if result.winner is None else f"{record.names[result.winner]} won"
    return f"{outcome}: {listed(list(record.names))}, {record.rules.name}"
