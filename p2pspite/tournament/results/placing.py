"""The standings that follow from the results, and how ties are broken."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby, permutations
from typing import Any, NamedTuple

from p2pspite.session.standings import TieBreak
from p2pspite.tournament.log.entries import FinishedAsVersion1, Fixture
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.results.outcomes import Results, points_unplayed

_Group = list[int]  # entrants who are level


class Placing(NamedTuple):
    entrant: int
    place: int  # from 1; those who are level share one
    points: int
    games: int
    wins: int


class Ranking(NamedTuple):
    placings: list[Placing]  # best first
    tied: Sequence[int] = ()  # for first place, whom only a play-off can part; best first
    decided_by: TieBreak | None = None  # what has parted the leaders, if they are level on points


def rank(log: TournamentLog, results: Results) -> Ranking:
    """By points, the direct encounter, a play-off for first place, wins, and opponents' points.

    Whoever left before they were ever paired is left out. A play-off adds no points.
    """
    regular = {each: results[each] for each in results if not log.is_play_off(each.round)}
    points = Counter({n: byes * points_unplayed(log) for n, byes in log.byes.items()})
    games, wins, opposition = Counter[int](), Counter[int](), Counter[int]()
    for fixture, result in regular.items():
        games.update(log.seating(fixture))
        if result.winner is not None:
            wins[result.winner] += 1
            points[result.winner] += result.points
    for one, other in (two for each in regular for two in permutations(log.seating(each), 2)):
        opposition[one] += points[other]
    paired = {n for fixture in log.fixtures() for n in log.seating(fixture)}
    listed = sorted({*paired, *log.byes, *log.active})
    listed.sort(key=lambda number: log.entrants[number].name.casefold())
    if not (groups := _split(listed, points.__getitem__)):
        return Ranking([])
    leaders = [groups[0]]
    if not isinstance(log.finish, FinishedAsVersion1):  # its players were shown no such order
        encounters = _Encounters(log, regular)
        groups = [part for group in groups for part in encounters.split(group)]
    leaders.append(groups[0])
    groups[:1] = _played_off(log, results, groups[0])
    leaders.append(tied := groups[0])
    groups = [part for each in groups for part in _split(each, lambda n: (wins[n], opposition[n]))]
    rows: list[Placing] = []
    for group in groups:
        rows += [Placing(n, len(rows) + 1, points[n], games[n], wins[n]) for n in group]
    steps = zip(TieBreak, leaders, [*leaders[1:], groups[0]], strict=True)
    parted = [how for how, before, after in steps if len(after) < len(before)]
    tied = [row.entrant for row in rows if row.entrant in tied and len(tied) > 1]
    return Ranking(rows, tied, parted[-1] if parted else None)


def may_sit_out(log: TournamentLog, results: Results) -> list[int]:
    """As FIDE has it, a bye is for those who have yet to be given a point without a game."""
    ruled = (results[each].winner for each in results if results[each].is_ruling)
    unplayed, byes = Counter(ruled), log.byes
    return _split(log.active, lambda n: (-byes[n], -unplayed[n]))[0]


def _split(group: Sequence[int], merit: Callable[[int], Any]) -> list[_Group]:
    """Best first."""
    return [list(part) for _, part in groupby(sorted(group, key=merit, reverse=True), merit)]


class _Encounters:
    """FIDE's direct encounter. Two who have met more than once take the average."""

    def __init__(self, log: TournamentLog, results: Results) -> None:
        self._met, self._won = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        for fixture, result in results.items():
            for one, other in permutations(log.seating(fixture), 2):
                self._met[one, other] += 1
                self._won[one, other] += result.winner == one

    def split(self, group: _Group) -> list[_Group]:
        """Where not all have met, one goes ahead only if no missing game could change that."""
        score, unmet = dict.fromkeys(group, Fraction()), Counter[int]()
        for two in permutations(group, 2):
            score[two[0]] += Fraction(self._won[two], self._met[two] or 1)
            unmet[two[0]] += not self._met[two]
        parts = _split(group, score.__getitem__)
        if unmet.total():
            first, *rest = (number for part in parts for number in part)
            is_clear = all(score[first] > score[number] + unmet[number] for number in rest)
            parts = [[first], [number for number in group if number != first]] if is_clear else []
        return [each for part in parts for each in self.split(part)] if len(parts) > 1 else [group]


def _played_off(log: TournamentLog, results: Results, tied: _Group) -> list[_Group]:
    """A round counts only if it seats exactly those who are still tied. A draw puts nobody out."""
    beaten: list[_Group] = []
    for number, paired in enumerate(log.rounds, 1):
        tables = [Fixture(number, table) for table in range(len(paired.tables))]
        placed = log.placed_in(number)
        if log.is_play_off(number) and placed == set(tied) and results.keys() >= set(tables):
            through = {paired.bye}
            for table in tables:
                winner, _, is_ruling = results[table]
                is_draw = winner is None and not is_ruling
                through.update(log.expected_at(table) if is_draw else [winner])
            parts = _split(tied, through.__contains__)
            tied, beaten = parts[0], parts[1:] + beaten
    return [tied, *beaten]
