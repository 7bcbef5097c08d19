"""`p2pspite resume`."""

import argparse

from p2pspite.cli.lan_command import add_seat_flags, options_from, play
from p2pspite.common.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "address",
        nargs="?",
        metavar="HOST:PORT",
        help="where another player is now; needed only if all have moved and mDNS is off",
    )
    parser.add_argument("--no-announce", action="store_true", help="use no mDNS")
    add_seat_flags(parser, new_seat=False)


def run(args: argparse.Namespace) -> int:
    from p2pspite.lan.connect import NothingToResume, resume_table
    from p2pspite.net.addresses import parse_address

    hint = parse_address(args.address) if args.address else None
    if args.address and not hint:
        raise UsageError("Give the other player's address as HOST:PORT, or leave it out.")
    options = options_from(args, announce=not args.no_announce)
    try:
        session = resume_table(options, hint)
    except NothingToResume:
        from p2pspite.cli.play import start
        from p2pspite.storage.saved_game import saved_game

        if args.json or not (game := saved_game()):
            raise
        start(game, options.registry, args.plain)
        return 0
    return play(session, options, args)
