"""`p2pspite join`."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from p2pspite.cli.lan_command import add_seat_flags, options_from, play

if TYPE_CHECKING:
    from p2pspite.lan.options import TableOptions
    from p2pspite.net.discovery import FoundTable
    from p2pspite.session.base import Session

_Outcome = TypeVar("_Outcome")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", nargs="?", metavar="TABLE", help="a table's name, or HOST:PORT; default: look"
    )
    add_seat_flags(parser, new_seat=True)


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import join_table
    from p2pspite.lan.finding import SeveralTables

    options = options_from(args)

    def sit(session: "Session") -> int:
        return play(session, options, args)

    if args.json:
        return sit(join_table(args.table, options))
    try:
        return join_asking_for_code(args.table, options, args.plain, sit)
    except SeveralTables as several:
        from p2pspite.console.start import pick
        from p2pspite.console.table_list import table_listing

        table = pick("Which table?", [(table_listing(t), t) for t in several.tables], args.plain)
    return join_asking_for_code(table, options, args.plain, sit) if table else 0


def join_asking_for_code(
    target: "str | FoundTable | None",
    options: "TableOptions",
    plain: bool,
    sit: Callable[["Session"], _Outcome],
) -> _Outcome:
    """Ask until the code is right. Raises NeedsCode if the person gives none."""
    from p2pspite.console.start import ask
    from p2pspite.lan.connect import join_table
    from p2pspite.lan.guest_lobby import NeedsCode

    while True:
        try:
            return sit(join_table(target, options))
        except NeedsCode as refusal:
            note = str(refusal) if options.code else "This table has a code. Ask its host."
            if not (code := ask("Table code", note, plain)):
                raise
            target, options = refusal.table or target, replace(options, code=code)
