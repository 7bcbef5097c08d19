"""Counting cards: the chance that unseen cards fill the gaps in a route."""

from math import comb

from p2pspite.bots.builtin.reach import FAR
from p2pspite.rules import View
from p2pspite.rules.cards import FACE, WILD, serial


class Odds:
    """Takes unseen cards to be like those that were shuffled with the next card to be drawn."""

    def __init__(self, view: View) -> None:
        game = view.as_game()
        counts = list(view.rules.totals(game.seats))
        cards = game.cards()
        for batch in game.batches:
            if game.draw and batch.exact and serial(game.draw[0]) in batch.serials:
                counts, cards = list(batch.counts), batch.among(cards)
                break
        for card in cards:
            counts[card & FACE] -= 1
        total = sum(counts[1:]) or 1
        self._share = [count / total for count in counts]
        self._never = view.rules.wild_never
        self.wild_share = sum(counts[WILD:]) / total

    def of_filling(self, gaps: int, cards: int, wilds: int) -> float:
        """The chance that so many unseen cards, and wilds already held, supply a set of values."""
        if gaps.bit_count() > min(cards + wilds, FAR):
            return 0.0
        needed = [value for value in range(1, WILD) if gaps >> value & 1]
        chance, wild = 0.0, self.wild_share
        for drawn in range(min(cards, 2) + 1):
            likelihood = comb(cards, drawn) * wild**drawn * (1 - wild) ** (cards - drawn)
            chance += likelihood * self._with_wilds(needed, cards - drawn, wilds + drawn)
        return chance

    def _with_wilds(self, needed: list[int], cards: int, wilds: int) -> float:
        by_wilds_used = [1.0] + [0.0] * wilds
        for value in needed:
            absent = (1 - self._share[value]) ** cards
            stand_in = 0.0 if value in self._never else absent
            for used in range(wilds, 0, -1):
                by_wilds_used[used] *= 1 - absent
                by_wilds_used[used] += by_wilds_used[used - 1] * stand_in
            by_wilds_used[0] *= 1 - absent
        return sum(by_wilds_used)
