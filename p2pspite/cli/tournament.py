"""`p2pspite tournament`: `host`, `join` and `standings`."""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from p2pspite.cli.arriving import arrive
from p2pspite.cli.flags import add_plain, whole
from p2pspite.cli.lan_command import (
    add_seat_flags,
    add_table_flags,
    options_from,
    play,
    table_choices,
)
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS
from p2pspite.session.standings import MIN_ENTRANTS
from p2pspite.tournament.log.entries import MAX_ENTRANTS, MAX_ROUNDS

if TYPE_CHECKING:
    from p2pspite.tournament.results.store import TournamentStore


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="{host,join,standings}")

    def action(
        name: str, does: str, run: Callable[[argparse.Namespace], int]
    ) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=does, description=f"{does.capitalize()}.")
        added.set_defaults(action=run)
        return added

    host = action("host", "organise one; after a crash, the same command brings it back", _host)
    host.add_argument(
        "--players",
        type=whole(MIN_ENTRANTS, MAX_ENTRANTS),
        required=True,
        metavar="N",
        help="start when this many have entered, you and your bots included",
    )
    host.add_argument(
        "--rounds",
        type=whole(1, MAX_ROUNDS),
        metavar="R",
        help="default: 3 for up to 8 players, 4 for 16, and 5 for more",
    )
    host.add_argument(
        "--table-size",
        type=whole(MIN_SEATS, MAX_SEATS),
        default=MIN_SEATS,
        metavar="K",
        help="the most at one table (default 2)",
    )
    host.add_argument("--title", metavar="T", help="what the tournament is called")
    host.add_argument("--no-play", action="store_true", help="only organise")
    host.add_argument("--no-play-off", action="store_true", help="let first place be shared")
    host.add_argument("--new", action="store_true", help="start afresh, though one is unfinished")
    add_table_flags(host, for_tournament=True)
    add_seat_flags(host, new_seat=True)

    join = action("join", "enter one, or come back in", _join)
    join.add_argument("which", nargs="?", metavar="TITLE", help="or HOST:PORT; default: look")
    add_seat_flags(join, new_seat=True)

    follow = action("standings", "show the standings: live for a projector, or offline", _standings)
    follow.add_argument("which", nargs="?", metavar="TITLE", help="or HOST:PORT, or a folder")
    follow.add_argument("--code", metavar="CODE", help="the tournament's code")
    follow.add_argument("--interface", metavar="ADDR", help="look only from this local address")
    follow.add_argument("--json", action="store_true", help="print them once, as a JSON list")
    add_plain(follow)
    follow.set_defaults(autoplay=None, port=0, plugins=[], record=None)


def run(args: argparse.Namespace) -> int:
    status: int = args.action(args)
    return status


def _host(args: argparse.Namespace) -> int:
    from p2pspite.tournament.hosting import left_unfinished, plan_for
    from p2pspite.tournament.session import host_tournament, resume_tournament

    options = options_from(args, has_seat=not args.no_play, table=args.title, **table_choices(args))
    shape = args.players, args.rounds, args.table_size
    plan = plan_for(options, *shape, plays=not args.no_play, plays_off=not args.no_play_off)
    old = None if args.new else left_unfinished(plan)
    if old and not args.json and not (old.log and plan.is_that_of(old.log)):
        from p2pspite.console.start import pick

        choices = [
            (f"{old}, as it was set up", True),
            ("Start a new one, and keep that for `resume`", False),
        ]
        if (goes_on := pick("A tournament is unfinished", choices, args.plain)) is None:
            return 0
        old = old if goes_on else None
    session = resume_tournament(old, options, plan) if old else host_tournament(plan, options)
    return play(session, options, args)


def _join(args: argparse.Namespace) -> int:
    from p2pspite.tournament.session import join_tournament

    options = options_from(args)
    sit = partial(play, options=options, args=args)
    return arrive(join_tournament, args.which, options, args.plain, sit) or 0


def _standings(args: argparse.Namespace) -> int:
    from p2pspite.tournament.log.folder import LOG_NAME, stored_tournaments
    from p2pspite.tournament.searching import NoTournament

    if args.which and ((path := Path(args.which)).name == LOG_NAME or _is_folder(args.which)):
        return _from_folder(path.parent if path.name == LOG_NAME else path, args.json)
    try:
        return _live(args)
    except NoTournament:
        from p2pspite.lan.find.finding import is_called

        for folder, log in stored_tournaments():
            if is_called(log.title, args.which):
                print(f"It was not found live, so this is the copy in {folder}", file=sys.stderr)
                return _from_folder(folder, args.json)
        raise


def _is_folder(text: str) -> bool:
    """A title may be any text, and a folder that has it for a name may be there by chance."""
    from p2pspite.tournament.log.folder import LOG_NAME

    try:
        is_a_path = Path(text).is_absolute() or (Path(text).name != text and Path(text).exists())
        return (
            is_a_path or text.startswith(("./", "../", ".\\")) or (Path(text) / LOG_NAME).exists()
        )
    except (OSError, ValueError):
        return False


def _live(args: argparse.Namespace) -> int:
    from p2pspite.system import event_loop
    from p2pspite.tournament.session import join_tournament

    as_json, follow = args.json, partial(join_tournament, plays=False)
    args.json = as_json or not (args.plain or (sys.stdout and sys.stdout.isatty()))
    options = options_from(args, has_seat=False)
    if not args.json:
        sit = partial(play, options=options, args=args)
        return arrive(follow, args.which, options, args.plain, sit) or 0
    event_loop.run((session := follow(args.which, options)).run())
    if not session.life.store:
        raise SpiteError("The standings did not come. Try again.")
    return _print(session.life.store, as_json)


def _from_folder(folder: Path, as_json: bool) -> int:
    from p2pspite.tournament.results.store import TournamentStore

    store, strays, damaged = TournamentStore.checked_afresh(folder)
    for path in damaged:
        print(f"{clean(path.name)} is damaged. Every entrant has a copy.", file=sys.stderr)
    for path in strays:
        print(f"{clean(path.name)} decides none of this tournament's tables.", file=sys.stderr)
    return _print(store, as_json) or int(bool(store.log.finish) and not store.is_complete)


def _print(store: "TournamentStore", as_json: bool) -> int:
    from p2pspite.console.drawing.standings import standings_in_words
    from p2pspite.tournament.results import reports

    if as_json:
        print(json.dumps(reports.players_as_json(store)))
    else:
        print(*standings_in_words(reports.tournament_state(store, None)), sep="\n")
    if warning := reports.warning(store):
        print(warning, file=sys.stderr)
    return int(bool(store.log.offence))
