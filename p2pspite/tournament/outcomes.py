"""What the records and the rulings make of each table, and the standings that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from p2pspite.protocol.summary import GameSummary, terms_id
from p2pspite.tournament.bulletin import Bulletin
from p2pspite.tournament.entries import Fixture, RecordClaim


class TableResult(NamedTuple):
    winner: int | None
    points: int
    is_ruling: bool = False


class Placing(NamedTuple):
    entrant: int
    points: int
    games: int
    wins: int
    opposition: int  # the points of all whom they have met

    @property
    def merit(self) -> tuple[int, int, int]:
        return self.points, self.wins, self.opposition


def proven_by(game: GameSummary, bulletin: Bulletin) -> RecordClaim | None:
    """None unless it decides one of this tournament's tables, among those who were seated there."""
    numbers = [
        None if seat.bot or seat.is_lent else bulletin.number_of(seat.key) for seat in game.seats
    ]
    players = frozenset(number for number in numbers if number is not None)
    fixtures = (each for each in bulletin.fixtures() if each.round == game.round)
    fixture = next((each for each in fixtures if players <= set(bulletin.seating(each))), None)
    if fixture is None or None in numbers or game.terms != terms_id(bulletin.terms_of(fixture)):
        return None
    if not players.issuperset(bulletin.expected_at(fixture)):
        return None
    if game.is_finished:
        winner = None if game.winner is None else numbers[game.winner]
        # Losers can sign a game without the winner, and a loser alone can sign an earlier defeat.
        weight = 1 + 4 * (len(players) - 2) + 2 * game.is_confirmed + game.is_endorsed
        return RecordClaim(fixture, weight, winner, game.points)
    if game.culprit is not None and len(numbers) == 2 and all(s.has_signed for s in game.seats):
        return RecordClaim(fixture, 0, numbers[1 - game.culprit], points_unplayed(bulletin))
    return None


def points_unplayed(bulletin: Bulletin) -> int:
    """For a bye, or a win by a ruling."""
    return bulletin.terms.rules.points.win or 1


def results_of(bulletin: Bulletin, proven: Iterable[RecordClaim]) -> dict[Fixture, TableResult]:
    """A ruling counts only where the records say nothing, or disagree."""
    by_table = defaultdict(list)
    for claim in proven:
        by_table[claim.fixture].append(claim)
    results = {
        fixture: TableResult(ruling.winner, points_unplayed(bulletin), is_ruling=True)
        for fixture, ruling in bulletin.rulings.items()
    }
    for fixture, held in by_table.items():
        best = max(held, key=lambda claim: (claim.weight, claim.points))
        if all(claim.winner == best.winner for claim in held if claim.weight == best.weight):
            results[fixture] = TableResult(best.winner, best.points)
    return results


def placings(bulletin: Bulletin, results: Mapping[Fixture, TableResult]) -> list[Placing]:
    """Best first. Whoever left before they were ever paired is left out."""
    points = Counter({n: byes * points_unplayed(bulletin) for n, byes in bulletin.byes.items()})
    games, wins, opposition = Counter[int](), Counter[int](), Counter[int]()
    for fixture, result in results.items():
        games.update(bulletin.seating(fixture))
        if result.winner is not None:
            wins[result.winner] += 1
            points[result.winner] += result.points
    for table in map(bulletin.seating, results):
        for number in table:
            opposition[number] += sum(points[other] for other in table if other != number)
    paired = {n for fixture in bulletin.fixtures() for n in bulletin.seating(fixture)}
    listed = sorted({*paired, *bulletin.byes, *bulletin.active})
    rows = [Placing(n, points[n], games[n], wins[n], opposition[n]) for n in listed]
    rows.sort(key=lambda row: bulletin.entrants[row.entrant].name.casefold())
    return sorted(rows, key=lambda row: row.merit, reverse=True)
