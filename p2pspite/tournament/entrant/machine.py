"""What an entrant does next, and what it tells the organiser. It has no I/O and no clock.

starting --> catching up --> resting <--> playing, watching
                                |--> withdrawing ----------------------------------------> ended
                                +--> collecting --> listening --> comparing --> handing in --^
"""

import math
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.commands import RuleOut
from p2pspite.protocol.wire.opening import Opening
from p2pspite.session.news import News, Notice
from p2pspite.tournament.links.messages import Endorsement, Seated
from p2pspite.tournament.log.entries import Fixture, Request
from p2pspite.tournament.results import reports
from p2pspite.tournament.results.outcomes import endorse
from p2pspite.tournament.results.store import TournamentStore

WAIT_FOR_THE_ORGANISER = 600.0  # with nobody at the screen
WAIT_FOR_RECORDS = 60.0  # that the organiser has named, and nobody hands over
WAIT_FOR_THE_DOUBTED = 10.0  # to find the players of a table that has only a ruling
TIME_TO_FINISH = 10.0  # for a game whose record has come in from another player
LAST_WORDS = 3.0  # for a withdrawal, a proof, or a record that the organiser has passed over
STANDSTILL = 60.0  # a game with no move for so long is no reason to wait for the organiser
RESULT_SHOWN_FOR = 4  # paces


class Status(Enum):
    """What an entrant is waiting for."""

    STARTING = auto()
    CATCHING_UP = auto()  # the organiser's log, and the records
    RESTING = auto()  # a deal, or the end
    PLAYING = auto()  # a result or a ruling at its own table
    FINISHING = auto()  # its own game, whose record it already has
    WATCHING = auto()  # a result at another table
    SEEING_THE_RESULT = auto()
    WITHDRAWING = auto()  # the organiser's word that it is out
    COLLECTING = auto()  # the records that the end names
    SHOWING_THE_PROOF = auto()  # time for the others to fetch it
    LISTENING = auto()  # for records that an end with too few signatures passes over
    COMPARING = auto()  # those records
    HANDING_IN = auto()  # the organiser's word that it has all that counts
    ENDED = auto()  # the person, who is reading the standings


class Part(NamedTuple):
    """What a peer is to a tournament. With `plays` off it only follows the standings."""

    plays: bool = True
    is_organisers: bool = False  # the organiser's own player, or one of its bots
    is_bot: bool = False
    lender: str = ""


class Setup(NamedTuple):
    """What is fixed for as long as an entrant's program runs."""

    name: str
    is_unattended: bool = False
    time_to_read: float = 0.0  # the terms, before a newcomer sits down
    time_to_look: float = 0.0  # for a script that only wants the standings
    begun: Mapping[int, bytes] = {}  # by round, its openings from a log of version 1


class Links(NamedTuple):
    """What an entrant's links show at one moment."""

    peers: Collection[bytes] = ()  # who have said what they hold
    has_the_log: bool = False  # as far as the organiser has said
    is_fetching: bool = False
    has_handed_in_all: bool = True
    denial: str = ""


class Play(NamedTuple):
    fixture: Fixture
    deal: Opening


class Watch(NamedTuple):
    players: list[bytes]


class HandIn(NamedTuple):
    """Give the store this player's records of a game."""

    game: bytes
    is_closed: bool = True  # it will not go on, so its journal becomes a record first


class GiveUp(SpiteError):
    """The entrant's program stops, for this reason."""


class Do(Enum):
    """The decisions that need no detail."""

    NEW_SEED = auto()
    FORGET_TICKET = auto()
    FORGET_GAMES = auto()
    OVERRULE = auto()  # whoever stops the game now is not to blame
    STOP = auto()  # the game or the watching, or with neither the whole tournament


Told = Request | Seated | Endorsement
Decision = Told | News | Play | Watch | HandIn | RuleOut | GiveUp | Do


