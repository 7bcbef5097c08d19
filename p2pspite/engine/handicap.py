"""Stack sizes that would make a one-sided match even."""

from collections.abc import Sequence
from typing import NamedTuple

from p2pspite.engine.judge import worth_of_a_card
from p2pspite.rules import Rules

FEWEST_GAMES = 2
_ONE_SIDED = 0.85  # as log odds, which is a chance of 70%
_DOUBT = 0.5  # as many even games are added to the record, since a few games are much luck


class Showing(NamedTuple):
    """How a player's game went, or their team's."""

    dealt: int
    left: int


def even_sizes(rules: Rules, games: Sequence[Sequence[Showing]], now: Sequence[int]) -> list[int]:
    """Each player gets as many cards as they clear while the quickest clears the usual stack.

    Empty unless the slowest mostly lost, and the engine makes the change from `now` a large one.
    """
    usual = rules.stack_for(len(now))
    cleared = [sum(dealt - left for dealt, left in own) for own in zip(*games, strict=True)]
    if len(games) < FEWEST_GAMES or (most := max(cleared)) <= 0:
        return []
    quickest, slowest = cleared.index(most), cleared.index(min(cleared))
    if 2 * sum(game[slowest].left <= game[quickest].left for game in games) >= len(games):
        return []
    even = _DOUBT * most / len(games)
    sizes = [max(1, round(usual * (max(each, 0) + even) / (most + even))) for each in cleared]
    gaps = [(size - wanted) * (1 + rules.partners) for size, wanted in zip(now, sizes, strict=True)]
    is_large = (max(gaps) - min(gaps)) * worth_of_a_card(usual * (1 + rules.partners)) >= _ONE_SIDED
    return sizes if is_large else []
