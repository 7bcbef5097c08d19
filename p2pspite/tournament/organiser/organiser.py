"""The organiser: it takes entries, pairs the rounds, and signs deals and rulings."""

import asyncio
import math
from contextlib import suppress

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import decode, encode
from p2pspite.common.tasks import Wakeup, first_of
from p2pspite.common.text import MAX_NAME, listed
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import Identity
from p2pspite.lan.network import LOOK_EVERY
from p2pspite.lan.options import TableOptions
from p2pspite.net.addresses import Address, is_loopback
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused, Role
from p2pspite.net.listener import Door, Listener, PortTaken
from p2pspite.net.table_code import plain_code
from p2pspite.net.table_info import Listed, TableInfo
from p2pspite.session.standings import MIN_ENTRANTS, TOO_FEW_ENTRANTS
from p2pspite.tournament.links.exchange import Exchange
from p2pspite.tournament.links.messages import (
    Denied,
    Endorsement,
    Other,
    Passed,
    Seated,
    Whereabouts,
)
from p2pspite.tournament.links.relay import FollowedGames
from p2pspite.tournament.log.entries import (
    ENDED_EARLY,
    MAX_CLAIMS,
    MAX_ENTRANTS,
    MAX_EVER_ENTERED,
    Dropped,
    Finished,
    Fixture,
    LogEntry,
    Request,
    Ruling,
    SignedEntry,
)
from p2pspite.tournament.organiser.referee import Referee, Survey
from p2pspite.tournament.results.outcomes import endorsers, is_endorsed
from p2pspite.tournament.results.rounds import has_another_round, next_round
from p2pspite.tournament.results.store import TournamentStore

MAX_FOLLOWERS = 40  # links from those who have not entered
MAX_RETURNS = 16  # how often one key can enter
PAUSE_IN_PACES, LONGEST_PAUSE = 10, 15.0  # between rounds
WAIT_FOR_THE_ABSENT, WAIT_FOR_THE_SLOW = 20.0, 180.0  # to hand out the last results

WAIT_FOR_ENDORSEMENTS = 30.0
WAIT_TO_RELINK = 4.0  # for entrants, when a person ends it just after a restart
_GATHER = 0.05  # changes that come so close together get one look
_FIRST_PORT, _PORTS = 20_000, 12_000


class Unsignable(SpiteError):
    """The organiser was asked to sign an entry that would not be valid."""


def organiser_identity(owner: Identity, nonce: bytes) -> Identity:
    return Identity(digest("tournament organiser", owner.seed, nonce))