class EntrantMachine:
    """Decides an entrant's course from the store, its links and the time.

    Call `step` after any change, and at `deadline`. Call `stand_up` once a `Play` or a `Watch`
    is over. A message for the organiser is given for as long as it holds.
    """

    def __init__(self, store: TournamentStore, me: Identity, part: Part, setup: Setup) -> None:
        self.status, self.deadline, self.plays = Status.STARTING, math.inf, part.plays
        self._store, self._log, self._me = store, store.log, me
        self._part, self._setup = part, setup
        self._takes_one_look = setup.is_unattended and part == Part(plays=False)
        self._game: Play | None = None
        self._ruled_out = frozenset[int]()  # of that game's peers
        self._watched: Fixture | None = None
        self._wants_to_watch: Fixture | None = None
        self._is_leaving = False
        self._handed_in: dict[bytes, bool] = {}  # for each game, whether it is closed
        self._asked_about: set[Fixture] = set()  # rulings, on which it has compared records
        self._reached: set[bytes] = set()  # since the tournament's end
        self._rounds_told = self._rulings_told = 0
        self._now, self._sits_from, self._endorses_from, self._moved_at = 0.0, 0.0, 0.0, -math.inf
        self._until = self._lost_at = math.inf  # the status's time limit; the organiser's going

    @property
    def number(self) -> int | None:
        return self._log.number_of(self._me.key)

    def watch(self, table: int) -> None:
        fixture = Fixture(len(self._log.rounds), table)
        if self._game:
            raise SpiteError("You can watch once your own game is over.")
        if fixture not in self._store.open_tables:
            raise SpiteError("No game is being played at such a table.")
        self._wants_to_watch = fixture

    def stop_watching(self) -> None:
        self._wants_to_watch = None

    def leave(self) -> bool:
        """Drop out of the tournament. Gives whether that is from a seat."""
        self.plays, self._is_leaving = False, not self._part.is_organisers
        self.stop_watching()
        return self._game is not None

    def note_move(self, now: float) -> None:
        self._moved_at = now

    def stand_up(self) -> None:
        if self._wants_to_watch == self._watched:
            self.stop_watching()
        self._game, self._watched, self._moved_at = None, None, -math.inf
        self._enter(Status.RESTING)

    def step(self, now: float, links: Links, nonce: bytes = b"") -> list[Decision]:
        """`nonce` is that of the stored seed. `Play`, `Watch`, `HandIn` and `STOP` come last."""
        self._now, before, log = now, self.status, self._log
        is_linked = log.charter.organiser in links.peers
        self._lost_at = math.inf if is_linked else min(self._lost_at, now)
        if now >= (gives_up_at := self._gives_up_at()):
            return [GiveUp("The organiser has gone. Once it is back, run this command again.")]
        self._reached.update(links.peers if log.finish else ())
        decisions = [*self._tell_rulings(), *self._speak(links, nonce)]
        decisions += self._advance(links, nonce)
        times = self._until, self._sits_from, self._endorses_from, gives_up_at
        has_more = self.status is not before or any(isinstance(d, HandIn) for d in decisions)
        self.deadline = now if has_more else min((t for t in times if t > now), default=math.inf)
        return decisions

    def missed_game(self) -> HandIn | None:
        """A record that a crash kept back may be all that shows a ruling or a result to be wrong.

        Checking is slow, so a table with a signed result is put off while a game may be due.
        """
        log, is_busy = self._log, self.status is Status.STARTING or self._own_table()
        for table, deal in ((t, deal) for t, deals in log.deals.items() for deal in deals):
            was_closed = self._handed_in.get(deal.game_id)
            is_put_off = is_busy and self._store.has_signed_result(table)
            if was_closed or is_put_off or self.number not in log.players_in(deal):
                continue
            if (is_closed := self._is_closed(table, deal)) != was_closed:
                self._handed_in[deal.game_id] = is_closed
                return HandIn(deal.game_id, is_closed)
        return None

    def _enter(self, status: Status, seconds: float = math.inf) -> None:
        self.status, self._until = status, self._now + seconds

    def _gives_up_at(self) -> float:
        if not self._setup.is_unattended or self._log.is_over:
            return math.inf
        patience = self._setup.time_to_look if self._takes_one_look else WAIT_FOR_THE_ORGANISER
        return max(self._lost_at + patience, self._moved_at + STANDSTILL)

    # What it says

    def _tell_rulings(self) -> Iterator[Decision]:
        for ruling in self._log.ruled[self._rulings_told :]:
            self._rulings_told += 1
            self._endorses_from = self._now + WAIT_FOR_THE_DOUBTED  # a record may override it
            yield Notice(reports.ruling_in_words(self._store, ruling))

    def _tell_rounds(self) -> Iterator[Decision]:
        while self._rounds_told < len(self._log.rounds):
            self._rounds_told += 1
            yield from reports.round_news(self._log, self._rounds_told, self.number)

    def _speak(self, links: Links, nonce: bytes) -> Iterator[Decision]:
        log, part, number = self._log, self._part, self.number
        if self.status is Status.STARTING or not links.has_the_log or log.is_over:
            return
        if self.plays != (number in log.active):
            may_withdraw = (self._is_leaving or part.is_organisers) and not self._game
            if self.plays or may_withdraw:
                serial = 0 if number is None else log.entrants[number].serial
                asked = self._setup.name, part.is_bot, self.plays, serial, part.lender
                yield Request.by(self._me, log.id, *asked)
        # It asks during a game too, in case that must be dealt afresh among fewer.
        table = self._own_table()
        is_free = not self._game or self._game.fixture == table
        if table and is_free and self._now >= self._sits_from:
            begun = b"" if table in log.deals else self._setup.begun.get(table.round, b"")
            yield Seated(table.round, nonce, begun)
        is_sure = self._has_asked_about_every_ruling(links) and self._now >= self._endorses_from
        is_asked = number in log.placed_in(1) and not self._store.open_tables
        if is_asked and is_sure and not links.is_fetching:
            yield Endorsement(endorse(self._me, log, self._store.results))

    def _has_asked_about_every_ruling(self, links: Links) -> bool:
        """Whether it has compared records with a player of each table that has only a ruling."""
        log, results = self._log, self._store.results
        ruled = {table for table in results if results[table].is_ruling}
        for table in ruled - self._asked_about:
            players = (log.entrants[number] for number in log.seating(table))
            keys = {each.key for each in players if not each.has_withdrawn}
            if not keys or keys & {self._me.key, *links.peers}:
                self._asked_about.add(table)
        return ruled <= self._asked_about

    # What it does

    def _advance(self, links: Links, nonce: bytes) -> Iterator[Decision]:
        store, log, is_late = self._store, self._log, self._now >= self._until
        is_current = links.has_the_log and not links.is_fetching
        match self.status:
            case Status.STARTING:
                if self.number is None and not self._part.is_organisers:
                    self._sits_from = self._now + self._setup.time_to_read
                self._enter(Status.CATCHING_UP, LAST_WORDS)
            case Status.CATCHING_UP if is_late or is_current:
                self._enter(Status.RESTING)
            case Status.RESTING:
                yield from self._rest(links.denial, nonce, is_current)
            case Status.PLAYING if self._game:
                yield from self._follow_own_table(*self._game)
            case Status.WATCHING | Status.SEEING_THE_RESULT if self._watched:
                yield from self._follow_watched_table(self._watched, is_late)
            case Status.FINISHING if is_late:
                yield Do.STOP
            case Status.WITHDRAWING:
                if is_late or (self.number not in log.active and links.has_handed_in_all):
                    yield from self._end()
            case Status.COLLECTING if is_late or store.is_complete or not log.finish:
                if log.offence and not store.is_final:
                    self._enter(Status.SHOWING_THE_PROOF, LAST_WORDS)
                elif log.finish and not store.is_final and self.number is not None:
                    self._enter(Status.LISTENING, WAIT_FOR_THE_DOUBTED + LAST_WORDS)
                else:
                    self._enter(Status.HANDING_IN, LAST_WORDS)
            case Status.SHOWING_THE_PROOF if is_late and self._setup.is_unattended:
                yield GiveUp(reports.warning(store))
            case Status.SHOWING_THE_PROOF if is_late:
                yield from self._end()
            case Status.LISTENING if is_late:
                self._enter(Status.COMPARING, WAIT_FOR_RECORDS)
            case Status.COMPARING if is_late or not links.is_fetching:
                doubted = (log.entrants[n] for n in sorted(store.doubted - {self.number}))
                names = [each.name for each in doubted if each.key not in self._reached]
                if names and not self._part.is_organisers:
                    words = "could not be asked for a record that would override a ruling."
                    yield Notice(f"{listed(names)} {words}")
                self._enter(Status.HANDING_IN, LAST_WORDS)
            case Status.HANDING_IN if is_late or links.has_handed_in_all or not log.finish:
                is_on_screen = store.is_complete and not self._setup.is_unattended
                if not is_on_screen and (warning := reports.warning(store)):
                    yield Notice(warning)
                yield reports.final_news(store)
                yield from self._end()
            case Status.ENDED if self._setup.is_unattended or self._is_leaving:
                yield Do.STOP

    def _rest(self, denial: str, nonce: bytes, is_current: bool) -> Iterator[Decision]:
        log = self._log
        if missed := self.missed_game():
            yield missed
            return
        if denial and self.plays and self.number not in log.active:
            self.plays = False
            yield Do.FORGET_TICKET
            if self._setup.is_unattended and not self._part.is_organisers:
                yield GiveUp(denial)
        if self._is_leaving and not log.is_over:
            self._enter(Status.WITHDRAWING, LAST_WORDS)
            return
        yield from self._tell_rounds()
        if log.is_over or (self._takes_one_look and is_current):
            self._enter(Status.COLLECTING, WAIT_FOR_RECORDS)
        elif game := self._game_to_play():
            self._handed_in[game.deal.game_id] = True  # as soon as it has been played
            self._game, self._ruled_out, self._wants_to_watch = game, frozenset(), None
            self._enter(Status.PLAYING)
            yield game
        elif self._wants_to_watch:
            self._watched = self._wants_to_watch
            self._enter(Status.WATCHING)
            yield Watch([log.entrants[number].key for number in log.seating(self._watched)])
        elif nonce in log.nonces:
            yield Do.NEW_SEED

    def _follow_own_table(self, table: Fixture, deal: Opening) -> Iterator[Decision]:
        ousted = self._log.ousted.get(table, {})
        out = frozenset(p for p, n in enumerate(self._log.players_in(deal)) if n in ousted)
        if self._is_closed(table, deal):
            yield Do.OVERRULE
            has_record = self._store.has_signed_result(table)
            self._enter(Status.FINISHING, TIME_TO_FINISH if has_record else 0.0)
        elif out != self._ruled_out:
            self._ruled_out = out
            yield RuleOut(out)

    def _follow_watched_table(self, table: Fixture, is_late: bool) -> Iterator[Decision]:
        log = self._log
        if self._wants_to_watch != table or self._game_to_play():
            yield Do.STOP
        elif self.status is Status.SEEING_THE_RESULT:
            if is_late or len(log.rounds) > table.round:
                yield Do.STOP
        elif table in self._store.results:
            self._enter(
                Status.SEEING_THE_RESULT, min(RESULT_SHOWN_FOR * log.terms.pace, LAST_WORDS)
            )

    def _end(self) -> Iterator[Decision]:
        if self._log.is_over or self._is_leaving:
            yield from (Do.FORGET_GAMES, Do.FORGET_TICKET)
        self._enter(Status.ENDED)

    def _own_table(self) -> Fixture | None:
        """This round's, while it has no result and this player is wanted there."""
        log = self._log
        for fixture in self._store.open_tables if self.plays and not log.is_over else ():
            expected = log.expected_at(fixture)
            if fixture.round == len(log.rounds) and self.number in expected and len(expected) > 1:
                return fixture
        return None

    def _game_to_play(self) -> Play | None:
        if (table := self._own_table()) and (deal := self._log.deal_at(table)):
            return None if self._handed_in.get(deal.game_id) else Play(table, deal)
        return None

    def _is_closed(self, table: Fixture, deal: Opening) -> bool:
        """Whether that game will not go on, for this player."""
        log = self._log
        has_moved_on = log.finish or len(log.rounds) > table.round or log.deal_at(table) is not deal
        is_ousted = self.number in log.ousted.get(table, ())
        return bool(table in self._store.results or has_moved_on or is_ousted)
