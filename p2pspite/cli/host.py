"""`p2pspite host`."""

import argparse

from p2pspite.cli.flags import whole
from p2pspite.cli.lan_command import (
    add_seat_flags,
    add_table_flags,
    options_from,
    play,
    table_choices,
)
from p2pspite.common.errors import UsageError
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seats",
        type=whole(MIN_SEATS, MAX_SEATS),
        metavar="N",
        help="deal when this many are seated, you and your bots included",
    )
    parser.add_argument("--table", metavar="NAME", help="what the table is called")
    parser.add_argument(
        "--winner-stays", action="store_true", help="when others wait, a loser gives up their seat"
    )
    add_table_flags(parser)
    add_seat_flags(parser, new_seat=True)


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import host_table

    if args.json and not args.seats:
        raise UsageError("With --json nobody can say when to deal. Add --seats N.")
    chosen = {"table": args.table, "seats": args.seats, "winner_stays": args.winner_stays}
    options = options_from(args, **chosen, **table_choices(args))
    return play(host_table(options), options, args)
