"""Faces, and the integers that stand for single cards inside a game.

A card on the table is one integer: `serial << 6 | SEEN | face`. The serial is its place in a
shuffle, so it says nothing of the face. SEEN marks a card that every player has been shown. The
face is 0 where it is not known.
"""

from enum import IntEnum
from typing import Final


class Card(IntEnum):
    """A card's face. The numbered faces equal their numbers."""

    ONE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    ELEVEN = 11
    TWELVE = 12
    THIRTEEN = 13
    WILD = 14
    STOP = 15
    STEAL = 16
    SWAP = 17
    BURY = 18
    SWEEP = 19

    @property
    def is_wild(self) -> bool:
        """True for the plain wild and for every Spite."""
        return self >= WILD

    @property
    def is_spite(self) -> bool:
        return self > WILD

    def __str__(self) -> str:
        return self.name.lower() if self.is_wild else str(self.value)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Card.{self.name}"


HIGHEST: Final = 13
WILD: Final = 14
FACE_COUNT: Final = len(Card) + 1
WILD_FACES: Final = (1 << FACE_COUNT) - (1 << WILD)  # sets of faces, as bits
SPITE_FACES: Final = WILD_FACES - (1 << WILD)

FACE: Final = 31
SEEN: Final = 32
SERIAL_SHIFT: Final = 6

BY_NAME = {str(card): card for card in Card}
BY_FACE: tuple[Card | None, ...] = (None, *Card)

Pile = tuple[int, ...]


def is_open(card: int) -> bool:
    """Whether every player knows this card's face."""
    return card & SEEN != 0 and card & FACE != 0


def serial(card: int) -> int:
    return card >> SERIAL_SHIFT


def spread(counts: tuple[int, ...] | list[int]) -> list[int]:
    """Counts by face, as a sorted list of faces."""
    return [face for face, count in enumerate(counts) for _ in range(count)]
