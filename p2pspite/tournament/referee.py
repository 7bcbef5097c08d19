"""The rulings that an organiser makes by itself, so that no table holds a round up for good."""

from collections.abc import Collection

from p2pspite.common import clock
from p2pspite.common.text import listed
from p2pspite.lan.endings import WAIT_TO_REJOIN
from p2pspite.tournament.books import Books
from p2pspite.tournament.entries import Dropped, Fixture, Ruling
from p2pspite.tournament.tournament_messages import Complaint

DISPUTE_PATIENCES = 3  # time for the person who organises to rule first
RECORD_ON_ITS_WAY = 3.0
LONGEST_GAME = 3 * 3600.0


class Referee:
    """It gives a win on nobody's bare word: the loser is away, out, or admits to being idle."""

    def __init__(self, books: Books) -> None:
        self.patience = max(books.bulletin.terms.patience, WAIT_TO_REJOIN)
        self.complaints: dict[int, Complaint] = {}
        self._books = books
        self._since: dict[object, float] = {}
        self._seen: set[object] = set()

    def has_lasted(self, what: object, seconds: float) -> bool:
        """Whether this has been asked at every look, for that long."""
        self._seen.add(what)
        return clock.now() - self._since.setdefault(what, clock.now()) >= seconds

    def look(self, here: Collection[int]) -> tuple[list[Dropped | Ruling], set[int]]:
        """What is due now, and who has been away for the patience."""
        self._since = {what: at for what, at in self._since.items() if what in self._seen}
        self._seen, bulletin = set(), self._books.bulletin
        away = {n for n in bulletin.active if n not in here and self.has_lasted(n, self.patience)}
        open_tables = [each for each in bulletin.fixtures() if each not in self._books.results]
        return [due for each in open_tables for due in self._judge(each, here, away)], away

    def _judge(
        self, table: Fixture, here: Collection[int], away: set[int]
    ) -> list[Dropped | Ruling]:
        bulletin = self._books.bulletin
        expected = bulletin.expected_at(table)
        said = {n: self.complaints.get(n) for n in expected if n in here}
        blames = {n: set(c.against) for n, c in said.items() if c and c.round == table.round}
        blamed = {other for n, against in blames.items() for other in against - {n}} & set(expected)
        idle = {n for n in blamed if n in blames.get(n, ())}
        if self._books.is_disputed(table):
            is_due = self.has_lasted((table, "disputed"), self.patience)
            return [Ruling(table, None, "its records disagree")] * is_due
        if len(expected) < 2:
            why = f"{self._names(set(bulletin.seating(table)) - set(expected))} went out"
            is_due = self.has_lasted((table, "walkover"), RECORD_ON_ITS_WAY)
            return [Ruling(table, expected[0] if expected else None, why)] * is_due
        if missing := away & (blamed if said else set(expected)):
            return [Dropped(number, False) for number in sorted(missing)]
        rest = set(expected) - idle
        if len(rest) == 1 and self.has_lasted((table, "idle"), self.patience):
            return [Ruling(table, rest.pop(), f"{self._names(idle)} did not move")]
        # A majority that plays on, as after a vote, is not stalled.
        playing = [n for n, c in said.items() if not (c and c.round == table.round and c.is_out)]
        is_stalled = blamed and 2 * sum(bool(blames.get(n)) for n in playing) >= len(playing)
        is_overlong = self.has_lasted((table, "open"), LONGEST_GAME)
        if is_overlong or (
            is_stalled and self.has_lasted((table, "stalled"), DISPUTE_PATIENCES * self.patience)
        ):
            return [Ruling(table, None, "the game has stalled")]
        return []

    def _names(self, numbers: Collection[int]) -> str:
        return listed([self._books.bulletin.entrants[number].name for number in sorted(numbers)])
