"""95% intervals of a win rate and a margin, when games come in groups that share a deal."""

import math
from typing import NamedTuple

from p2pspite.arena.tally import BotTotals, Scores

Z95 = 1.959964

_T95 = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}  # Student's, by degrees of freedom


class Rate(NamedTuple):
    wins: int
    games: int
    rate: float
    low: float
    high: float


def totals(scores: Scores) -> tuple[float, int]:
    """The score and the games, over all deals."""
    return (
        sum(score * count for (score, _), count in scores.items()),
        sum(games * count for (_, games), count in scores.items()),
    )


def scatter(scores: Scores, rate: float) -> float:
    """The variance of the total score, with each deal as one independent sample."""
    deals = scores.total()
    squares = sum(count * (score - rate * games) ** 2 for (score, games), count in scores.items())
    return squares * deals / max(1, deals - 1)


def win_rate(scores: Scores) -> Rate:
    """Wilson's interval, for the number of independent games that would scatter as much."""
    wins, games = totals(scores)
    if not games:
        return Rate(0, 0, 0.0, 0.0, 1.0)
    rate = wins / games
    # The ones keep a few deals that happen to agree from looking like certainty.
    worth = games * (games * rate * (1 - rate) + 1) / (scatter(scores, rate) + 1)
    pull = Z95**2 / worth
    middle = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, middle - reach), min(1.0, middle + reach)
    return Rate(int(wins), games, rate, min(low, rate), max(high, rate))


def is_better(scores: Scores, others: Scores) -> bool:
    """Whether the first rate is clearly the higher. Shared deals only make this more cautious."""
    first, second = win_rate(scores), win_rate(others)
    return first.rate - second.rate > math.hypot(first.rate - first.low, second.high - second.rate)


class Margin(NamedTuple):
    mean: float
    low: float
    high: float


def margin(bot: BotTotals, scores: Scores, rivals: int, stack: int) -> Margin:
    """The mean lead over a rival, with Student's interval."""
    deals, games = scores.total(), totals(scores)[1]
    mean = bot.lead / max(1, games)
    games_squared = sum(count * size**2 for (_, size), count in scores.items())
    squares = bot.lead_squared - 2 * mean * bot.lead_by_games + mean**2 * games_squared
    if deals < 2 or squares < 1e-6:
        # Deals that all agree leave room for one that would not.
        reach = 2.0 * stack * rivals / max(1, deals)
    else:
        free = deals - 1
        student = _T95.get(free) or Z95 + 2.372 / free + 2.823 / free**2 + 2.556 / free**3
        reach = student * math.sqrt(squares * deals / free) / games
    return Margin(mean / rivals, (mean - reach) / rivals, (mean + reach) / rivals)
