"""Where a person starts: unfinished games, the tables on the LAN, and every other way to play."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from p2pspite.common.errors import SpiteError
from p2pspite.common.levels import EASIEST
from p2pspite.common.text import MAX_NAME, clean
from p2pspite.lan.between.evening import unfinished_evenings
from p2pspite.lan.connect import join_table, resume_table, return_to, watch_table
from p2pspite.lan.find.table_list import read_join_command, table_listing
from p2pspite.lan.find.unfinished import resumable_games
from p2pspite.lan.lobby.joiner import NeedsCode
from p2pspite.lan.options import TableOptions
from p2pspite.net.addresses import Address
from p2pspite.net.discovery import Browser, FoundTable
from p2pspite.net.listener import IS_A_TOURNAMENT
from p2pspite.net.table_info import Listed
from p2pspite.present import setups
from p2pspite.present.asking import Asking
from p2pspite.present.history import Recent, open_statistics
from p2pspite.present.parts import (
    MAX_NOTICE,
    Action,
    Form,
    Item,
    Line,
    Row,
    button,
    calling,
    field,
    numbered,
)
from p2pspite.present.presenter import FormPresenter, FrontEnd, Then
from p2pspite.present.tips import is_newcomer, pace_against_bots
from p2pspite.review.next_level import suggestion
from p2pspite.session.base import Session
from p2pspite.session.shared import session_for
from p2pspite.session.tutorial import TutorialSession
from p2pspite.storage.home import StorageError
from p2pspite.storage.invitations import last_guest_list
from p2pspite.storage.saved_game import saved_game, saved_games
from p2pspite.storage.settings import load_settings, remember, remember_nickname, write_template
from p2pspite.tournament.resumable import resumable_tournaments
from p2pspite.tournament.session import join_tournament, resume_tournament

_MOST_UNFINISHED = 3  # of each kind; `resume --list` has the rest
_NAME = "What should other players call you?"
_ADDRESS = "Type HOST:PORT, or the whole join command that the host's screen shows."
_Connect = Callable[[str | FoundTable | None, TableOptions], Session]
_FOLLOW: _Connect = partial(join_tournament, plays=False)
_AT_A_TOURNAMENT: dict[_Connect, _Connect] = {join_table: join_tournament, watch_table: _FOLLOW}
_WAYS: dict[Listed, dict[str, _Connect]] = {
    Listed.OPEN: {"Join": join_table, "Watch": watch_table},
    Listed.PLAYING: {"Wait for a seat": join_table, "Watch": watch_table},
    Listed.TOURNAMENT: {"Enter": join_tournament, "Watch": _FOLLOW},
}


class Home(FormPresenter):
    """The first screen. It looks for tables for as long as the person is at none."""

    has_banner = True

    def __init__(self, front: FrontEnd, options: TableOptions) -> None:
        """`options` has what the command line chose."""
        super().__init__(front)
        self._options = options
        self._bots = setups.AgainstBots(options, self._sit)
        kinds = setups.OneScreen, setups.ToHost, setups.ToOrganise
        self._setups = self._bots, *(kind(options, self._sit) for kind in kinds)
        self._problem = " ".join(front.registry.warnings)
        self._unfinished: list[Action] = []
        self._browser: Browser | None = None
        self._looking: asyncio.Task[None] | None = None
        self._numbers: dict[tuple[str, Address], int] = {}  # kept for as long as a table is listed
        with suppress(StorageError):
            write_template()
        self._take_up_settings()
        self._come_home()

    def stop(self) -> None:
        if self._looking:
            self._looking.cancel()

    def go_back_to_guests(self) -> None:
        """To a table or a tournament at which they have lately been left waiting, if one is."""
        options = self._options
        ways: dict[str, Callable[[], Session]] = {}
        for cup in resumable_tournaments():
            ways[cup.lending_id] = partial(resume_tournament, cup, options)
        for game in resumable_games():
            ways[game.setup.evening if game.setup else ""] = partial(
                resume_table, options, games=[game]
            )
        ways |= {each.id: partial(return_to, each, options) for each in unfinished_evenings()}
        if awaited := last_guest_list(ways):
            with self.front.acting():
                self._sit(ways[awaited]())

    def form(self) -> Form:
        front, settings = self.front, self._settings
        renaming, name = calling(self._keep, "nickname"), settings.nickname
        naming = field("n", "Your name", renaming, "Keep", about=_NAME, value=name, most=MAX_NAME)
        learn = button("t", "Learn the game in three minutes", self._tutorial, is_main=self._is_new)
        first: list[Item] = [
            naming,
            learn,
            button("b", f"Play {EASIEST}, the easiest bot", self._bots.start, EASIEST),
        ]
        yours: list[Item] = [
            button("w", "Recent games", lambda: front.open(Recent(front))),
            button("s", "Statistics and ratings", open_statistics, front),
            *([] if self._is_new else [learn, naming]),
            setups.settings_form(settings, calling(self._keep)),
        ]
        items: list[Item] = [
            Line(front.fit_to_show(self._problem), "warning"),
            Form("Unfinished", self._unfinished),
            Form("New here?", first if self._is_new else []),
            Form("Tables on this network", list(self._tables())),
            *(setup.form(settings) for setup in self._setups),
            Form("You", yours),
        ]
        return Form("Spite & Malice", items)

    def _tables(self) -> Iterator[Item]:
        browser = self._browser
        tables = {(t.fingerprint, t.address): t for t in (browser.tables() if browser else ())}
        self._numbers = numbered(tables, self._numbers)
        for which, number in sorted(self._numbers.items(), key=lambda each: each[1]):
            table, name = tables[which], f"{number}-{which[0]}"
            ways = zip((str(number), "v"), _WAYS[table.info.kind].items(), strict=True)
            yield Row(
                table_listing(table),
                [
                    button(key, verb, self._arrive, way, table, word=f"{verb} {name}")
                    for key, (verb, way) in ways
                ],
            )
        if not self._options.announce:
            yield Line("Looking for tables is turned off. Join one by its address.", "faint")
        elif not tables:
            yield Line((browser and browser.problem) or "None is found yet: looking.", "faint")
        fields = [
            field(key, f"{verb} by address", calling(self._by_address, way), verb, about=_ADDRESS)
            for key, (verb, way) in zip("ja", _WAYS[Listed.OPEN].items(), strict=True)
        ]
        yield Form("By its address", fields, is_minor=True)

    def _keep(self, name: str, value: Any) -> None:
        if name == "nickname":
            remember_nickname(value)
            self.front.tell(f"You are {value}.")
        else:
            remember(**{name: value})
        self._take_up_settings()

    def _take_up_settings(self) -> None:
        front, before = self.front, self._options
        self._settings = settings = load_settings()
        front.settings = replace(settings, plain=front.settings.plain)  # as it was started
        self._options = replace(before, nickname=settings.nickname, pace=settings.pace)
        for setup in self._setups:
            pace = settings.pace if setup.options.pace == before.pace else setup.options.pace
            setup.options = replace(setup.options, nickname=settings.nickname, pace=pace)

    def _come_home(self) -> None:
        if self._options.announce:
            self._looking = self.front.start(self._look())
        self._unfinished, self._bots.suggested, self._is_new = [], suggestion(), is_newcomer()
        try:
            self._take_up_settings()
            self._unfinished += self._games_to_resume()
        except SpiteError as error:
            self._note_problem(error)

    async def _look(self) -> None:
        async with Browser(self._options.interface, tuple(Listed)) as browser:
            self._browser, browser.on_change = browser, self.front.changed
            await asyncio.Future()

    def _games_to_resume(self) -> Iterator[Action]:
        def resuming(key: str, nth: int, label: str, start: Callable[[], Session]) -> Action:
            key += str(nth + 1) if nth else ""
            return button(key, label, lambda: self._sit(start()), word=key + label, is_main=True)

        for n, cup in enumerate(resumable_tournaments()[:_MOST_UNFINISHED]):
            yield resuming("g", n, str(cup), partial(resume_tournament, cup, self._options))
        for n, game in enumerate(resumable_games()[:_MOST_UNFINISHED]):
            start = partial(resume_table, self._options, games=[game])
            yield resuming("r", n, f"Resume: {game}", start)
        for n, evening in enumerate(unfinished_evenings(self._note_problem)[:_MOST_UNFINISHED]):
            start = partial(return_to, evening, self._options)
            yield resuming("l", n, f"Go back to {evening}", start)
        for n, saved in enumerate(saved_games(self._note_problem)[:_MOST_UNFINISHED]):
            label = f"Continue your game {saved}"
            yield resuming("c", n, label, partial(self._continue, saved.id))

    def _continue(self, id_: str) -> Session:
        if not (saved := saved_game(id_)):
            raise SpiteError("That game has been finished elsewhere.")
        return session_for(saved, self.front.registry, pace_against_bots(saved.pace))

    def _note_problem(self, error: SpiteError) -> None:
        self._problem = clean(str(error), MAX_NOTICE)

    def _sit(self, session: Session, then: Then = lambda _: None) -> None:
        def come_back(error: SpiteError | None) -> None:
            if self in self.front.stack:
                self._problem = clean(str(error or ""), MAX_NOTICE)
                self._come_home()
                then(error)

        self.stop()
        self.front.sit(session, come_back)

    def _arrive(self, connect: _Connect, target: str | FoundTable, code: str | None = None) -> None:
        def try_again(error: SpiteError | None) -> None:
            if IS_A_TOURNAMENT in str(error) and connect in _AT_A_TOURNAMENT:
                self._problem = ""
                self._arrive(_AT_A_TOURNAMENT[connect], target, code)
            elif isinstance(error, NeedsCode):
                self._problem, retry = "", partial(self._arrive, connect, target)
                note = str(error) if code else "This table has a code. Ask its host."
                self.front.open(Asking(self.front, "Table code", note, retry))

        self._sit(connect(target, replace(self._options, code=code, waits=True)), try_again)

    def _by_address(self, connect: _Connect, typed: str) -> None:
        address, code, is_tournament = read_join_command(typed)
        self._arrive(_AT_A_TOURNAMENT[connect] if is_tournament else connect, address, code)

    def _tutorial(self) -> None:
        lesson = TutorialSession(self._options.nickname, self._options.pace)
        self._sit(lesson, lambda _: self._bots.start(EASIEST) if lesson.wants_a_game else None)
