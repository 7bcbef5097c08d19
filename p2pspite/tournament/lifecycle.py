"""A peer in a tournament: what it adds to each state, and the commands that are a tournament's."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import Identity
from p2pspite.lan.lifecycle import GuestSeat, Lifecycle
from p2pspite.lan.viewer import command_to_join, lending_id, typed_addresses
from p2pspite.protocol.wire.opening import read_name
from p2pspite.session import commands
from p2pspite.session.standings import TournamentState
from p2pspite.session.states import Standings, State
from p2pspite.tournament.entrant.entrant import Entrant, Hint
from p2pspite.tournament.entrant.machine import Part
from p2pspite.tournament.organiser.organiser import Organiser
from p2pspite.tournament.results import reports
from p2pspite.tournament.results.store import TournamentStore

_NO_ORGANISER = "Lost the link to the organiser. Games go on, but deals and rulings wait for it."
_CUT_OFF = (
    "Most players on other machines are out of reach, so none is ruled out. Check this machine's "
    "network. If they have gone, drop them or finish the tournament."
)


class TournamentLifecycle(Lifecycle):
    """That of an organiser, an entrant, a guest, or one who only follows the standings."""

    store: TournamentStore | None = None
    entrant: Entrant | None = None
    organiser: Organiser | None = None
    _me: Identity | None = None  # if it can lend seats
    _shown: tuple[object, TournamentState] | None = None

    async def take_part(self, store: TournamentStore, me: Identity, hint: Hint, part: Part) -> None:
        """`hint` gives where the organiser may be."""
        self.store, self.entrant = store, Entrant(self, store, me, hint, part)
        self._me = me if (part.plays or part.is_organisers) and not part.lender else None
        await self.online(me, self.entrant.run)

    def state(self, guest: str | None) -> State:
        state = super().state(guest)
        if not (self.store and self.entrant):
            return state
        tournament, trouble = self._tournament(self.store, self.entrant), state.trouble
        if guest is not None:
            tournament = replace(tournament, join_command="", is_organiser=False, is_entrant=False)
        if isinstance(state, Standings):
            trouble = self._trouble(trouble, tournament)
        elif state.holdup.awaited and (why := self._trouble(trouble, tournament)):
            trouble = (
                f"Waiting for {listed([state.seats[n].name for n in state.holdup.awaited])}. {why}"
            )
        return structs.replace(state, tournament=tournament, trouble=trouble)

    def do(self, command: commands.Command, guest: str | None) -> None:
        entrant, organiser = self.entrant, self.organiser
        match command:
            case commands.Leave() if entrant and not (self.store and self.store.log.is_over):
                entrant.leave()
            case commands.Leave():
                self.close()
            case commands.WatchTable(int(table)) if entrant:
                entrant.watch(table)
            case commands.WatchTable() if entrant:
                entrant.stop_watching()
            case commands.Deal() if organiser:
                organiser.start()
            case commands.RuleOn(table, winner) if organiser:
                organiser.rule(table, winner)
            case commands.Drop(name) if organiser:
                organiser.drop(name)
            case commands.Finish() if organiser:
                organiser.finish()
                self.report()
            case commands.Deal():
                commands.OrganiserCommand().refuse()
            case commands.HostCommand() | commands.Rename():
                raise SpiteError("A tournament's rules, pace, bots and names are fixed.")
            case _:
                super().do(command, guest)

    def seat_for(self, guest: str) -> GuestSeat:
        """A guest is an entrant like any other, with a key that is the same after a crash."""
        if not (self.store and self.entrant and self._me):
            raise SpiteError(
                "Only a player or the organiser of a tournament can lend a seat in it."
            )
        if not self.store.log.terms.lending:
            raise SpiteError("This tournament's organiser has refused lent seats.")
        options, lender = self.options, read_name(self.options.nickname)
        theirs = replace(
            options, nickname=guest, autoplay=None, record=None, port=0, announce=False
        )
        life = TournamentLifecycle(theirs, "Entering.", lender)
        me = _guest_identity(self._me, self.store, guest)
        taking_part = partial(
            life.take_part, self.store, me, self.entrant.hint, Part(lender=lender)
        )
        return GuestSeat(life, None, lambda: life.until_closed(taking_part()))

    def lent_seats(self, *, with_those_gone: bool = False) -> tuple[str, ...]:
        if not ((store := self.store) and (me := self._me)):
            return ()
        lent = (
            g for g in store.log.entrants if g.lender and (with_those_gone or not g.has_withdrawn)
        )
        return tuple(g.asked for g in lent if g.key == _guest_identity(me, store, g.asked).key)

    @property
    def _lending_id(self) -> str:
        log = self.store and self.store.log
        return lending_id(log.id, self._me.key) if log and self._me and not log.is_over else ""

    def _trouble(self, with_the_network: str, tournament: TournamentState) -> str:
        """Why the tournament itself is held up, if it is."""
        organiser, contacts = self.organiser, self.entrant and self.entrant.contacts
        if tournament.is_over or not contacts:
            return ""
        if organiser and (organiser.is_ending or (tournament.round and organiser.is_cut_off)):
            return "Ending the tournament." if organiser.is_ending else _CUT_OFF
        if contacts.has_organiser:
            return contacts.denial
        return with_the_network or (_NO_ORGANISER if tournament.round else "Calling the organiser.")

    def _tournament(self, store: TournamentStore, entrant: Entrant) -> TournamentState:
        """It is asked for at every move, and changes only with the store."""
        log, organiser = store.log, self.organiser
        awaited = entrant.contacts.awaited if entrant.contacts else ()
        hosts = tuple(organiser.transport.hosts) if organiser else ()
        stamp = len(log.entries), store.results, store.passed_over, len(store.paths), awaited
        if not self._shown or self._shown[0] != (stamp, log.offence, hosts):
            state = reports.tournament_state(store, entrant.number, awaited)
            if organiser:
                addresses = typed_addresses(hosts, organiser.port)
                command = command_to_join("tournament join", addresses, self.options.code)
                state = replace(state, join_command=command, is_organiser=True)
            self._shown = (stamp, log.offence, hosts), state
        return self._shown[1]


def _guest_identity(lender: Identity, store: TournamentStore, name: str) -> Identity:
    return Identity(digest("tournament guest", lender.seed, store.log.id, name.encode()))
