"""`p2pspite watch`."""

import argparse
from functools import partial
from pathlib import Path

from p2pspite.cli.arriving import arrive
from p2pspite.cli.flags import add_plain
from p2pspite.cli.lan_command import add_name_and_code, options_from, play


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", nargs="?", metavar="TABLE", help="a table's name, or any player's HOST:PORT"
    )
    add_name_and_code(parser)
    parser.add_argument("--interface", metavar="ADDR", help="look only from this local address")
    parser.add_argument("--record", type=Path, metavar="FILE", help="save a copy of the record")
    parser.add_argument(
        "--json", action="store_true", help="no screen: print one game's events, and exit"
    )
    add_plain(parser)
    parser.set_defaults(autoplay=None, port=0, plugins=[])


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import watch_table

    options = options_from(args, has_seat=False)
    sit = partial(play, options=options, args=args)
    return arrive(watch_table, args.table, options, args.plain, sit) or 0
