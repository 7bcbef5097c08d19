"""`p2pspite host`."""

import argparse

from p2pspite.cli.flags import add_lineup, lineup_from
from p2pspite.cli.lan_command import (
    add_seat_flags,
    add_table_flags,
    options_from,
    play,
    table_choices,
)
from p2pspite.common.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--table", metavar="NAME", help="what the table is called")
    add_table_flags(parser)
    add_lineup(parser)
    add_seat_flags(parser, new_seat=True)


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import host_table

    if args.json and not getattr(args, "seats", None):
        raise UsageError("With --json nobody can say when to deal. Add --seats N.")
    options = options_from(args, table=args.table, lineup=lineup_from(args), **table_choices(args))
    return play(host_table(options), options, args)
