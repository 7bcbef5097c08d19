"""The features that describe a position. Each is a number, which picks a row of the network.

A group holds the answers to one question, or to several taken together. Any change here or in how
`judge.py` answers them needs new weights from scripts/fit_engine.
"""

from math import prod
from typing import Final

from p2pspite.rules.cards import WILD

GROUPS: Final[dict[str, range]] = {}


def _group(name: str, *answers: int) -> int:
    assert name not in GROUPS
    start = sum(len(rows) for rows in GROUPS.values())
    GROUPS[name] = range(start, start + prod(answers))
    return start


# Why a plan stops at a position: what comes next is chance, or another player's choice.
TURN_OVER: Final = 0
NEW_UP: Final = 1
NEW_HAND: Final = 2
THEIR_MOVE: Final = 3
STOPPED: Final = 4
PAUSES: Final = 5

FAR: Final = 4  # this many cards are missing, or more
UNKNOWN_UP: Final = 5
WILD_UP: Final = 6
MISSING: Final = 7  # how many answers that question has
MOST_WILDS: Final = 3

PAUSE: Final = _group("pause, by the turns before mine", PAUSES, 4)
RIVALS: Final = _group("rivals", 5)
LEAD: Final = _group("my lead over the best rival", 21)
SUPPLY: Final = _group("cards left to draw, by whether that is all", 2, 10)
WILD_SHARE: Final = _group("wilds among unseen cards", 8)
RULE: Final = _group("malice, forced cards and a short run", 8)

HEIGHT: Final = _group("build pile height", 13)
FREE_SLOTS: Final = _group("empty build slots", 4)
HEIGHTS: Final = _group("different heights", 7)

HAND_SIZE: Final = _group("hand size", 7)
HAND_WILDS: Final = _group("wilds in hand", 5)
HAND_FACE: Final = _group("face in hand", 20)
HAND_TWINS: Final = _group("repeated cards in hand", 4)
HAND_RUNS: Final = _group("neighbouring values in hand", 4)
PILE_DEPTH: Final = _group("store pile depth", 9)
PILE_TOP: Final = _group("store pile top", WILD + 1)
PILE_STEP: Final = _group("store pile: a card against the next, by depth", 3, 13)
PILE_BLOCKS: Final = _group("store pile: cards on lower ones", 5)
PILE_WILDS: Final = _group("store pile: covered wilds", 3)

MY_UP: Final = _group("my UP", WILD + 1)
MY_STACK: Final = _group("my stack", 10)
MY_MISSING: Final = _group("cards missing to my UP, by pause", PAUSES, MISSING)
MY_LAST_CARDS: Final = _group("cards missing to my UP, by short stack", 3, MISSING)
MY_DISTANCE: Final = _group("distance to my UP, by a second pile's", 9, 3)
MY_GAPS: Final = _group("gaps to my UP, by wilds", 6, MOST_WILDS + 1)
MY_ODDS: Final = _group("odds of drawing to my UP", 10)
MY_READY: Final = _group("values I can reach, by tempo", 2, 14)
MY_NEARLY: Final = _group("values I can nearly reach", 14)
MY_COMPLETION: Final = _group("cards missing to my completing a pile", FAR + 1)
VARIETY: Final = _group("different values in my hand and on my stores", 11)
SHALLOW_VARIETY: Final = _group("the same, with the second cards of stores", 14)
STUCK_CARDS: Final = _group("hand cards out of reach, by those in reach", 6, 4)
FAR_CARDS: Final = _group("hand cards far out of reach", 6)
LIVE_TOPS: Final = _group("store tops in reach, by those nearly so", 5, 3)
BELOW_UP: Final = _group("which of the four values under my UP I hold", 16)
GAPS_COVERED: Final = _group("gaps to my UP that lie second in a store", 3)

# Each of these has one set of answers for the rival who moves first, and one for any other.
RIVAL_UP: Final = _group("rival's UP", 2, WILD + 1)
RIVAL_STACK: Final = _group("rival's stack", 2, 10)
RIVAL_MISSING: Final = _group("cards missing to the rival's UP, by pause", 2, PAUSES, MISSING)
RIVAL_THREAT: Final = _group("the same, by their lead over me", 2, 7, MISSING)
RIVAL_LAST_CARDS: Final = _group("cards missing, by the rival's short stack", 2, 3, MISSING)
RIVAL_DISTANCE: Final = _group("distance to the rival's UP, by a second pile's", 2, 9, 3)
RIVAL_ODDS: Final = _group("odds of the rival's UP", 2, 10)
RIVAL_FRESH_ODDS: Final = _group("the same, from cards that they have not yet tried", 2, 10)
RIVAL_RELIEF: Final = _group("rival's gaps, by those closed this turn", 2, 5, 3)
RIVAL_HAND: Final = _group("rival's hand size, by the wilds seen in it", 2, 7, 3)
RIVAL_READY: Final = _group("values the rival can reach", 2, 14)
RIVAL_NEARLY: Final = _group("values the rival can nearly reach", 2, 14)
RIVAL_LIVE_TOPS: Final = _group("rival's store tops in reach", 2, 5)
RIVAL_STORED: Final = _group("rival's stored cards", 2, 16)
RIVAL_BLOCKS: Final = _group("rival's stored cards on lower ones", 2, 8)
RIVAL_COMPLETION: Final = _group("cards missing to the rival's completing a pile", 2, FAR + 1)
RIVAL_OFFSET: Final = _group("my UP above the rival's", 2, 14)
RIVAL_ROUTE: Final = _group("the rival's route against mine", 2, 4, 4)
RIVAL_REACHES_MINE: Final = _group("how near the rival is to my UP's value", 2, 3)
SIZE: Final = sum(len(rows) for rows in GROUPS.values())

STACK_SIZES: Final = [0, 0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 9]
_STEPS: Final = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 9, 10, 10, 10, 10, 11, 11, 11]


def hand_features(faces: tuple[int, ...]) -> list[int]:
    numbers = [face for face in faces if face < WILD]
    values = set(numbers)
    return [
        HAND_SIZE + min(len(faces), 6),
        HAND_WILDS + min(len(faces) - len(numbers), 4),
        HAND_TWINS + min(len(numbers) - len(values), 3),
        HAND_RUNS + min(len([value for value in values if value + 1 in values]), 3),
        *[HAND_FACE + (face if face < 20 else WILD) for face in faces],
    ]


def pile_features(faces: list[int], blocks: int) -> list[int]:
    """`faces` has the top card first."""
    numbers = [face for face in faces if face < WILD]
    covered = len([face for face in faces[1:] if face >= WILD])
    found = [
        PILE_DEPTH + min(len(faces), 8),
        PILE_TOP + (min(faces[0], WILD) if faces else 0),
        PILE_BLOCKS + min(blocks, 4),
        PILE_WILDS + min(covered, 2),
    ]
    for depth in range(min(len(numbers) - 1, 3)):
        found.append(PILE_STEP + depth * 13 + _STEPS[numbers[depth + 1] - numbers[depth] + 12])
    return found


def build_features(heights: tuple[int, ...]) -> list[int]:
    return [
        FREE_SLOTS + min(heights.count(0), 3),
        HEIGHTS + min(len(set(heights)), 6),
        *[HEIGHT + height for height in heights if height],
    ]
