"""A tournament as a front end sees it: a LAN session that goes from table to table."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import HostCommand
from p2pspite.lan.guests import check_newcomer
from p2pspite.lan.lan_session import LanSession
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.options import TableOptions
from p2pspite.lan.screen_state import command_to_join, lending_id
from p2pspite.net.discovery import FoundTable
from p2pspite.protocol.opening import read_name
from p2pspite.session.base import ORGANISER_ONLY, Session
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
    course = partial(TournamentSession.take_part, target=target, plays=plays)
    return TournamentSession(options, "Looking for the tournament.", course)


class TournamentSession(LanSession):
    def __init__(self, options: TableOptions, doing: str, course: _Course) -> None:
        bots = [options.registry.admit(spec) for spec in options.bots]
        options.check_autoplay()
        self.books: Books | None = None
        self._entrant: Entrant | None = None
        self._organiser: Organiser | None = None
        self._me: Identity | None = None  # unless it only follows the standings
        self._guests: dict[str, TournamentSession] = {}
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
                self._me = owner

                async def play() -> None:
                    await life.online(owner, entrant.run)
                    await organiser.until_all_have_the_end()

                bots = bot_courses(owner, books, organiser, life.options, life.options.bots)
                await first_of(organiser.run(), play(), *bots)
            finally:
                await organiser.close()
                if organiser.has_handed_out_the_end or books.bulletin.offence:
                    forget_setup(books.bulletin)

    async def take_part(
        self, life: Lifecycle, target: str | FoundTable | None, plays: bool
    ) -> None:
        command = "join" if plays else "standings"
        found = await life.find(partial(find_tournament, target, life.options.code, command))
        books = await Books.open(found.charter)
        with ExitStack() as held:
            me = _own_identity(books.bulletin, life.options.nickname, held) if plays else Identity()
            entrant = Entrant(life, books, lambda: found.addresses, plays=plays)
            entrant.stops_when_current = life.options.unattended and not plays
            self.books, self._entrant, self._me = books, entrant, me if plays else None
            await life.online(me, entrant.run)

    def lend(self, name: str | None, *, is_back: bool = False) -> Session:
        """A guest is an entrant like any other, with a key that is the same after a crash."""
        if name is None:
            return super().lend(None)
        books, own, options = self.books, self._entrant, self._life.options
        if not (books and own and self._me) or own.lender:
            raise SpiteError(
                "Only a player or the organiser of a tournament can lend a seat in it."
            )
        if not books.bulletin.terms.lending:
            raise SpiteError("This tournament's organiser has refused lent seats.")
        name = read_name(name)
        identity = Identity(
            digest("tournament guest", self._me.seed, books.bulletin.id, name.encode())
        )
        has_entered = not is_back and books.bulletin.number_of(identity.key) is not None
        check_newcomer(name, tuple(self._guests), [name] * has_entered)

        async def course(guest: TournamentSession, life: Lifecycle) -> None:
            entrant = Entrant(life, books, own.hint, plays=True)
            entrant.lender = read_name(options.nickname)
            guest.books, guest._entrant = books, entrant
            try:
                await life.online(identity, entrant.run)
            finally:
                del self._guests[name]
                self._life.report()

        theirs = replace(options, nickname=name, autoplay=None, record=None, port=0, bots=())
        self._guests[name] = TournamentSession(replace(theirs, announce=False), "Entering.", course)
        self._life.report()
        return self._guests[name]

    def dismiss(self, name: str) -> None:
        if guest := self._guests.get(name):
            if guest._entrant:
                guest._entrant.stop_watching()
            guest.leave()

    def _derive_for(self, guest: str | None) -> TableState:
        state = super()._derive_for(guest)
        if not (self.books and self._entrant):
            return state
        bulletin, own = self.books.bulletin, self._me if guest is None else None
        state = replace(
            state,
            guests=tuple(self._guests),
            lending_id=lending_id(bulletin.id, own.key) if own and not bulletin.is_over else "",
            lender=self._entrant.lender or state.lender,
            allows_lending=bulletin.terms.lending,
            join_command="" if self._entrant.lender else state.join_command,
        )
        seats = tuple(replace(seat, points=0) if seat.points else seat for seat in state.seats)
        tournament = self._tournament(self.books, self._entrant)
        if guest is not None:
            tournament = replace(tournament, join_command="", is_organiser=False, is_entrant=False)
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
