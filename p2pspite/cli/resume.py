"""`p2pspite resume`: go back to an unfinished game or tournament, list them, or forget one."""

import argparse
import json
import sys
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from p2pspite.cli.lan_command import add_seat_flags, options_from, play
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import listed

if TYPE_CHECKING:
    from p2pspite.lan.between.evening import UnfinishedEvening
    from p2pspite.lan.find.unfinished import UnfinishedGame
    from p2pspite.lan.options import TableOptions
    from p2pspite.tournament.resumable import UnfinishedTournament

_Unfinished = TypeVar("_Unfinished", bound="UnfinishedGame | UnfinishedTournament")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "address",
        nargs="?",
        metavar="HOST:PORT",
        help="where another player is now; needed only if all have moved and mDNS is off",
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--list", action="store_true", help="list your unfinished games")
    which.add_argument("--game", metavar="ID", help="go back to that one")
    which.add_argument("--forget", metavar="ID", help="drop that one, and keep its record")
    parser.add_argument("--no-announce", action="store_true", help="use no mDNS")
    add_seat_flags(parser, new_seat=False)


def run(args: argparse.Namespace) -> int:
    if args.list:
        _print_list(args.json)
        return 0
    if args.forget is not None:
        print(_forget(args.forget))
        return 0
    return _go_back(args)


