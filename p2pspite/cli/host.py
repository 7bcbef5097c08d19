"""`p2pspite host`."""

import argparse

from p2pspite.cli.flags import add_rules, seconds, whole
from p2pspite.cli.lan_command import add_seat_flags, options_from, play
from p2pspite.common.errors import UsageError
from p2pspite.protocol.timing import DEFAULT_PATIENCE, MAX_PACE, MAX_PATIENCE
from p2pspite.rules import load_rules
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS
from p2pspite.storage.settings import load_settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seats",
        type=whole(MIN_SEATS, MAX_SEATS),
        metavar="N",
        help="deal when this many are seated, you and your bots included",
    )
    parser.add_argument(
        "--bot", action="append", default=[], metavar="NAME", help="seat a bot (may repeat)"
    )
    parser.add_argument("--table", metavar="NAME", help="what the table is called")
    add_rules(parser)
    parser.add_argument(
        "--pace",
        type=seconds(0, MAX_PACE),
        metavar="SECONDS",
        help="the Spite window's length; 0 is as fast as possible, for bots",
    )
    parser.add_argument(
        "--patience",
        type=seconds(0, MAX_PATIENCE),
        default=DEFAULT_PATIENCE,
        metavar="SECONDS",
        help=f"how long bots wait for a lost player before voting (default {DEFAULT_PATIENCE:g})",
    )
    parser.add_argument("--no-hints", action="store_true", help="turn `hint` off at this table")
    parser.add_argument("--no-announce", action="store_true", help="no mDNS: join by address")
    add_seat_flags(parser, new_seat=True)


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import host_table

    if args.json and not args.seats:
        raise UsageError("With --json nobody can say when to deal. Add --seats N.")
    options = options_from(
        args,
        rules=load_rules(args.rules or "boxed"),
        table=args.table,
        seats=args.seats,
        bots=args.bot,
        pace=load_settings().pace if args.pace is None else args.pace,
        patience=args.patience,
        hints=not args.no_hints,
        announce=not args.no_announce,
    )
    return play(host_table(options), options, args)
