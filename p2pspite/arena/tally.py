"""A match's running totals. They take the same room however many games are played."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from p2pspite.arena.games import LOSSES_KEPT, Outcome

# How many deals gave each (score, games).
Scores = Counter[tuple[float, int]]

_KINDS_KEPT = 5


class DealResult(NamedTuple):
    bots: tuple[int, ...]  # in rising order
    wins: tuple[int, ...]
    games: int


class Loss(NamedTuple):
    """A game that a bot lost by its play. The worst sorts first."""

    lead: int
    game: int
    moves: str
    bot: int = 0


@dataclass
class BotTotals:
    """One bot's running totals."""

    faults: int = 0
    first_fault: str = ""
    first_fault_game: int = 0
    moves: int = 0
    seconds: float = 0.0
    # Sums over deals, of the bot's lead in each: alone, squared, and times the deal's games.
    lead: int = 0
    lead_squared: int = 0
    lead_by_games: int = 0
    # For a few different faults, how often it came, and the detail of the first.
    kinds: dict[str, tuple[int, str]] = field(default_factory=dict)

    def note_fault(self, summary: str, times: int, detail: str) -> None:
        if summary in self.kinds or len(self.kinds) < _KINDS_KEPT:
            before, first_detail = self.kinds.get(summary, (0, detail))
            self.kinds[summary] = before + times, first_detail

    def add(self, later: "BotTotals", first_game: int) -> None:
        if later.faults and not self.faults:
            self.first_fault = later.first_fault
            self.first_fault_game = first_game + later.first_fault_game
        for name in ("faults", "moves", "seconds", "lead", "lead_squared", "lead_by_games"):
            setattr(self, name, getattr(self, name) + getattr(later, name))
        for summary, (times, detail) in later.kinds.items():
            self.note_fault(summary, times, detail)


@dataclass
class Tally:
    """A match's running totals."""

    bots: list[BotTotals]
    deals: Counter[DealResult] = field(default_factory=Counter)
    games: int = 0
    draws: int = 0
    decisions: int = 0
    seconds: float = 0.0
    endings: dict[str, int] = field(default_factory=dict)
    losses: list[Loss] = field(default_factory=list)  # each bot's worst
    gaps: list[str] = field(default_factory=list)  # in the bots' confinement

    def add_deal(self, outcomes: Sequence[Outcome]) -> None:
        bots = tuple(sorted(effort.bot for effort in outcomes[0].efforts))
        wins = tuple(sum(outcome.is_won_by(bot) for outcome in outcomes) for bot in bots)
        self.deals[DealResult(bots, wins, len(outcomes))] += 1
        self.games += len(outcomes)
        self.draws += sum(outcome.winner is None for outcome in outcomes)
        leads = dict.fromkeys(bots, 0)
        for outcome in outcomes:
            self.decisions += outcome.decisions
            self.endings[outcome.reason] = self.endings.get(outcome.reason, 0) + 1
            self.gaps = [*dict.fromkeys([*self.gaps, *outcome.gaps])]
            for loser in outcome.losers if outcome.moves else ():
                self._keep_if_among_worst(
                    Loss(loser.lead, outcome.number, outcome.moves, loser.bot)
                )
            for effort in outcome.efforts:
                leads[effort.bot] += effort.lead
                totals = self.bots[effort.bot]
                if effort.faults and not totals.faults:
                    totals.first_fault, totals.first_fault_game = effort.first_fault, outcome.number
                if effort.faults:
                    totals.note_fault(effort.first_fault, 1, effort.detail)
                totals.faults += effort.faults
                totals.moves += effort.moves
                totals.seconds += effort.seconds
        for bot, lead in leads.items():
            totals = self.bots[bot]
            totals.lead += lead
            totals.lead_squared += lead * lead
            totals.lead_by_games += lead * len(outcomes)

    def add_pair(self, pair: "Tally", bots: tuple[int, int], first_game: int) -> None:
        """Add the totals of a match of two, which are those two bots here."""
        for deal, count in pair.deals.items():
            self.deals[deal._replace(bots=bots)] += count
        for name in ("games", "draws", "decisions", "seconds"):
            setattr(self, name, getattr(self, name) + getattr(pair, name))
        self.endings = dict(Counter(self.endings) + Counter(pair.endings))
        self.gaps = [*dict.fromkeys([*self.gaps, *pair.gaps])]
        for bot, totals in zip(bots, pair.bots, strict=True):
            self.bots[bot].add(totals, first_game)
        for lead, game, moves, bot in pair.losses:
            self._keep_if_among_worst(Loss(lead, first_game + game, moves, bots[bot]))

    def losses_of(self, bot: int) -> list[Loss]:
        return [loss for loss in self.losses if loss.bot == bot]

    def _keep_if_among_worst(self, loss: Loss) -> None:
        worst = sorted([*self.losses_of(loss.bot), loss])[:LOSSES_KEPT]
        self.losses = sorted([*worst, *(each for each in self.losses if each.bot != loss.bot)])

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
        losses = [Loss(*loss) for loss in data.get("losses", ())]
        fields: dict[str, Any] = data | {"bots": bots, "deals": Counter(deals), "losses": losses}
        return cls(**fields)
