"""Describing a position as a list of features, each a number that picks a weight.

`Glance` sees what a practised player sees at once. `Study` adds card counting and finer detail.
Any change here needs new weights from scripts/fit_bots.
"""

from bisect import bisect
from functools import cache, lru_cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from p2pspite.bots.builtin.board import Board, Faces, Side
from p2pspite.bots.builtin.odds import Odds
from p2pspite.bots.builtin.reach import MOST_WILDS, WILD_UP, reach_for, values
from p2pspite.bots.builtin.steps import KNOWN_SPITES
from p2pspite.rules import View
from p2pspite.rules.cards import HIGHEST, WILD

Features = tuple[int, ...]


class Group(NamedTuple):
    """The features that answer one question, or a pair of questions, one for each answer."""

    rows: range
    columns: int  # the number of answers to the last question


GROUPS: dict[str, Group] = {}


def _size() -> int:
    return sum(len(group.rows) for group in GROUPS.values())


def _group(name: str, *answers: int) -> int:
    start = _size()
    GROUPS[name] = Group(range(start, start + prod(answers)), answers[-1])
    return start


_MISSING = WILD_UP + 1  # the number of values that Prospect.missing takes
_COUNT = HIGHEST + 1
_FACES = WILD + 1
_ODDS = (0.005, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.27, 0.35, 0.45, 0.55, 0.7, 0.9)
_STACKS = (2, 3, 4, 5, 7, 9, 13, 19)

HAND_SIZE = _group("hand size", 7)
HAND_WILDS = _group("wilds in hand", 5)
HAND_SPITE = _group("spite in hand", 5)
HAND_TWINS = _group("repeated cards in hand", 4)
PILE_DEPTH = _group("store pile depth", 9)
PILE_STEP = _group("store pile: top card against the next", 11)
PILE_BLOCKS = _group("store pile: cards on lower ones", 5)
PILE_WILDS = _group("store pile: wilds", 3)
MY_MISSING = _group("cards missing to my UP", _MISSING)
MY_READY = _group("values I can reach", _COUNT)
MY_COMPLETION = _group("cards missing to my completing a pile", _MISSING)
RIVAL_MISSING = _group("cards missing to the rival's UP", _MISSING)
RIVAL_COMPLETION = _group("cards missing to the rival's completing a pile", _MISSING)
GLANCE_SIZE = _size()

HAND_FACE = _group("face in hand", _FACES)
TOP_FACE = _group("face on my store pile", _FACES)
HEIGHT = _group("build pile height", _COUNT)
MY_UP = _group("my UP", _FACES)
RIVAL_UP = _group("rival's UP", _FACES)
UP_OFFSET = _group("my UP above the rival's", _COUNT)
MY_STACK = _group("my stack", len(_STACKS) + 1)
RIVAL_STACK = _group("rival's stack", len(_STACKS) + 1)
MY_DISTANCE = _group("distance to my UP, by a second pile's", 7, 3)
MY_LAST_CARDS = _group("cards missing to my UP, by short stack", 3, _MISSING)
LATE_WILDS = _group("my wilds, by the shorter stack", 4, MOST_WILDS + 1)
DEFENCE = _group("cards missing to the rival's UP, if I hold a Spite", _MISSING)
MY_GAPS = _group("gaps to my UP, by wilds", 7, MOST_WILDS + 1)
MY_ODDS = _group("odds of drawing to my UP", len(_ODDS) + 1)
MY_NEARLY = _group("values I can nearly reach", _COUNT)
VARIETY = _group("different values in my hand and on my stores", 11)
SHALLOW_VARIETY = _group("the same, with the second cards of stores", _COUNT)
STUCK_CARDS = _group("hand cards out of reach, by those in reach", 6, 4)
FAR_CARDS = _group("hand cards far out of reach", 6)
LIVE_TOPS = _group("store tops in reach", 5)
BELOW_UP = _group("which of the three values under my UP I hold", 8)
GAPS_COVERED = _group("gaps to my UP that lie second in a store", 3)
RACE = _group("cards missing to both UPs", _MISSING, _MISSING)
RIVAL_DISTANCE = _group("distance to the rival's UP, by a second pile's", 7, 3)
RIVAL_ODDS = _group("odds of the rival's UP", len(_ODDS) + 1)
RIVAL_FRESH_ODDS = _group("odds of the rival's UP from new cards", len(_ODDS) + 1)
RIVAL_RELIEF = _group("rival's gaps, by those closed this turn", 5, 3)
RIVAL_LAST_CARDS = _group("cards missing to the rival's UP, by short stack", 3, _MISSING)
RIVAL_HAND = _group("rival's hand size", 7)
RIVAL_READY = _group("values the rival can reach", _COUNT)
RIVAL_NEARLY = _group("values the rival can nearly reach", _COUNT)
RIVAL_LIVE_TOPS = _group("rival's store tops in reach", 5)
RIVAL_STORED = _group("rival's stored cards", 10)
RIVAL_HELPS = _group("the rival's route against my UP", 4, 4)
WILD_SHARE = _group("wilds among unseen cards", len(_ODDS) + 1)
STUDY_SIZE = _size()


