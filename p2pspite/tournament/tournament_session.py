"""A tournament as a front end sees it: a LAN session that goes from table to table."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import HostCommand
from p2pspite.lan.lan_session import LanSession
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.options import TableOptions
from p2pspite.lan.screen_state import command_to_join
from p2pspite.net.discovery import FoundTable
from p2pspite.protocol.opening import read_name
from p2pspite.session.base import ORGANISER_ONLY
from p2pspite.session.news import Milestone, Notice
from p2pspite.session.table_state import Stage, TableState, TournamentState
from p2pspite.storage.identities import claim_identity
from p2pspite.tournament import reports
from p2pspite.tournament.books import Books
from p2pspite.tournament.bulletin import Bulletin
from p2pspite.tournament.entrant import Entrant
from p2pspite.tournament.organiser import Organiser
from p2pspite.tournament.organising import TournamentPlan, bot_courses, found_or_resume
from p2pspite.tournament.searching import find_tournament
from p2pspite.tournament.tournament_folder import OrganiserSetup, forget_setup, write_setup

_Course = Callable[["TournamentSession", Lifecycle], Awaitable[None]]

_OVERRULED = "The organiser has ruled on this game. It counts only if it ends this round."
_NO_ORGANISER = "Lost the link to the organiser. Games go on, and the next round waits for it."


def host_tournament(plan: TournamentPlan, options: TableOptions) -> "TournamentSession":
    course = partial(TournamentSession.organise, plan=plan)
    return TournamentSession(options, "Opening the tournament.", course)


def join_tournament(
    target: str | FoundTable | None, options: TableOptions, *, plays: bool = True
) -> "TournamentSession":
    """One who does not play follows the standings. With nobody at a screen, that is one look."""
    course = partial(TournamentSession.attend, target=target, plays=plays)
    return TournamentSession(options, "Looking for the tournament.", course)


class TournamentSession(LanSession):
    def __init__(self, options: TableOptions, doing: str, course: _Course) -> None:
        bots = [options.registry.admit(spec) for spec in options.bots]
        options.check_autoplay()
        self.books: Books | None = None
        self._entrant: Entrant | None = None
        self._organiser: Organiser | None = None
        self._shown: tuple[object, TournamentState] | None = None
        super().__init__(
            replace(options, in_tournament=True, bots=bots), doing, partial(course, self)
        )

    async def organise(self, life: Lifecycle, plan: TournamentPlan) -> None:
        with ExitStack() as held:
            owner, charter = found_or_resume(plan, held)
            books = await Books.open(charter)
            names = tuple(life.options.bots)
            stored = [life.options.registry.get(name).stored() for name in dict.fromkeys(names)]
            setup = OrganiserSetup(life.options.code, names, plan.plays, stored)
            write_setup(books.bulletin, setup)
            organiser = Organiser(owner, books, life.options)
            try:
                await organiser.listen()
                life.report(Milestone({"event": "listening", "port": organiser.port}))
                if len(books.bulletin.log) > 1:
                    life.report(Notice("Your tournament goes on. For a new one, add --new."))
                entrant = Entrant(life, books, organiser.addresses, plays=plan.plays)
                entrant.is_organisers = True
                self.books, self._entrant, self._organiser = books, entrant, organiser

                async def take_part() -> None:
                    await life.online(owner, entrant.run)
                    await organiser.until_all_have_the_end()

                bots = bot_courses(owner, books, organiser, life.options, life.options.bots)
                await first_of(organiser.run(), take_part(), *bots)
            finally:
                await organiser.close()
                if organiser.has_handed_out_the_end or books.bulletin.offence:
                    forget_setup(books.bulletin)

    async def attend(self, life: Lifecycle, target: str | FoundTable | None, plays: bool) -> None:
        command = "join" if plays else "standings"
        found = await life.find(partial(find_tournament, target, life.options.code, command))
        books = await Books.open(found.charter)
        with ExitStack() as held:
            me = _own_identity(books.bulletin, life.options.nickname, held) if plays else Identity()
            entrant = Entrant(life, books, lambda: found.addresses, plays=plays)
            entrant.stops_when_current = life.options.unattended and not plays
            self.books, self._entrant = books, entrant
            await life.online(me, entrant.run)

    def _derive(self) -> TableState:
        state = super()._derive()
        if not (self.books and self._entrant):
            return state
        seats = tuple(replace(seat, points=0) if seat.points else seat for seat in state.seats)
        tournament = self._tournament(self.books, self._entrant)
        state = replace(state, tournament=tournament, seats=seats, score=(), champion="")
        if state.is_in_game and self._entrant.is_overruled:
            return replace(state, delay=_OVERRULED)
        if state.stage is not Stage.STANDINGS:
            return state
        contacts = self._entrant.contacts
        is_cut_off = contacts and not (contacts.has_organiser or tournament.is_over)
        lost = _NO_ORGANISER if tournament.round else "Calling the organiser."
        delay = (state.delay or lost) if is_cut_off else contacts.denial if contacts else ""
        return replace(state, rules=self.books.bulletin.terms.rules, delay=delay)

    def _tournament(self, books: Books, entrant: Entrant) -> TournamentState:
        """It is asked for at every move, and changes only with the books."""
        bulletin, organiser, command = books.bulletin, self._organiser, ""
        if organiser:
            hosts, code = tuple(organiser.transport.hosts), self._life.options.code
            command = command_to_join("tournament join", hosts, organiser.port, code)
        stamp = (
            len(bulletin.log),
            len(books.paths),
            books.placings,
            bulletin.offence,
            entrant.key,
            command,
        )
        if not self._shown or self._shown[0] != stamp:
            state = reports.tournament_state(books, entrant.number)
            self._shown = stamp, replace(state, join_command=command, is_organiser=bool(organiser))
        return self._shown[1]

    def leave(self) -> None:
        if self._entrant and not (self.books and self.books.bulletin.is_over):
            self._entrant.leave()
        else:
            self.close()

    def watch(self, table: int) -> None:
        if not self._entrant:
            raise SpiteError("The tournament has not been found yet.")
        self._entrant.watch(table)

    def deal(self) -> None:
        self._as_organiser().start()

    def rule(self, table: int, winner: str | None) -> None:
        self._as_organiser().rule(table, winner)

    def drop(self, name: str) -> None:
        self._as_organiser().drop(name)

    def rename(self, nickname: str) -> None:
        raise SpiteError("In a tournament you keep the name that you entered with.")

    def _as_host(self, command: HostCommand) -> None:
        raise SpiteError("A tournament's rules, pace and bots are fixed when it is opened.")

    def _as_organiser(self) -> Organiser:
        if not self._organiser:
            raise SpiteError(ORGANISER_ONLY)
        return self._organiser


def _own_identity(bulletin: Bulletin, nickname: str, held: ExitStack) -> Identity:
    """Where players share an account, each comes back as the one who has their name."""
    for entrant in bulletin.entrants:
        if entrant.name.partition("#")[0] == read_name(nickname):
            with suppress(SpiteError):
                return held.enter_context(claim_identity(entrant.key))
    return held.enter_context(claim_identity())
