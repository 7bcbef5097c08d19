"""How far one side's cards can carry the build piles: a quick estimate, made with bit sets.

A set of values is an integer with bit `value` set for each.
"""

from functools import lru_cache
from typing import NamedTuple

from p2pspite.bots.builtin.board import Faces, Stores
from p2pspite.rules import Rules
from p2pspite.rules.cards import WILD
from p2pspite.rules.lookup import bits

FAR = 5  # this many missing cards, or more
UNKNOWN_UP = FAR + 1
WILD_UP = FAR + 2
MOST_WILDS = 3

_LEVEL_BITS = 16
_LEVEL = (1 << _LEVEL_BITS) - 1
_CACHED = 1 << 15


class Prospect(NamedTuple):
    missing: int  # cards short of playing the UP card, or UNKNOWN_UP or WILD_UP
    gaps: int  # the values on the best route to it that only a wild or a draw can supply
    wilds: int  # in the hand and on top of store piles
    ready: int  # the values that could be played with no card missing
    nearly: int  # and with at most one missing
    missing_to_complete: int


class Reach:
    """Use `reach_for`, which shares the caches among bots."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._top = top = rules.complete_at
        # By height: the values that a pile takes in turn, starting over once it is complete.
        self._order = [[(h + step) % top + 1 for step in range(top)] for h in range(top)]
        self._needs = [
            {up: values(order[:at]) for at, up in enumerate(order)} for order in self._order
        ]
        self._runs = lru_cache(_CACHED)(self._find_runs)
        self._levels = lru_cache(_CACHED)(self._find_levels)
        self._stored = lru_cache(_CACHED >> 4)(self._find_stored)
        self.outlook = lru_cache(_CACHED >> 4)(self._find_outlook)

    def distance(self, heights: tuple[int, ...], up: int) -> int:
        """How many cards the nearest pile must take before `up` fits."""
        if not 0 < up < WILD:
            return 0
        top = self._top
        return min([(up - 1 - height) % top for height in heights])

    def _find_outlook(
        self, heights: tuple[int, ...], up: int, hand: Faces, stores: Stores
    ) -> Prospect:
        held, wilds = _held(hand)
        runs, stored_wilds = self._stored(stores)
        wilds = min(wilds + stored_wilds, MOST_WILDS)
        levels, gaps = 0, _LEVEL
        for height in heights:
            supply = held | runs >> height * _LEVEL_BITS & _LEVEL
            levels |= self._levels(height, supply, wilds)
            lacking = self._needs[height].get(up, 0) & ~supply
            if lacking.bit_count() < gaps.bit_count():
                gaps = lacking
        missing = WILD_UP if up >= WILD else _level_of(up, levels) if up else UNKNOWN_UP
        # Bit 0 stands for a completed pile, so it is dropped from the sets of values.
        ready, nearly = levels & _LEVEL - 1, levels >> _LEVEL_BITS & _LEVEL - 1
        return Prospect(missing, gaps, wilds, ready, nearly, _level_of(0, levels))

    def _find_stored(self, stores: Stores) -> tuple[int, int]:
        runs = wilds = 0
        for pile in stores:
            if pile:
                runs |= self._runs(pile[-4:])
                wilds += pile[-1] >= WILD
        return runs, wilds

    def _find_runs(self, pile: Faces) -> int:
        """For each height, side by side: the values that come off a store pile in time."""
        runs = 0
        for height in range(self._top):
            last = -1
            for face in reversed(pile):
                if face < WILD:
                    if (place := (face - 1 - height) % self._top) <= last:
                        break
                    runs |= 1 << face + height * _LEVEL_BITS
                    last = place
        return runs

    def _find_levels(self, height: int, supply: int, wilds: int) -> int:
        """For 0, 1, 2... missing cards, side by side: the values that one pile gets to need."""
        rules = self._rules
        levels = reached = missing = 0
        bare_wild = False
        for value in self._order[height]:
            reached |= 1 << value
            if supply >> value & 1:
                bare_wild = False
            elif wilds and not bare_wild and value not in rules.wild_never:
                wilds, bare_wild = wilds - 1, rules.wild_needs_cover
            else:
                levels |= reached << missing * _LEVEL_BITS
                missing, bare_wild = missing + 1, False
                if missing == FAR:
                    break
            reached |= value == self._top
        for level in range(missing, FAR):
            levels |= reached << level * _LEVEL_BITS
        return levels


reach_for = lru_cache(4)(Reach)


def values(faces: list[int] | Faces) -> int:
    """The set of the numbered faces among these."""
    return bits(face for face in faces if 0 < face < WILD)


@lru_cache(_CACHED >> 2)
def _held(hand: Faces) -> tuple[int, int]:
    return values(hand), sum(face >= WILD for face in hand)


_EVERY_LEVEL = sum(1 << level * _LEVEL_BITS for level in range(FAR))


def _level_of(value: int, levels: int) -> int:
    return FAR - (levels >> value & _EVERY_LEVEL).bit_count()
