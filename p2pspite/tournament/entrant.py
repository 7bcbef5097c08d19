"""One peer's course through a tournament: entering, each round's table, and the standings."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import Stirring, first_of
from p2pspite.common.text import listed
from p2pspite.lan.finding import SEARCH_TIME
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.network import Network
from p2pspite.lan.watching import Watching
from p2pspite.net.addresses import Address
from p2pspite.protocol.opening import read_name
from p2pspite.session.news import Milestone, Notice
from p2pspite.tournament import reports
from p2pspite.tournament.books import Books
from p2pspite.tournament.contacts import Contacts
from p2pspite.tournament.entries import Fixture, Request
from p2pspite.tournament.resting import Resting
from p2pspite.tournament.round_table import RoundTableVisit, forget_games
from p2pspite.tournament.tournament_messages import Complaint

WAIT_FOR_THE_ORGANISER = 600.0  # with nobody at the screen
WAIT_FOR_RECORDS = 60.0  # that the organiser has named, and nobody hands over
WAIT_FOR_THE_DOUBTED = 10.0  # to find the players of a table that has only a ruling
LAST_WORDS = 3.0  # for a withdrawal, a proof, or a record that the organiser has passed over

_LOOK_EVERY = 0.2


class Entrant:
    """With `plays` off it only follows the standings."""

    def __init__(
        self, life: Lifecycle, books: Books, hint: Callable[[], Sequence[Address]], *, plays: bool
    ) -> None:
        self.plays = plays
        self.is_bot = self.is_organisers = False
        self.stops_when_current = False
        self.contacts: Contacts | None = None
        self.key = b""
        self.lender = ""
        self.hint = hint
        self._life, self._books = life, books
        self._bulletin = books.bulletin
        self._visit: RoundTableVisit | None = None
        self._done_with: dict[Fixture, set[bytes]] = {}  # with whom each was left waiting for
        self._wants_to_watch: Fixture | None = None
        self._is_leaving = False
        self._rounds_told = self._rulings_told = 0
        self._stirring = Stirring()
        books.listeners += [self._stirring.stir, life.report]

    @property
    def number(self) -> int | None:
        return self._bulletin.number_of(self.key)

    @property
    def is_in(self) -> bool:
        return self.number in self._bulletin.active

    @property
    def is_overruled(self) -> bool:
        """Whether the game that it is in has had a ruling."""
        return self._visit is not None and self._visit.fixture in self._bulletin.rulings

    async def run(self, network: Network) -> None:
        life, self.key = self._life, network.mesh.identity.key
        self.contacts = contacts = Contacts(network, self._books, life.options.code, self.hint)
        network.announces = life.options.announce
        life.enter(Resting(), may_announce=life.options.announce)
        await network.listen(0 if self.is_organisers else life.options.port)
        if not self.is_organisers:
            life.report(Milestone({"event": "listening", "port": network.mesh.port}))
        await first_of(
            contacts.run(), self._keep_in_touch(contacts), self._go_round(network, contacts)
        )

    def watch(self, table: int) -> None:
        fixture = Fixture(len(self._bulletin.rounds), table)
        if self._visit:
            raise SpiteError("You can watch once your own game is over.")
        if not self._bulletin.seating(fixture) or fixture in self._books.results:
            raise SpiteError("No game is being played at such a table.")
        self._wants_to_watch = fixture
        self._stirring.stir()

    def stop_watching(self) -> None:
        self._wants_to_watch = None

    def leave(self) -> None:
        """The game that is being watched, or else the tournament."""
        if self._wants_to_watch:
            self.stop_watching()
        else:
            self.plays, self._is_leaving = False, not self.is_organisers
            if self._visit:
                self._visit.is_called_off = True
                self._life.activity.leave()
        self._stirring.stir()

    async def _keep_in_touch(self, contacts: Contacts) -> None:
        bulletin, life = self._bulletin, self._life
        while True:
            life.company.bots = {each.key for each in bulletin.entrants if each.is_bot}
            if contacts.has_the_log and not bulletin.is_over:
                self._ask_for_a_place(contacts)
                waits_for = self._visit.waits_for if self._visit else self._left_waiting_for()
                against = [n for n, each in enumerate(bulletin.entrants) if each.key in waits_for]
                round_ = self._visit.fixture.round if self._visit else len(bulletin.rounds)
                is_out = self._own_table() in self._done_with and not waits_for
                contacts.tell_organiser(Complaint(round_, tuple(against), is_out))
            fresh, self._rulings_told = bulletin.ruled[self._rulings_told :], len(bulletin.ruled)
            life.report(*(Notice(reports.ruling_in_words(self._books, each)) for each in fresh))
            await asyncio.sleep(_LOOK_EVERY)

    def _ask_for_a_place(self, contacts: Contacts) -> None:
        is_playing_it_out = self._visit is not None and self.is_in
        wants_out = self.is_in and not self.plays and (self._is_leaving or self.is_organisers)
        if (self.plays and not self.is_in) or (wants_out and not is_playing_it_out):
            serial = 0 if self.number is None else self._bulletin.entrants[self.number].serial
            asked = read_name(self._life.options.nickname), self.is_bot, self.plays, serial
            me = contacts.exchange.mesh.identity
            contacts.tell_organiser(Request.by(me, self._bulletin.id, *asked, self.lender))

    def _own_table(self) -> Fixture | None:
        """This round's, while it has no result."""
        bulletin = self._bulletin
        for fixture in bulletin.fixtures():
            if fixture.round == len(bulletin.rounds) and fixture not in self._books.results:
                expected = bulletin.expected_at(fixture)
                if self.number in expected and len(expected) > 1 and not bulletin.is_over:
                    return fixture
        return None

    def _left_waiting_for(self) -> set[bytes]:
        """A game that has ended with no result needs a ruling."""
        return self._done_with.get(fixture, set()) if (fixture := self._own_table()) else set()

    async def _go_round(self, network: Network, contacts: Contacts) -> None:
        life, bulletin = self._life, self._bulletin
        await self._within(LAST_WORDS, lambda: self._is_current(contacts))
        while not self._is_at_an_end(contacts):
            self._tell_rounds()
            fixture = self._own_table()
            if fixture and self.plays and fixture not in self._done_with:
                self._wants_to_watch = None
                contacts.learn_addresses()
                self._visit = RoundTableVisit(life, network, self._books, fixture)
                if await self._visit.run():
                    self._done_with[fixture] = self._visit.waits_for
                self._visit = None
            elif self._wants_to_watch:
                contacts.learn_addresses()
                await self._look_on(network, self._wants_to_watch)
            else:
                await self._stirring.wait(_LOOK_EVERY)
                continue
            life.enter(Resting())
            life.report()
        await self._end(contacts)
        if bulletin.is_over:
            forget_games(network.mesh.identity, bulletin.id, len(bulletin.rounds))
        if not (life.options.unattended or self._is_leaving):
            while not self._is_leaving:
                await self._stirring.wait()

    def _is_current(self, contacts: Contacts) -> bool:
        return contacts.has_the_log and not contacts.exchange.has_more_to_fetch

    def _is_at_an_end(self, contacts: Contacts) -> bool:
        if contacts.denial and self.plays and not self.is_in:
            self.plays = False
            if self._life.options.unattended and not self.is_organisers:
                raise SpiteError(contacts.denial)
        alone_for = clock.now() - contacts.last_linked
        patience = SEARCH_TIME if self.stops_when_current else WAIT_FOR_THE_ORGANISER
        if self._life.options.unattended and not self._bulletin.is_over and alone_for > patience:
            raise SpiteError("The organiser has gone. Once it is back, run this command again.")
        is_enough = self.stops_when_current and self._is_current(contacts)
        return self._bulletin.is_over or self._is_leaving or is_enough

    def _tell_rounds(self) -> None:
        while self._rounds_told < len(self._bulletin.rounds):
            self._rounds_told += 1
            self._life.report(*reports.round_news(self._bulletin, self._rounds_told, self.number))

    async def _look_on(self, network: Network, fixture: Fixture) -> None:
        life, bulletin = self._life, self._bulletin

        async def until_called_away() -> None:
            while self._wants_to_watch == fixture and fixture not in self._books.results:
                await self._stirring.wait(_LOOK_EVERY)
            pause = 0 if self._wants_to_watch != fixture else 4 * bulletin.terms.pace
            await self._within(min(pause, LAST_WORDS), lambda: len(bulletin.rounds) > fixture.round)

        watching = life.enter(Watching(network, life.options, life.report, is_waiting=False))
        watching.is_for_one_game = False
        life.report()
        players = [bulletin.entrants[number].key for number in bulletin.seating(fixture)]
        try:
            await first_of(watching.run(players), until_called_away())
        except SpiteError as error:
            life.report(Notice(str(error)))
        if self._wants_to_watch == fixture:
            self._wants_to_watch = None

    async def _end(self, contacts: Contacts) -> None:
        books, bulletin = self._books, self._bulletin
        if not bulletin.is_over and self._is_leaving:
            await self._within(LAST_WORDS, lambda: not self.is_in and contacts.has_handed_in_all)
            return
        self._tell_rounds()
        if bulletin.offence:
            await asyncio.sleep(LAST_WORDS)
            if self._life.options.unattended:
                raise SpiteError(reports.warning(books))
            return
        if bulletin.finish:
            await self._within(WAIT_FOR_RECORDS, lambda: books.is_complete)
            if books.knows_better and self.number is not None:  # others may be searching for it
                await asyncio.sleep(WAIT_FOR_THE_DOUBTED + LAST_WORDS)
            elif contacts.doubted() and self.number is not None:
                await self._within(WAIT_FOR_THE_DOUBTED, lambda: not contacts.unreached())
                await asyncio.sleep(LAST_WORDS)
            await self._within(WAIT_FOR_RECORDS, lambda: not contacts.exchange.has_more_to_fetch)
            await self._within(LAST_WORDS, lambda: contacts.has_handed_in_all)
            if (unreached := contacts.unreached()) and not self.is_organisers:
                names = listed([bulletin.entrants[number].name for number in sorted(unreached)])
                words = f"{names} could not be asked for a record that would override a ruling."
                self._life.report(Notice(words))
        self._life.report(*reports.final_news(books))

    async def _within(self, seconds: float, is_so: Callable[[], object]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not is_so():
                    await asyncio.sleep(_LOOK_EVERY / 4)
