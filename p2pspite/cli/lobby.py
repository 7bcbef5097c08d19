"""`p2pspite` alone: the tables on the LAN, and every other way to start."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from typing import Any

from p2pspite.cli import play, replay, tutorial
from p2pspite.cli.flags import add_plain, add_plugins, registry_from
from p2pspite.cli.join import join_asking_for_code
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean, listed
from p2pspite.console.drawing.banner import draw_banner
from p2pspite.console.screens.menu import Item, Menu, choose, numbered
from p2pspite.console.start import ask, console_settings, require_terminal, run_session
from p2pspite.console.table_list import table_listing
from p2pspite.lan.connect import host_table, resume_table
from p2pspite.lan.guest_lobby import NeedsCode
from p2pspite.lan.options import TableOptions
from p2pspite.lan.unfinished import UnfinishedGame, resumable_games
from p2pspite.net.addresses import parse_address
from p2pspite.net.discovery import Browser, FoundTable
from p2pspite.rules import load_rules
from p2pspite.rules.describe import summary
from p2pspite.rules.schema import PRESETS
from p2pspite.session.base import Session
from p2pspite.session.local import new_game
from p2pspite.storage.home import StorageError
from p2pspite.storage.saved_game import saved_game
from p2pspite.storage.settings import LEVELS, remember, remember_nickname, write_template
from p2pspite.system import event_loop

_MAX_PROBLEM = 400
_MAX_UNFINISHED = 3  # `resume --list` has the rest


class _Next(Enum):
    STAY = "stay"
    EXIT = "exit"


_Action = Callable[[], _Next]


def configure(parser: argparse.ArgumentParser) -> None:
    add_plain(parser)
    parser.add_argument("--interface", metavar="ADDR", help="look for tables and host there only")
    add_plugins(parser)


def run(args: argparse.Namespace) -> int:
    require_terminal(args.plain)
    lobby = _Lobby(args)
    while lobby.visit() is _Next.STAY:
        pass
    return 0


class _Lobby:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._settings = console_settings(args.plain)
        self._registry = registry_from(args)
        self._problem = " ".join(self._registry.warnings)
        with suppress(StorageError):
            write_template()

    def visit(self) -> _Next:
        """Show the lobby once, and do what is chosen. If that fails, the next visit says why."""
        chosen = event_loop.run(self._choose())
        self._problem = ""
        try:
            if isinstance(chosen, FoundTable):
                return self._join(chosen)
            return chosen() if chosen else _Next.EXIT
        except SpiteError as error:
            self._problem = clean(str(error), _MAX_PROBLEM)
            return _Next.STAY

    async def _choose(self) -> _Action | FoundTable | None:
        unfinished, ways = self._unfinished(), self._ways_to_start()
        async with Browser(self._args.interface) as browser:

            def items() -> list[Item[Any]]:
                tables = [(f"Join {table_listing(table)}", table) for table in browser.tables()]
                return [*unfinished, *numbered(tables, "Tables on this network"), *ways]

            def note() -> str:
                looking = "" if browser.tables() else "No open table on this network yet: looking."
                return self._problem or browser.problem or looking

            menu = Menu("p2pspite", items, note, banner=draw_banner)
            browser.on_change = lambda: menu.on_change()
            return await choose(menu, self._settings)

    def _unfinished(self) -> list[Item[_Action]]:
        items: list[Item[_Action]] = []
        group = "Unfinished"
        try:
            for number, lan_game in enumerate(resumable_games()[:_MAX_UNFINISHED]):
                resume = partial(self._resume, lan_game)
                items.append(Item(f"Resume: {lan_game}", resume, "" if number else "r", group))
            if game := saved_game():
                label = f"Continue your game against {listed(list(game.record.names[1:]))}"
                items.append(Item(label, self._continue, "c", group))
        except SpiteError as error:
            self._problem = clean(str(error), _MAX_PROBLEM)
        return items

    def _ways_to_start(self) -> list[Item[_Action]]:
        return [
            Item("Play against bots", self._play_bots, "p"),
            Item("Host a table", self._host, "h"),
            Item("Join a table by its address", self._join_by_address, "j"),
            Item("Tutorial: new to the game? Learn it in three minutes", self._tutorial, "t"),
            Item("Watch a recent game", self._watch, "w"),
            Item(f"Name: {self._settings.nickname}", self._rename, "n"),
            Item("Quit", lambda: _Next.EXIT, "q"),
        ]

    def _options(self, code: str | None = None) -> TableOptions:
        settings, interface = self._settings, self._args.interface
        return TableOptions(
            settings.nickname, self._registry, code=code, pace=settings.pace, interface=interface
        )

    def _sit(self, session: Session) -> _Next:
        run_session(session, plain=self._args.plain, registry=self._registry)
        return _Next.EXIT

    def _host(self) -> _Next:
        return self._sit(host_table(self._options()))

    def _resume(self, game: UnfinishedGame) -> _Next:
        return self._sit(resume_table(self._options(), games=[game]))

    def _join(self, target: str | FoundTable, code: str | None = None) -> _Next:
        try:
            return join_asking_for_code(target, self._options(code), self._args.plain, self._sit)
        except NeedsCode:
            return _Next.STAY

    def _join_by_address(self) -> _Next:
        note = "Type HOST:PORT, or the whole join command that the host's screen shows."
        if not (answer := ask("Join by address", note, self._args.plain)):
            return _Next.STAY
        address, _, code = answer.rpartition("join ")[2].partition("--code")
        if not parse_address(address := address.strip(" '\"")):
            raise SpiteError(f"`{address}` is not an address. One looks like 192.168.1.20:40123.")
        return self._join(address, code.strip(" ='\"") or None)

    def _continue(self) -> _Next:
        if game := saved_game():
            play.start(game, self._registry, self._args.plain)
        return _Next.EXIT

    def _play_bots(self) -> _Next:
        rules, opponents = load_rules(), 1
        levels = {bot: level for level, bot in LEVELS.items()}

        def items() -> list[Item[str]]:
            bots = [name for name in self._registry.entries if name not in levels]
            labels = [(f"{level.title()} ({bot})", bot) for bot, level in levels.items()]
            return [
                *numbered(labels + [(bot, bot) for bot in bots], "Choose your opponent"),
                Item(f"Opponents: {opponents}", " opponents", "o", "Or change the table"),
                Item(
                    f"Rules: {rules.name} ({summary(rules)})", " rules", "r", "Or change the table"
                ),
            ]

        menu = Menu("Play against bots", items, start=LEVELS[self._settings.level])
        while (chosen := event_loop.run(choose(menu, self._settings))) in (" opponents", " rules"):
            menu.start = chosen
            if chosen == " rules":
                rules = load_rules(PRESETS[(PRESETS.index(rules.name) + 1) % len(PRESETS)])
                opponents = min(opponents, rules.most_seats - 1)
            else:
                opponents = opponents % (rules.most_seats - 1) + 1
        if not chosen:
            return _Next.STAY
        if chosen in levels:
            with suppress(StorageError):
                remember(level=levels[chosen])
        game = new_game(rules, self._settings.nickname, [chosen] * opponents, seed=None)
        play.start(game, self._registry, self._args.plain)
        return _Next.EXIT

    def _tutorial(self) -> _Next:
        tutorial.run(self._args)
        return _Next.STAY

    def _watch(self) -> _Next:
        replay.browse(self._args.plain)
        return _Next.STAY

    def _rename(self) -> _Next:
        if name := ask("Your name", "What should other players call you?", self._args.plain):
            remember_nickname(name)
            self._settings = console_settings(self._args.plain)
        return _Next.STAY
