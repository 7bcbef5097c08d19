"""What the records and the rulings make of each table, and the standings that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from p2pspite.protocol.summary import GameSummary, terms_id
from p2pspite.tournament.bulletin import Bulletin
from p2pspite.tournament.entries import Fixture, RecordClaim


class TableResult(NamedTuple):
    players: frozenset[int]
    winner: int | None
    points: int
    is_ruling: bool = False


class ProvenResult(NamedTuple):
    claim: RecordClaim
    result: TableResult
    weight: int  # a confirmed result outweighs one that is not, and that a proof of a cheat


class Placing(NamedTuple):
    entrant: int
    points: int
    games: int
    wins: int
    opposition: int  # the points of all whom they have met

    @property
    def merit(self) -> tuple[int, int, int]:
        return self.points, self.wins, self.opposition


def proven_by(game: GameSummary, bulletin: Bulletin) -> ProvenResult | None:
    """None unless it decides one of this tournament's tables, among those who were seated there."""
    numbers = [None if seat.bot else bulletin.number_of(seat.key) for seat in game.seats]
    players = frozenset(number for number in numbers if number is not None)
    fixtures = (each for each in bulletin.fixtures() if each.round == game.round)
    fixture = next((each for each in fixtures if players <= set(bulletin.seating(each))), None)
    if fixture is None or None in numbers or game.terms != terms_id(bulletin.terms_of(fixture)):
        return None
    if not players.issuperset(bulletin.expected_at(fixture)):
        return None
    claim = RecordClaim(fixture, game.end, game.is_confirmed)
    if game.is_finished:
        winner = None if game.winner is None else numbers[game.winner]
        return ProvenResult(claim, TableResult(players, winner, game.points), 1 + game.is_confirmed)
    if game.culprit is not None and len(numbers) == 2:
        result = TableResult(players, numbers[1 - game.culprit], points_unplayed(bulletin))
        return ProvenResult(claim, result, 0)
    return None


def points_unplayed(bulletin: Bulletin) -> int:
    """For a bye, or a win by a ruling."""
    return bulletin.terms.rules.points.win or 1


def results_of(bulletin: Bulletin, proven: Iterable[ProvenResult]) -> dict[Fixture, TableResult]:
    """A ruling counts only where the records say nothing, or disagree."""
    by_table = defaultdict(list)
    for each in proven:
        by_table[each.claim.fixture].append(each)
    results = {
        fixture: TableResult(
            frozenset(bulletin.seating(fixture)), ruling.winner, points_unplayed(bulletin), True
        )
        for fixture, ruling in bulletin.rulings.items()
    }
    for fixture, held in by_table.items():
        most = max(each.weight for each in held)
        best = {each.result for each in held if each.weight == most}
        if len({result.winner for result in best}) == 1:
            results[fixture] = min(best, key=lambda result: (result.points, sorted(result.players)))
    return results


def placings(bulletin: Bulletin, results: Mapping[Fixture, TableResult]) -> list[Placing]:
    """Best first. Whoever left before they were ever paired is left out."""
    points = Counter({n: byes * points_unplayed(bulletin) for n, byes in bulletin.byes.items()})
    games, wins, opposition = Counter[int](), Counter[int](), Counter[int]()
    for result in results.values():
        games.update(result.players)
        if result.winner is not None:
            wins[result.winner] += 1
            points[result.winner] += result.points
    for result in results.values():
        for number in result.players:
            opposition[number] += sum(points[other] for other in result.players - {number})
    paired = {n for fixture in bulletin.fixtures() for n in bulletin.seating(fixture)}
    listed = sorted({*paired, *bulletin.byes, *bulletin.active})
    rows = [Placing(n, points[n], games[n], wins[n], opposition[n]) for n in listed]
    rows.sort(key=lambda row: bulletin.entrants[row.entrant].name.casefold())
    return sorted(rows, key=lambda row: row.merit, reverse=True)