class Glance:
    """Reads the positions that can follow from one view."""

    size = GLANCE_SIZE

    def __init__(self, view: View, first_heights: tuple[int, ...]) -> None:
        """`first_heights` are those of the build piles when the turn began."""
        self._rules = view.rules
        self._outlook = reach_for(view.rules).outlook
        self._first_heights = _levels(first_heights)

    def read(self, position: Board) -> Features:
        heights, (up, _, hand, stores), rival = position
        levels = _levels(heights)
        mine = self._outlook(levels, up, hand, stores)
        theirs = self._outlook(levels, rival.up, rival.hand, rival.stores)
        found = _hand(hand)
        for pile in stores:
            found += _pile(pile)
        return (
            *found,
            MY_MISSING + mine.missing,
            MY_READY + mine.ready.bit_count(),
            MY_COMPLETION + mine.missing_to_complete,
            RIVAL_MISSING + theirs.missing,
            RIVAL_COMPLETION + theirs.missing_to_complete,
        )


class Study(Glance):
    size = STUDY_SIZE

    def __init__(self, view: View, first_heights: tuple[int, ...]) -> None:
        super().__init__(view, first_heights)
        odds = Odds(view)
        self._wild_share = bisect(_ODDS, odds.wild_share)
        self._odds = cache(lambda *asked: bisect(_ODDS, odds.of_filling(*asked)))
        self._tables: dict[tuple[object, ...], Features] = {}

    def read(self, position: Board) -> Features:
        heights, me, rival = position
        key = (heights, me.up, me.stack, rival)
        if (table := self._tables.get(key)) is None:
            table = self._tables[key] = self._table(position) + self._rival(heights, rival)
        return super().read(position) + table + self._mine(position)

    def _table(self, position: Board) -> Features:
        heights, me, rival = position
        distance = reach_for(self._rules).distance
        numbered = 0 < me.up < WILD and 0 < rival.up < WILD
        offset = (me.up - rival.up) % self._rules.complete_at if numbered else HIGHEST
        mine, theirs = distance(heights, me.up), distance(heights, rival.up)
        shared = 0 if not numbered else 1 if offset == 0 else 2 if mine - theirs == offset else 3
        return (
            *[HEIGHT + height for height in heights if height],
            MY_UP + min(me.up, WILD),
            MY_STACK + bisect(_STACKS, me.stack),
            MY_DISTANCE + self._nearest_two(heights, me.up),
            UP_OFFSET + offset,
            RIVAL_HELPS + shared * 4 + min(mine // 2, 3),
            WILD_SHARE + self._wild_share,
        )

    def _rival(self, heights: tuple[int, ...], rival: Side) -> Features:
        up, stack, hand, stores = rival
        now = self._outlook(_levels(heights), up, hand, stores)
        before = self._outlook(self._first_heights, up, hand, stores)
        # A rival who left a route untaken lacks a card for it, unless this turn has eased it.
        closed = (before.gaps & ~now.gaps).bit_count()
        drawn = max(self._rules.hand_size - len(hand), 0)
        unseen = drawn + hand.count(0)
        return (
            RIVAL_UP + min(up, WILD),
            RIVAL_STACK + bisect(_STACKS, stack),
            RIVAL_DISTANCE + self._nearest_two(heights, up),
            RIVAL_ODDS + self._odds(now.gaps, unseen, now.wilds),
            RIVAL_FRESH_ODDS + self._odds(now.gaps, unseen if closed else drawn, now.wilds),
            RIVAL_RELIEF + min(now.gaps.bit_count(), 4) * 3 + min(closed, 2),
            RIVAL_LAST_CARDS + (min(stack, 3) - 1) * _MISSING + now.missing,
            RIVAL_HAND + min(len(hand), 6),
            RIVAL_READY + now.ready.bit_count(),
            RIVAL_NEARLY + now.nearly.bit_count(),
            RIVAL_LIVE_TOPS + min(sum([now.ready >> pile[-1] & 1 for pile in stores if pile]), 4),
            RIVAL_STORED + min(sum(map(len, stores)) // 2, 9),
        )

    def _nearest_two(self, heights: tuple[int, ...], up: int) -> int:
        if not 0 < up < WILD:
            return 3 * 3
        top = self._rules.complete_at
        nearest, second, *_ = sorted([(up - 1 - height) % top for height in heights] + [top])
        return min(nearest, 6) * 3 + min(second - nearest, 2)

    def _mine(self, position: Board) -> Features:
        heights, (up, stack, hand, stores), rival = position
        levels = _levels(heights)
        missing, gaps, wilds, ready, nearly, _ = self._outlook(levels, up, hand, stores)
        theirs = self._outlook(levels, rival.up, rival.hand, rival.stores)
        held, faces = _hand_faces(hand)
        tops = seconds = 0
        for pile in stores:
            if pile:
                top, second, face = _pile_faces(pile[-2:])
                tops |= top
                seconds |= second
                faces += face
        if hand and hand[-1] > WILD:
            faces += (DEFENCE + theirs.missing,)
        at_hand = held | tops
        stuck, live = (held & ~ready).bit_count(), (held & ready).bit_count()
        return (
            *faces,
            MY_GAPS + min(gaps.bit_count(), 6) * (MOST_WILDS + 1) + wilds,
            MY_ODDS + self._odds(gaps, max(self._rules.hand_size - len(hand), 0), wilds),
            MY_NEARLY + nearly.bit_count(),
            VARIETY + min(at_hand.bit_count(), 10),
            SHALLOW_VARIETY + (at_hand | seconds).bit_count(),
            STUCK_CARDS + min(stuck, 5) * 4 + min(live, 3),
            FAR_CARDS + min((held & ~nearly).bit_count(), 5),
            LIVE_TOPS + min((tops & ready).bit_count(), 4),
            BELOW_UP + (at_hand << 3 >> up & 7 if up < WILD else 0),
            GAPS_COVERED + min((gaps & seconds).bit_count(), 2),
            MY_LAST_CARDS + (min(stack, 3) - 1) * _MISSING + missing,
            LATE_WILDS + bisect((2, 4, 8), min(stack, rival.stack)) * (MOST_WILDS + 1) + wilds,
            RACE + missing * _MISSING + theirs.missing,
        )


@lru_cache(1024)
def _levels(heights: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(set(heights)))


@lru_cache(8192)
def _hand(hand: Faces) -> Features:
    numbers = [face for face in hand if face < WILD]
    return (
        HAND_SIZE + min(len(hand), 6),
        HAND_WILDS + min(len(hand) - len(numbers), 4),
        HAND_TWINS + min(len(numbers) - len(set(numbers)), 3),
        *[HAND_SPITE + face - WILD - 1 for face in sorted(set(hand)) if face in KNOWN_SPITES],
    )


@lru_cache(8192)
def _pile(pile: Faces) -> Features:
    numbers = [face for face in pile if face < WILD]
    blocks = sum(upper > lower for lower, upper in pairwise(numbers))
    found = [
        PILE_DEPTH + min(len(pile), 8),
        PILE_BLOCKS + min(blocks, 4),
        PILE_WILDS + (0 if len(numbers) == len(pile) else 1 if pile[-1] >= WILD else 2),
    ]
    # The top two steps count, so that a card is not stored well only to hide a bad step.
    for lower, upper in pairwise(numbers[-3:]):
        found.append(PILE_STEP + bisect((-8, -4, -2, -1, 0, 1, 2, 3, 5, 8), lower - upper))
    return tuple(found)


@lru_cache(8192)
def _hand_faces(hand: Faces) -> tuple[int, Features]:
    return values(hand), tuple([HAND_FACE + face for face in hand if face < WILD])


@cache
def _pile_faces(last_two: Faces) -> tuple[int, int, Features]:
    return values(last_two[-1:]), values(last_two[:-1]), (TOP_FACE + min(last_two[-1], WILD),)
