"""`p2pspite join`."""

import argparse

from p2pspite.cli.seat import add_seat_flags, options_from, play


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", nargs="?", metavar="TABLE", help="a table's name, or HOST:PORT; default: look"
    )
    add_seat_flags(parser, new_seat=True)


def run(args: argparse.Namespace) -> int:
    from p2pspite.net.table import SeveralTables, join_table

    options = options_from(args)
    try:
        return play(join_table(args.table, options), options, args)
    except SeveralTables as several:
        if args.json:
            raise
        from p2pspite.console.run import pick_table

        table = pick_table(several.tables, args.plain)
    return play(join_table(table, options), options, args) if table else 0
