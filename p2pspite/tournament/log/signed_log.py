"""A tournament's signed log, and what follows from it. It has no I/O."""

from collections import Counter
from dataclasses import dataclass, field, replace

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import decode
from p2pspite.common.text import MAX_NAME, MAX_TABLE_NAME, clean
from p2pspite.crypto.identity import is_sound_key
from p2pspite.protocol.wire.opening import MAX_TOURNAMENT_ROUNDS, Member, Opening, Terms, read_name
from p2pspite.tournament.log import entries
from p2pspite.tournament.log.entries import (
    ENDED_EARLY,
    Charter,
    Dealt,
    Dropped,
    Finished,
    FinishedAsVersion1,
    Fixture,
    LogEntry,
    Ousted,
    Paired,
    Request,
    Ruling,
    SignedEntry,
)

MAX_LOG = 8192  # entries; past either limit, only the end can be signed
MAX_LOG_BYTES = 4 << 20
MAX_REASON = 80


@dataclass
class Registration:
    """What the log says of one entrant."""

    key: bytes
    name: str  # no two are alike
    is_bot: bool
    lender: str = ""
    asked: str = ""  # the name that it asked for
    serial: int = 0
    is_in: bool = False
    was_dropped: bool = False
    is_barred: bool = False

    @property
    def has_withdrawn(self) -> bool:
        return not (self.is_in or self.was_dropped)

    def as_member(self, nonce: bytes) -> Member:
        return Member(self.key, read_name(self.name), nonce, lender=self.lender)


@dataclass
class PairedRound:
    tables: tuple[tuple[int, ...], ...]
    bye: int | None
    excused: set[int] = field(default_factory=set)  # those who went out during it