def _go_back(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import resume_table, return_to
    from p2pspite.lan.find.unfinished import UnfinishedGame, games_with_id, unfinished_games
    from p2pspite.net.addresses import own_addresses, parse_address

    own_addresses(args.interface)  # refuses a wrong one at once
    hint = parse_address(args.address) if args.address else None
    if args.address and not hint:
        raise UsageError("Give the other player's address as HOST:PORT, or leave it out.")
    games: list[UnfinishedGame] = []
    if evening := None if args.json else _evening_to_resume(args.game):
        options = options_from(args, announce=not args.no_announce)
        return play(return_to(evening, options), options, args)
    if args.game is None:
        choices = _resumable()
        is_local = not (choices or unfinished_games())
    else:
        choices, is_local = [*_tournaments_with_id(args.game)[:1]], _is_against_bots(args.game)
        games = [] if choices or is_local else games_with_id(args.game)
    options = options_from(args, announce=not args.no_announce)
    if is_local:
        return _go_back_to_bots(args, options)
    if len(choices) > 1 and not args.json:
        if not (chosen := _ask_which(choices, args.plain)):
            return 0
        choices, games = [chosen], [chosen] if isinstance(chosen, UnfinishedGame) else []
    if choices and not isinstance(tournament := choices[0], UnfinishedGame):
        from p2pspite.tournament.session import resume_tournament

        return play(resume_tournament(tournament, options, hint=hint), options, args)
    return play(resume_table(options, hint, games), options, args)


def _evening_to_resume(wanted: str | None) -> "UnfinishedEvening | None":
    """With no id, one that was left lately, and after every unfinished game or tournament began."""
    from p2pspite.lan.between.evening import unfinished_evenings
    from p2pspite.storage.evenings import is_recent

    evenings = unfinished_evenings(_warn)
    if wanted is not None:
        return next((each for each in evenings if each.id == wanted.strip().lower()), None)
    if not (evenings and is_recent((last := evenings[0]).started)):
        return None
    return last if all(each.started < last.started for each in _resumable()) else None


def _warn(damage: SpiteError) -> None:
    print(damage, file=sys.stderr)


def _resumable() -> "list[UnfinishedGame | UnfinishedTournament]":
    """Newest first."""
    from p2pspite.lan.find.unfinished import resumable_games
    from p2pspite.tournament.resumable import resumable_tournaments

    choices: list[UnfinishedGame | UnfinishedTournament]
    choices = [*resumable_tournaments(), *resumable_games()]
    return sorted(choices, key=lambda each: each.started, reverse=True)


def _tournaments_with_id(wanted: str) -> "list[UnfinishedTournament]":
    """Its own, or that of one of its games. Those that no other program is in come first."""
    from p2pspite.lan.find.unfinished import games_with_id
    from p2pspite.tournament.resumable import unfinished_tournaments

    games = []
    with suppress(UsageError):
        games = games_with_id(wanted)
    found = (
        each
        for each in unfinished_tournaments()
        if each.id == wanted.strip().lower() or any(map(each.has, games))
    )
    return sorted(found, key=lambda each: not each.is_free)


def _go_back_to_bots(args: argparse.Namespace, options: "TableOptions") -> int:
    from p2pspite.cli.play import start
    from p2pspite.lan.find.unfinished import NothingToResume
    from p2pspite.storage.saved_game import saved_game

    if args.json and args.game:
        raise UsageError("A game against bots needs a screen. Leave --json out.")
    if args.json or not (game := saved_game(args.game)):
        raise NothingToResume
    start(game, options.registry, args.plain)
    return 0


def _ask_which(games: list[_Unfinished], plain: bool) -> _Unfinished | None:
    from p2pspite.console.start import pick

    labels = [f"{game}  (started {_shown_time(game.started)})" for game in games]
    return pick("Which game?", list(zip(labels, games, strict=True)), plain)


def _print_list(as_json: bool) -> None:
    rows = _rows()
    if as_json:
        stamps = (datetime.fromtimestamp(row["started"]).astimezone() for row in rows)
        started = (stamp.isoformat(timespec="seconds") for stamp in stamps)
        print(json.dumps([row | {"started": at} for row, at in zip(rows, started, strict=True)]))
        return
    width = max([8, *(len(row["id"]) for row in rows)])
    for row in rows:
        when, who = _shown_time(row["started"]), listed(row["players"])
        print(f"{row['id']:<{width}}  {when}  {row['table']}: {who}")
    advice = "`p2pspite resume --game ID` goes back to one, and `--forget ID` drops one."
    print(advice if rows else "You have no unfinished game.")


def _rows() -> list[dict[str, Any]]:
    from p2pspite.lan.between.evening import unfinished_evenings
    from p2pspite.lan.find.unfinished import unfinished_games
    from p2pspite.storage.saved_game import NEWEST, newest, saved_games
    from p2pspite.tournament.resumable import unfinished_tournaments

    whole = list({each.id: each for each in unfinished_tournaments()}.values())
    alone = (game for game in unfinished_games() if not any(each.has(game) for each in whole))
    games = [(each.id, each.table, each.players, each.started) for each in alone]
    games += [(e.id, e.table, e.players, e.started) for e in unfinished_evenings(_warn)]
    games += [(each.id, each.title, each.players, each.started) for each in whole]
    for local in (saved := saved_games(_warn)):
        names = list(local.record.names)
        games.append(
            (NEWEST if local is newest(saved) else local.id, "Against bots", names, local.started)
        )
    games.sort(key=lambda game: game[3], reverse=True)
    return [dict(zip(("id", "table", "players", "started"), game, strict=True)) for game in games]


def _forget(wanted: str) -> str:
    from p2pspite.lan.find.unfinished import forget, games_with_id
    from p2pspite.storage.saved_game import forget_saved_game
    from p2pspite.tournament.resumable import forget_tournament

    if _is_against_bots(wanted) and (done := forget_saved_game(wanted)):
        return done
    if evening := _evening_to_resume(wanted):
        evening.forget()
        return "Forgotten. The records of its games stay."
    if tournaments := _tournaments_with_id(wanted):
        forget_tournament(tournaments[0])
        return f"Forgotten. Its log and records: {tournaments[0].folder}"
    game, *others = games_with_id(wanted)
    if others:
        ids = listed([each.id for each in (game, *others)], "or")
        raise UsageError(f"Several players on this account are in that game. Give {ids}.")
    if (kept := forget(game)).parent == game.path.parent:
        return f"Forgotten. No record could be made from its journal, which is kept as {kept}"
    return f"Forgotten. Its record: {kept}"


def _is_against_bots(wanted: str) -> bool:
    return wanted.strip().lower().startswith("bots")


def _shown_time(started: int) -> str:
    return f"{datetime.fromtimestamp(started):%Y-%m-%d %H:%M}"