class Organiser:
    """The one peer that writes a tournament's log. It decides no game."""

    def __init__(self, owner: Identity, store: TournamentStore, options: TableOptions) -> None:
        self._identity = identity = organiser_identity(owner, store.log.charter.nonce)
        self._store, self._log = store, store.log
        self._options = options
        self.transport = options.transport(options.interface)
        self._exchange = Exchange(
            identity, self.transport, options.code, store, self._hear, self._note
        )
        self._mesh = self._exchange.mesh
        doors = {Role.ENTRANT: Door(self._admit, self._mesh.accept)}
        self._listener = Listener(identity, describe=self._listing, doors=doors, code=options.code)
        self._referee = Referee(store)
        self._wakeup, self._heard = Wakeup(), Wakeup()
        self._games = FollowedGames(store, self._mesh, self._wakeup.wake)
        self._seated: dict[int, Seated] = {}
        self._endorsements: dict[int, bytes] = {}
        self._told: dict[bytes, Whereabouts] = {}
        self._have_the_end: set[bytes] = set()
        self._over_since = math.inf
        self._starts_now = self.is_ending = False

    @property
    def port(self) -> int:
        return self._mesh.port

    @property
    def has_handed_out_the_end(self) -> bool:
        """Or has given up on those who are away."""
        has_waited = clock.now() - self._over_since > WAIT_FOR_THE_ABSENT - 1
        is_done = has_waited or self._keys_in <= self._have_the_end
        return is_done and self._over_since < math.inf and not self._store.fault

    @property
    def _keys_in(self) -> set[bytes]:
        return {each.key for each in self._log.entrants if each.is_in}

    @property
    def is_cut_off(self) -> bool:
        """Whether it may be this machine that is away: most players on others are out of reach.

        One who has said goodbye is known to have gone, and on loopback there is no network to lose.
        """
        mesh, hosts = self._mesh, self.transport.hosts
        if is_loopback(self._options.interface or ""):
            return False
        log, keys = self._log, self._keys_in - mesh.said_goodbye
        seen_at = {key: host for key in keys for host, _ in mesh.book.get(key, [])[:1]}
        far = keys - {key for key, host in seen_at.items() if host in hosts or is_loopback(host)}
        # This round's players are the measure, or latecomers could come and go to stop the referee.
        far = far & {log.entrants[n].key for n in log.placed_in(len(log.rounds))} or far
        reached = len(far & mesh.linked)
        return (reached if self.transport.problem else 2 * reached) < len(far)

    def addresses(self) -> list[Address]:
        return [(host, self.port) for host in self.transport.hosts]

    async def listen(self) -> None:
        """The port follows from the tournament, so after a crash it is found where it was."""
        usual = _FIRST_PORT + int.from_bytes(self._log.id) % _PORTS
        try:
            self._mesh.port = await self.transport.listen(
                self._listener, self._options.port or usual
            )
        except PortTaken:
            if self._options.port:
                raise
            self._mesh.port = await self.transport.listen(self._listener, 0)

    async def run(self) -> None:
        with self._store.telling(self._wakeup.wake):
            jobs = self._exchange.run(), self._games.run(), self._follow_addresses()
            await first_of(self._keep_order(), *jobs)

    async def close(self) -> None:
        await self._listener.close()
        await asyncio.gather(self._exchange.close(), self.transport.close())

    async def until_all_have_the_end(self) -> None:
        keys = self._keys_in
        for seconds, is_owed in (
            (WAIT_FOR_THE_ABSENT, keys.__contains__),
            (WAIT_FOR_THE_SLOW, self._mesh.linked.__contains__),
        ):
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while any(map(is_owed, {*keys, *self._mesh.linked} - self._have_the_end)):
                        await self._heard.wait()

    # From the person who organises

    def start(self) -> None:
        if self._log.rounds:
            raise SpiteError("The tournament has started. Each round follows the last by itself.")
        if len(here := self._here()) < MIN_ENTRANTS:
            away = [self._log.entrants[n].name for n in self._log.active if n not in here]
            back = f" Try again with {listed(away)} back, or with more." if away else ""
            raise SpiteError(TOO_FEW_ENTRANTS + back)
        self._starts_now = True
        self._wakeup.wake()

    def rule(self, table: int, winner: str | None) -> None:
        fixture = Fixture(len(self._log.rounds), table)
        if not (seating := self._log.seating(fixture)):
            raise SpiteError("This round has no such table.")
        if self._store.has_signed_result(fixture):
            raise SpiteError("That table has a signed result, which no ruling can change.")
        if (number := None if winner is None else self._named(winner)) not in (None, *seating):
            raise SpiteError("That player is not at that table.")
        self._sign(Ruling(fixture, number, "the organiser's choice"))

    def finish(self) -> None:
        """End it with the results so far. Nobody wins a game that is still being played."""
        if self._log.is_over:
            raise SpiteError("The tournament is over.")
        self.is_ending = True
        self._wakeup.wake()

    def drop(self, name: str) -> None:
        self._sign(Dropped(self._named(name), True))

    def _named(self, name: str) -> int:
        for number, entrant in enumerate(self._log.entrants):
            if entrant.name.casefold() == name.casefold():
                return number
        raise SpiteError("Give a player's name, as the standings have it.")

    # From the network

    def _listing(self) -> TableInfo:
        terms, taken = self._log.terms, len(self._log.active)
        seats, locked = max(taken, self._log.charter.players), plain_code(self._options.code)
        return TableInfo(
            terms.table, seats, taken, terms.rules.name, bool(locked), kind=Listed.TOURNAMENT
        )

    def _admit(self, key: bytes) -> Admission:
        if self._log.number_of(key) is not None:
            return Admission.MEMBER
        if len(self._mesh.linked) - len(self._here()) >= MAX_FOLLOWERS:
            raise Refused("Too many are following this tournament. Try again later.")
        return Admission.NEWCOMER

    def _note(self, key: bytes) -> None:
        number = self._log.number_of(key)
        if key not in self._exchange.theirs:
            self._told.pop(key, None)
        if key not in self._mesh.linked and number is not None:
            self._seated.pop(number, None)
        if self._log.finish and self._exchange.is_up_to_date(key):
            self._have_the_end.add(key)
        if key not in self._mesh.linked and number is None:
            self._mesh.forget(key)
            self._have_the_end.discard(key)
        self._heard.wake()
        self._wakeup.wake()

    async def _hear(self, key: bytes, message: Other) -> None:
        number = self._log.number_of(key)
        match message:
            case Passed():
                await self._games.hear(key, message)
            case Seated() if number is not None:
                self._seated[number] = message
                self._wakeup.wake()
            case Endorsement(signature) if number is not None:
                self._endorsements[number] = signature
                self._wakeup.wake()
            case Request() if message.key == key and _is_short(message):
                if message.enters and (why := self._why_not(number)):
                    self._mesh.send(key, Denied(why))
                else:
                    with suppress(Unsignable):  # it is out of date, and its sender will see so
                        self._sign(message)

    def _why_not(self, number: int | None) -> str:
        log = self._log
        line = None if number is None else log.entrants[number]
        if line and line.is_in:
            return ""
        if line and (line.is_barred or line.serial >= 2 * MAX_RETURNS):
            return "The organiser has ruled you out of this tournament."
        is_full = len(log.active) == MAX_ENTRANTS
        if is_full or (line is None and len(log.entrants) == MAX_EVER_ENTERED):
            return f"The tournament is full: it takes {MAX_ENTRANTS} players."
        return ""

    # Its own course

    def _here(self) -> list[int]:
        entrants = self._log.entrants
        return [number for number in self._log.active if entrants[number].key in self._mesh.linked]

    async def _follow_addresses(self) -> None:
        """The system does not say when this machine's addresses change."""
        transport, seen = self.transport, None
        while True:
            await asyncio.sleep(LOOK_EVERY)
            await transport.follow_addresses()
            self._advertise()
            if seen != (seen := (tuple(transport.hosts), transport.problem)):
                self._wakeup.wake()

    def _advertise(self) -> None:
        if self._options.announce:
            self.transport.advertise(self.port, self._identity.key, self._listing())

    async def _keep_order(self) -> None:
        while True:
            self._advertise()
            if not self._log.is_over:
                await self._take_next_step()
            if self._log.is_over:
                self._over_since = min(self._over_since, clock.now())
            self._tell_whereabouts()
            await asyncio.sleep(_GATHER)
            await self._wakeup.wait_until(math.inf if self._log.is_over else self._referee.deadline)

    def _tell_whereabouts(self) -> None:
        book = self._mesh.book
        addresses = tuple(book.get(each.key, []) for each in self._log.entrants)
        news = Whereabouts(addresses, tuple(sorted(self._referee.awaited)))
        for key in self._exchange.theirs:
            if self._told.get(key) != news:
                self._told[key] = news
                self._mesh.send(key, news)

    async def _take_next_step(self) -> None:
        store, log, referee, here = self._store, self._log, self._referee, self._here()
        is_cut_off = self.is_cut_off
        survey = Survey(clock.now(), here, is_cut_off, self._seated, self._games.sightings)
        for decision in referee.look(survey):
            with suppress(Unsignable):  # the log is full, and only a person can end it
                self._sign(decision)
        if self.is_ending:
            for table in store.open_tables:
                with suppress(Unsignable):
                    self._sign(Ruling(table, None, ENDED_EARLY))
            self._finish_once_endorsed()
        elif not log.rounds:
            if self._starts_now or len(here) >= log.charter.players:
                await self._pair_without(set(log.active) - set(here))
        elif store.open_tables or is_cut_off:
            return
        elif log.is_cut_short or not has_another_round(store):
            self._finish_once_endorsed()
        else:
            pause = min(PAUSE_IN_PACES * log.terms.pace, LONGEST_PAUSE)
            if referee.has_lasted(("pause", len(log.rounds)), pause):
                await self._pair_without(referee.away)

    def _finish_once_endorsed(self) -> None:
        store, signatures = self._store, self._endorsements
        is_agreed = is_endorsed(self._log, store.results, signatures)
        asked = endorsers(self._log)
        are_too_few = 2 * len(asked.intersection(self._here())) <= len(asked)
        wait = WAIT_TO_RELINK if self.is_ending and are_too_few else WAIT_FOR_ENDORSEMENTS
        is_late = self._referee.has_lasted("endorsements", wait)
        if is_late or (is_agreed and not self._exchange.has_more_to_fetch):
            self._sign(Finished(tuple(store.paths)[:MAX_CLAIMS], tuple(sorted(signatures.items()))))

    async def _pair_without(self, away: set[int]) -> None:
        """With too few left for a round, it waits: for them, for newcomers, or for a person."""
        log = self._log
        is_play_off = log.is_play_off(len(log.rounds) + 1)
        if len(log.active) - len(away) < 2 and not is_play_off:
            return
        with suppress(Unsignable):
            for number in sorted(away):
                self._sign(Dropped(number, False))
            if not has_another_round(self._store):
                return
            length, results = len(log.entries), self._store.results
            paired = await asyncio.to_thread(next_round(self._store))
            if (length, results) == (len(log.entries), self._store.results):
                self._tell_whereabouts()
                self._sign(paired)

    def _sign(self, entry: LogEntry) -> None:
        """Only what every peer, and this one after a crash, can read back and will accept."""
        signed = SignedEntry.by(self._identity, self._log.hashes[-1], entry)
        try:
            self._log.check(decode(decode(encode(signed), SignedEntry).body, LogEntry))
        except Malformed as fault:
            raise Unsignable(f"That would be {fault}.") from None
        self._store.post(signed)


def _is_short(request: Request) -> bool:
    return max(len(request.name), len(request.lender)) <= MAX_NAME