class TournamentLog:
    """The entries that the organiser has signed, each checked against those before it."""

    def __init__(self, first: SignedEntry) -> None:
        """Raises Malformed unless that is a charter."""
        self.charter: Charter = decode(first.body, Charter)
        if first.parent != entries.NO_PARENT or not first.is_by(self.charter.organiser):
            raise Malformed("a charter that its organiser has not signed")
        self.id = first.hash
        self.terms = Terms.from_wire(self.charter.terms)
        if self.terms.rules.partners or any(self.terms.lineup):
            raise Malformed("partners or stacks of the players' own, which no tournament has")
        if self.charter.table_size > self.terms.rules.most_seats:
            raise Malformed("tables that are too large for the rules")
        self.entries, self.hashes = [first], [self.id]
        self.entrants: list[Registration] = []
        self.rounds: list[PairedRound] = []
        self.rulings: dict[Fixture, Ruling] = {}
        self.deals: dict[Fixture, list[Opening]] = {}
        self.nonces: set[bytes] = set()  # of every deal
        self.ousted: dict[Fixture, dict[int, str]] = {}  # with why
        self.ruled: list[Ruling | Dropped | Ousted] = []
        self.finish: Finished | FinishedAsVersion1 | None = None
        self.offence = ""  # what the organiser has signed that no honest one does
        self.evidence: SignedEntry | None = None
        self._size = 0

    @property
    def title(self) -> str:
        return self.terms.table

    @property
    def is_over(self) -> bool:
        return bool(self.finish or self.offence)

    @property
    def is_cut_short(self) -> bool:
        """Whether the organiser has stopped a game of this round, so as to end the tournament."""
        early = (
            each for each in self.ruled if isinstance(each, Ruling) and each.why == ENDED_EARLY
        )
        return any(each.fixture.round == len(self.rounds) for each in early)

    @property
    def active(self) -> list[int]:
        return [number for number, entrant in enumerate(self.entrants) if entrant.is_in]

    @property
    def byes(self) -> Counter[int]:
        regular = self.rounds[: self.charter.rounds]
        return Counter(each.bye for each in regular if each.bye is not None)

    @property
    def began_as_version_1(self) -> bool:
        """Then its tables drew up their own openings, until this version took it up."""
        return self.charter.plays_off is None

    def is_play_off(self, round_: int) -> bool:
        return round_ > self.charter.rounds

    def number_of(self, key: bytes) -> int | None:
        return next((n for n, entrant in enumerate(self.entrants) if entrant.key == key), None)

    def fixtures(self) -> list[Fixture]:
        rounds = enumerate(self.rounds, 1)
        return [Fixture(n, table) for n, each in rounds for table in range(len(each.tables))]

    def seating(self, fixture: Fixture) -> tuple[int, ...]:
        """Empty if there is no such table."""
        tables = (
            self.rounds[fixture.round - 1].tables if 0 < fixture.round <= len(self.rounds) else ()
        )
        return tables[fixture.table] if 0 <= fixture.table < len(tables) else ()

    def placed_in(self, round_: int) -> set[int]:
        """At its tables, or with its bye. Empty if there is no such round."""
        rounds = self.rounds[round_ - 1 : round_]
        byes = {each.bye for each in rounds if each.bye is not None}
        return byes.union(*(table for each in rounds for table in each.tables))

    def expected_at(self, fixture: Fixture) -> list[int]:
        out = {*self.rounds[fixture.round - 1].excused, *self.ousted.get(fixture, ())}
        return [number for number in self.seating(fixture) if number not in out]

    def deal_at(self, fixture: Fixture) -> Opening | None:
        return self.deals[fixture][-1] if fixture in self.deals else None

    def games_at(self, fixture: Fixture) -> list[bytes]:
        """The id of each deal there, the earliest first."""
        return [deal.game_id for deal in self.deals.get(fixture, ())]

    def players_in(self, opening: Opening) -> list[int]:
        """By peer. It is empty unless each is an entrant, with one seat."""
        numbers = [self.number_of(member.key) for member in opening.members]
        players = [number for number in numbers if number is not None]
        return players if len(players) == len(opening.seats) else []

    def terms_of(self, fixture: Fixture) -> Terms:
        place = f", round {fixture.round}, table {fixture.table + 1}"
        name = self.title[: MAX_TABLE_NAME - len(place)].rstrip() + place
        return replace(self.terms, table=name, score=(), tournament=self.id, round=fixture.round)

    def take(self, signed: SignedEntry) -> bool:
        """Gives whether it was news. Raises Malformed unless the organiser signed it."""
        if signed.hash in self.hashes or self.offence or signed.parent not in self.hashes:
            return False
        if not signed.is_by(self.charter.organiser):
            raise Malformed("an entry that the organiser has not signed")
        if self.finish and signed.parent == self.hashes[-1]:
            return False  # or an organiser could take back standings that it dislikes
        try:
            if signed.parent != self.hashes[-1]:
                raise Malformed("two different logs")
            entry = decode(signed.body, LogEntry)
            self.check(entry)
        except Malformed as fault:
            self.offence, self.evidence = f"The organiser has signed {fault}.", signed
            return True
        self._apply(entry)
        self._size += len(signed.body)
        self.entries.append(signed)
        self.hashes.append(signed.hash)
        return True

    def check(self, entry: LogEntry) -> None:
        """Raises Malformed unless that may come next."""
        is_full = len(self.entries) >= MAX_LOG or self._size > MAX_LOG_BYTES
        if self.finish or (is_full and not isinstance(entry, Finished)):
            raise Malformed("an entry after the tournament's end")
        match entry:
            case Request():
                self._check_request(entry)
            case Paired():
                self._check_pairing(entry)
            case Dealt(fixture, data):
                self._check_deal(fixture, Opening(data))
            case Ousted(fixture, entrant, _) if entrant not in self.seating(fixture):
                raise Malformed("a ruling on somebody who is not at that table")
            case FinishedAsVersion1() if self.deals or not self.began_as_version_1:
                raise Malformed("an end of another version")
            case Dropped(entrant) if entrant >= len(self.entrants):
                raise Malformed("a ruling on somebody who never entered")
            case Ruling(fixture, winner, _):
                if not (seating := self.seating(fixture)) or winner not in (None, *seating):
                    raise Malformed("a ruling for somebody who is not at that table")
            case Charter():
                raise Malformed("a second charter")

    def _check_request(self, request: Request) -> None:
        number = self.number_of(request.key)
        line = Registration(request.key, "", False) if number is None else self.entrants[number]
        is_fresh = request.serial == line.serial and request.enters != line.is_in
        if not (is_fresh and is_sound_key(request.key) and request.holds_in(self.id)):
            raise Malformed("an entry or a withdrawal that its player did not ask for")
        if request.lender and not self.terms.lending:
            raise Malformed("a guest's entry, though lent seats are refused")
        is_full = number is None and len(self.entrants) == entries.MAX_EVER_ENTERED
        if request.enters and (is_full or len(self.active) == entries.MAX_ENTRANTS):
            raise Malformed(f"an entry beyond the limit of {entries.MAX_ENTRANTS} players")

    def _check_pairing(self, paired: Paired) -> None:
        active, size, byes = self.active, self.charter.table_size, self.byes
        placed = [number for table in paired.tables for number in table]
        placed += [] if paired.bye is None else [paired.bye]
        most = MAX_TOURNAMENT_ROUNDS if self.charter.plays_off else self.charter.rounds
        if len(self.rounds) == most:
            raise Malformed("a round too many")
        if is_play_off := self.is_play_off(len(self.rounds) + 1):
            active = [number for number in range(len(self.entrants)) if number in placed]
        if sorted(placed) != active:
            raise Malformed("a round that leaves an entrant out, or seats one twice")
        if any(len(table) > size for table in paired.tables):
            raise Malformed("a table that is too large")
        if paired.bye is not None:
            is_due = is_play_off or byes[paired.bye] == min(byes[n] for n in active)
            if size > 2 or not is_due:
                raise Malformed("a bye that was not due")

    def _check_deal(self, fixture: Fixture, opening: Opening) -> None:
        if fixture.round != len(self.rounds) or not self.seating(fixture):
            raise Malformed("a deal at no table of this round")
        players, before = self.players_in(opening), self.deal_at(fixture)
        is_as_paired = sorted(players) == sorted(self.expected_at(fixture)) and all(
            member == self.entrants[number].as_member(member.nonce)
            for number, member in zip(players, opening.members, strict=False)
        )
        if not (players and is_as_paired and opening.terms == self.terms_of(fixture)):
            raise Malformed("a deal on other terms, or among others than were paired")
        if before and len(players) >= len(before.members):
            raise Malformed("a second deal among the same players")
        if any(member.nonce in self.nonces for member in opening.members):
            raise Malformed("a deal that uses a player's nonce again")

    def _apply(self, entry: LogEntry) -> None:
        match entry:
            case Request(key, name, is_bot, enters):
                if (number := self.number_of(key)) is None:
                    number = len(self.entrants)
                    names = clean(entry.lender, MAX_NAME), read_name(name)
                    self.entrants.append(Registration(key, self._free_name(name), is_bot, *names))
                self._move(number, is_in=enters, was_dropped=False)
            case Dropped(number, is_for_good):
                self._move(number, is_in=False, was_dropped=True)
                self.entrants[number].is_barred = is_for_good
                self.ruled += [entry] if self.rounds else []
            case Paired(tables, bye):
                gone = {n for table in tables for n in table if not self.entrants[n].is_in}
                self.rounds.append(PairedRound(tables, bye, gone))
            case Dealt(fixture, data):
                self.deals.setdefault(fixture, []).append(opening := Opening(data))
                self.nonces.update(member.nonce for member in opening.members)
            case Ousted(fixture, number, why):
                self.ousted.setdefault(fixture, {})[number] = why = clean(why, MAX_REASON)
                self.ruled.append(Ousted(fixture, number, why))
            case Ruling(fixture, winner, why):
                self.rulings[fixture] = Ruling(fixture, winner, clean(why, MAX_REASON))
                self.ruled.append(self.rulings[fixture])
            case Finished() | FinishedAsVersion1():
                self.finish = entry

    def _move(self, number: int, *, is_in: bool, was_dropped: bool) -> None:
        line = self.entrants[number]
        line.is_in, line.was_dropped, line.serial = is_in, was_dropped, line.serial + 1
        if self.rounds and not is_in:
            self.rounds[-1].excused.add(number)

    def _free_name(self, wanted: str) -> str:
        name, taken = read_name(wanted), {each.name.casefold() for each in self.entrants}
        copies = (f"{name[: MAX_NAME - 3]}#{copy}" for copy in range(2, len(taken) + 3))
        return next(each for each in (name, *copies) if each.casefold() not in taken)
