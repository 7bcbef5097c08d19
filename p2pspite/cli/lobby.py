"""`p2pspite` alone: the tables on the LAN, and every other way to start."""

import argparse
from contextlib import suppress

from p2pspite.cli.flags import add_plain, add_plugins, registry_from
from p2pspite.console.start import ask, require_terminal, run_console
from p2pspite.lan.options import TableOptions
from p2pspite.present.home import Home
from p2pspite.storage.home import StorageError
from p2pspite.storage.settings import is_chosen, load_settings, remember_nickname


def configure(parser: argparse.ArgumentParser) -> None:
    add_plain(parser)
    parser.add_argument("--interface", metavar="ADDR", help="look for tables and host there only")
    add_plugins(parser)


def run(args: argparse.Namespace) -> int:
    require_terminal(args.plain)
    usual, registry = load_settings().nickname, registry_from(args)
    if not is_chosen("nickname"):
        note = f"What should other players call you? For {usual}, just press Enter."
        with suppress(StorageError):
            remember_nickname(ask("Welcome to Spite & Malice", note, args.plain) or usual)
    options = TableOptions(usual, registry, interface=args.interface)
    run_console(lambda front: front.open(Home(front, options)), args.plain, registry)
    return 0
