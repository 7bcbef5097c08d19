"""`p2pspite play`: a game against bots, or on one shared screen."""

import argparse
from dataclasses import replace

from p2pspite.bots.registry import Registry
from p2pspite.cli import flags
from p2pspite.cli.flags import add_plain, add_plugins, add_rules, registry_from, seconds, whole
from p2pspite.console.start import require_terminal, run_session
from p2pspite.present.tips import pace_against_bots, usual_level
from p2pspite.protocol.wire.timing import MAX_PACE
from p2pspite.session.local import new_game
from p2pspite.session.shared import session_for
from p2pspite.storage.saved_game import SavedGame, saved_game
from p2pspite.storage.settings import load_settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Unless a flag asks for a new game, your last unfinished one goes on."
    parser.add_argument(
        "--bot",
        action="append",
        default=[],
        metavar="BOT",
        help="an opponent: a level such as easy, or any bot's name or spec (may repeat)",
    )
    about = "a person at this screen; name each of those who share it (may repeat)"
    parser.add_argument("--player", action="append", default=[], metavar="NAME", help=about)
    add_rules(parser)
    flags.add_lineup(parser)
    parser.add_argument("--seed", type=whole(0, 2**63 - 1), metavar="N", help="repeat a deal")
    parser.add_argument("--new", action="store_true", help="deal afresh instead of resuming")
    parser.add_argument(
        "--pace", type=seconds(0, MAX_PACE), metavar="SECONDS", help="the time between bots' moves"
    )
    add_plain(parser)
    add_plugins(parser)


def run(args: argparse.Namespace) -> int:
    settings, registry = load_settings(), registry_from(args)
    is_new = args.new or args.bot or args.rules or args.seed is not None
    is_new = is_new or args.player or args.partners or args.pair or args.stack
    if is_new or not (game := saved_game()):
        rules, (first, *others) = flags.rules_from(args), args.player or [settings.nickname]
        missing = next((n for n in rules.table_sizes if n > len(others)), 0) - 1 - len(others)
        bots = [registry.admit(spec) for spec in args.bot or [usual_level(settings)] * missing]
        game = new_game(rules, first, bots, args.seed, others, flags.lineup_from(args))
    start(game, registry, args.plain, args.pace)
    return 0


def start(game: SavedGame, registry: Registry, plain: bool, pace: float | None = None) -> None:
    require_terminal(plain)
    if pace is not None:
        game = replace(game, pace=pace)
    session = session_for(game, registry, pace_against_bots(game.pace))
    run_session(session, plain=plain, registry=registry)
