"""`p2pspite tutorial`: learn by playing."""

import argparse

from p2pspite.bots.registry import load_bots
from p2pspite.cli.flags import add_plain
from p2pspite.cli.play import start
from p2pspite.common.levels import bot_for
from p2pspite.console.start import console_settings, require_terminal, run_session
from p2pspite.rules import load_rules
from p2pspite.session.local import new_game
from p2pspite.session.tutorial import TutorialSession


def configure(parser: argparse.ArgumentParser) -> None:
    add_plain(parser)


def run(args: argparse.Namespace) -> int:
    require_terminal(args.plain)
    settings, registry = console_settings(args.plain), load_bots()
    session = TutorialSession(settings.nickname, settings.pace)
    run_session(session, plain=args.plain, registry=registry)
    if session.wants_a_game:
        game = new_game(load_rules(), settings.nickname, [bot_for("easy")], seed=None)
        start(game, registry, args.plain)
    return 0
