"""Counting cards: the chance that unseen cards fill the gaps in a route."""

from typing import Final

from p2pspite.engine import features
from p2pspite.rules.cards import FACE, SEEN, SERIAL_SHIFT, WILD
from p2pspite.rules.game import Game

_ODDS: Final = [0.005, 0.03, 0.07, 0.13, 0.2, 0.3, 0.42, 0.58, 0.8]
_WILD_SHARES: Final = [0.01, 0.04, 0.07, 0.1, 0.14, 0.2, 0.35]
_SUPPLIES: Final = [1.0, 4.0, 8.0, 13.0, 20.0, 30.0, 45.0, 65.0, 90.0]
_LOW_DRAW: Final = 12
_MOST_THRIFT: Final = 0.4


class Unseen:
    """Gives the chances of unseen cards, taken to be like those shuffled with the next drawn."""

    def __init__(self, game: Game, seat: int) -> None:
        rules, cards = game.rules, game.cards()
        counts: list[int] = []
        for batch in game.batches:
            if game.draw and batch.exact and game.draw[0] >> SERIAL_SHIFT in batch.serials:
                counts, cards = list(batch.counts), batch.among(cards)
        counts = counts or list(rules.totals(len(game.hands)))
        own = game.hands[seat]
        for card in cards:
            if card & SEEN or card in own:
                counts[card & FACE] -= 1
        total = sum(counts[1:]) or 1
        self._shares = [count / total for count in counts]
        self._wilds = sum(counts[WILD:]) / total
        self._wild_values = rules.wild_value_bits
        self._known: dict[int, int] = {}
        self._is_finite = rules.empty_draw == "end"
        self._fixed = [
            features.WILD_SHARE + _bucket(_WILD_SHARES, self._wilds),
            features.RULE + 4 * rules.malice + 2 * bool(rules.forced) + (rules.complete_at < 13),
        ]

    def features_of(self, game: Game) -> list[int]:
        supply = len(game.draw) + (0 if self._is_finite else len(game.discard))
        return [*self._fixed, features.SUPPLY + 10 * self._is_finite + _bucket(_SUPPLIES, supply)]

    def thrift(self, game: Game) -> float:
        """What a card held back costs, in stack cards, as the draw pile nears ending the game."""
        return _MOST_THRIFT * max(1.0 - len(game.draw) / _LOW_DRAW, 0.0) if self._is_finite else 0.0

    def odds(self, gaps: int, cards: int, wilds: int) -> int:
        """From 0 to 9: the chance that so many unseen cards, and wilds held, supply the values."""
        key = gaps << 8 | cards << 2 | wilds
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = _bucket(_ODDS, self._chance(gaps, cards, wilds))
        return found

    def _chance(self, gaps: int, cards: int, wilds: int) -> float:
        has_wild = 1.0 - _power(1.0 - self._wilds, cards)
        # The chances of getting this far with none, one, two and three wilds used.
        none, one, two, three, needed = 1.0, 0.0, 0.0, 0.0, 0
        for value in range(1, WILD):
            if gaps >> value & 1:
                needed += 1
                absent = _power(1.0 - self._shares[value], cards)
                present, stand_in = 1.0 - absent, absent if self._wild_values >> value & 1 else 0.0
                three, two = three * present + two * stand_in, two * present + one * stand_in
                one, none = one * present + none * stand_in, none * present
        if needed > cards + wilds:
            return 0.0
        by_wilds = [none, one, two, three, 0.0]
        return sum(by_wilds[: wilds + 1]) + has_wild * by_wilds[wilds + 1]


def _power(base: float, times: int) -> float:
    found = 1.0
    for _ in range(times):
        found *= base
    return found


def _bucket(edges: list[float], value: float) -> int:
    found = 0
    for edge in edges:
        if value >= edge:
            found += 1
    return found
