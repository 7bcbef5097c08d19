"""A match's running totals. They take the same room however many games are played."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from p2pspite.arena.games import Outcome

# How many deals gave each (score, games).
Scores = Counter[tuple[float, int]]


class DealResult(NamedTuple):
    bots: tuple[int, ...]  # in rising order
    wins: tuple[int, ...]
    games: int


@dataclass
class BotTotals:
    faults: int = 0
    first_fault: str = ""
    first_fault_game: int = 0
    moves: int = 0
    seconds: float = 0.0


@dataclass
class Tally:
    bots: list[BotTotals]
    deals: Counter[DealResult] = field(default_factory=Counter)
    games: int = 0
    draws: int = 0
    decisions: int = 0
    seconds: float = 0.0

    def add_deal(self, outcomes: Sequence[Outcome]) -> None:
        winners = [outcome.winner for outcome in outcomes]
        bots = tuple(sorted(effort.bot for effort in outcomes[0].efforts))
        self.deals[DealResult(bots, tuple(map(winners.count, bots)), len(outcomes))] += 1
        self.games += len(outcomes)
        self.draws += winners.count(None)
        for outcome in outcomes:
            self.decisions += outcome.decisions
            for effort in outcome.efforts:
                totals = self.bots[effort.bot]
                if effort.faults and not totals.faults:
                    totals.first_fault, totals.first_fault_game = effort.first_fault, outcome.number
                totals.faults += effort.faults
                totals.moves += effort.moves
                totals.seconds += effort.seconds

    def wins_of(self, bot: int) -> Scores:
        scores = Scores()
        for deal, count in sorted(self.deals.items()):
            if bot in deal.bots:
                scores[deal.wins[deal.bots.index(bot)], deal.games] += count
        return scores

    def pairs(self) -> dict[tuple[int, int], Scores]:
        """In games of two, the first bot's points against the second. A draw is half a point."""
        pairs: dict[tuple[int, int], Scores] = {}
        for ((first, second), (won, lost), games), count in sorted(self.deals.items()):
            pairs.setdefault((first, second), Scores())[(games + won - lost) / 2, games] += count
        return pairs

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "bots": [asdict(bot) for bot in self.bots],
            "deals": [[*deal, count] for deal, count in self.deals.items()],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Tally":
        bots = [BotTotals(**bot) for bot in data["bots"]]
        deals = {DealResult(tuple(b), tuple(w), games): n for b, w, games, n in data["deals"]}
        fields: dict[str, Any] = data | {"bots": bots, "deals": Counter(deals)}
        return cls(**fields)
