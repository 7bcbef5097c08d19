"""What the commands that go on the LAN share: their flags, and running the session."""

import argparse
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from p2pspite.cli.flags import (
    add_guest_port,
    add_plain,
    add_plugins,
    add_rules,
    registry_from,
    rules_from,
    whole,
)
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.protocol.wire.table_settings import SETTINGS, USUAL
from p2pspite.rules import Reason

if TYPE_CHECKING:
    from p2pspite.lan.options import TableOptions
    from p2pspite.session.base import Session


def add_name_and_code(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", metavar="NICK", help="your nickname; it is remembered")
    parser.add_argument("--code", metavar="CODE", help="the table's code, to keep strangers out")


def add_table_flags(parser: argparse.ArgumentParser, *, for_tournament: bool = False) -> None:
    """What a host chooses, as does a tournament's organiser."""
    parser.add_argument(
        "--bot", action="append", default=[], metavar="BOT", help="seat a bot (may repeat)"
    )
    add_rules(parser)
    for name, setting in SETTINGS.items():
        if setting.is_for_tournaments or not for_tournament:
            _add_setting(parser, name)
    parser.add_argument("--no-announce", action="store_true", help="no mDNS: join by address")


def _add_setting(parser: argparse.ArgumentParser, name: str) -> None:
    """One that is not given is left out of the arguments."""
    setting, usual, flag = SETTINGS[name], USUAL.settings[name], name.replace("_", "-")
    add = partial(parser.add_argument, dest=name, default=argparse.SUPPRESS)

    def read(text: str) -> Any:
        try:
            return setting.read(text)
        except SpiteError as error:
            raise argparse.ArgumentTypeError(f"{error} It cannot be {text[:40]!r}") from None

    if usual is True:
        add(f"--no-{flag}", action="store_false", help=f"do not {setting.about}")
    elif usual is False:
        add(f"--{flag}", action="store_true", help=setting.about)
    else:
        add(
            f"--{flag}",
            type=read,
            metavar=setting.argument,
            help=f"{setting.about} (default {setting.shown(usual)})",
        )


def table_choices(args: argparse.Namespace) -> dict[str, Any]:
    from p2pspite.storage.settings import load_settings

    return {
        "rules": rules_from(args),
        "bots": args.bot,
        "announce": not args.no_announce,
        "pace": args.pace if "pace" in args else load_settings().pace,
        **{name: value for name, value in vars(args).items() if name in SETTINGS},
    }


def add_seat_flags(parser: argparse.ArgumentParser, *, new_seat: bool) -> None:
    if new_seat:
        add_name_and_code(parser)
    parser.add_argument("--interface", metavar="ADDR", help="listen and announce only there")
    parser.add_argument(
        "--port", type=whole(0, 65535), default=0, metavar="N", help="0 picks a free port"
    )
    add_guest_port(parser)
    parser.add_argument("--autoplay", metavar="BOT", help="let a bot play your seat")
    parser.add_argument("--record", type=Path, metavar="FILE", help="save a copy of the record")
    parser.add_argument(
        "--json", action="store_true", help="no screen: print events, and exit at the end"
    )
    add_plain(parser)
    add_plugins(parser)


def options_from(
    args: argparse.Namespace, *, has_seat: bool = True, **chosen: Any
) -> "TableOptions":
    from p2pspite.common.levels import bot_for
    from p2pspite.lan.options import TableOptions
    from p2pspite.storage.settings import load_settings, remember_nickname

    if args.json and has_seat and not args.autoplay:
        raise UsageError("--json has no screen to play on. Add --autoplay BOT, such as greedy.")
    if args.record:
        _check_writable(args.record)
    if not args.json:
        from p2pspite.console.start import require_terminal

        require_terminal(args.plain)
    if (nickname := getattr(args, "name", None)) and not args.json:
        remember_nickname(nickname)
    return TableOptions(
        nickname or load_settings().nickname,
        registry_from(args),
        code=getattr(args, "code", None),
        interface=args.interface,
        port=args.port,
        guest_port=getattr(args, "guest_port", 0),
        autoplay=args.autoplay and bot_for(args.autoplay),
        record=args.record,
        unattended=args.json,
        **chosen,
    )


def play(session: "Session", options: "TableOptions", args: argparse.Namespace) -> int:
    if args.json:
        from p2pspite.cli.unattended import run_unattended

        run_unattended(session)
    else:
        from p2pspite.console.start import run_session

        run_session(session, plain=args.plain, registry=options.registry)
    if tournament := session.state.tournament:
        return int(args.json and not tournament.is_over)
    ending = session.state.ending
    unfinished = (
        ending.reason in (Reason.ABANDONED, Reason.CHEAT, Reason.REMOVED) if ending else args.json
    )
    return 1 if unfinished else 0


def _check_writable(path: Path) -> None:
    """Better now than when the game is over."""
    folder = path.absolute().parent
    with suppress(OSError):
        if folder.is_dir() and os.access(folder, os.W_OK) and not path.is_dir():
            return
    raise UsageError(f"Cannot write a record to {path}. Name a file in a folder that exists.")
