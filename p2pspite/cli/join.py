"""`p2pspite join`."""

import argparse
from functools import partial

from p2pspite.cli.arriving import arrive
from p2pspite.cli.lan_command import add_seat_flags, options_from, play


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", nargs="?", metavar="TABLE", help="a table's name, or HOST:PORT; default: look"
    )
    parser.add_argument(
        "--wait", action="store_true", help="if there is no seat, watch, and wait for the next game"
    )
    add_seat_flags(parser, new_seat=True)


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import join_table

    options = options_from(args, waits=args.wait)
    sit = partial(play, options=options, args=args)
    return arrive(join_table, args.table, options, args.plain, sit) or 0
