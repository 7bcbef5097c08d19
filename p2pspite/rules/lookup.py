"""Small sets as bits of an integer, and tables that fill themselves.

A search asks the same few questions millions of times, and a look-up is the quickest answer.
"""

from collections.abc import Callable, Iterable
from typing import Any, Final, Generic, TypeVar

from p2pspite.rules.cards import BY_FACE, FACE, SPITE_FACES, WILD, WILD_FACES, Pile

_Answer = TypeVar("_Answer")
_MOST_KEPT: Final = 1 << 14

BIT: Final = tuple(1 << number for number in range(32))
# Compiled code reads a constant quickly only from a module that is compiled too.
SPITE_BITS: Final[int] = SPITE_FACES
NUMBER_BITS: Final[int] = ~WILD_FACES


class Lookup(dict[int, _Answer]):
    """A table that fills itself from `work_out(key)`. It is quicker than `functools.cache`."""

    __slots__ = ("_work_out",)

    def __init__(self, work_out: Callable[[int], _Answer]) -> None:
        self._work_out = work_out

    def __missing__(self, key: int) -> _Answer:
        if len(self) >= _MOST_KEPT:
            self.clear()
        answer = self[key] = self._work_out(key)
        return answer


class Shelf(Generic[_Answer]):
    """A Lookup for small keys. Compiled, `at` is several times as quick."""

    def __init__(self, work_out: Callable[[int], _Answer]) -> None:
        self._work_out = work_out
        self._answers: list[_Answer | None] = []

    def at(self, key: int) -> _Answer:
        answers = self._answers
        if key < len(answers):
            answer = answers[key]
            if answer is not None:
                return answer
        else:
            answers += [None] * (key + 1 - len(answers))
        answers[key] = fresh = self._work_out(key)
        return fresh


def bits(numbers: Iterable[int]) -> int:
    return sum({1 << number for number in numbers})


# The reverse of `bits`, in rising order.
MEMBERS: Final = Lookup(lambda found: tuple(n for n in range(found.bit_length()) if found >> n & 1))
# The same, quicker, for sets of numbered faces or slots, and for sets of wilds shifted down.
NUMBERS: Final[Shelf[tuple[int, ...]]] = Shelf(MEMBERS.__getitem__)
WILDS: Final[Shelf[tuple[int, ...]]] = Shelf(lambda found: MEMBERS[found << WILD])

_CARDS: Final[tuple[Any, ...]] = BY_FACE


def cards_in(pile: Pile) -> tuple[Any, ...]:
    """Each `Card` whose face is known."""
    return tuple([_CARDS[card & FACE] for card in pile if card & FACE])


def as_cards(stack: Pile, hand: Pile, stores: tuple[Pile, ...]) -> tuple[object, ...]:
    """One seat's piles of `Card`, with None for a face that is not known."""
    return (
        tuple([_CARDS[card & FACE] for card in stack]),
        tuple([_CARDS[card & FACE] for card in hand]),
        tuple([cards_in(pile) for pile in stores]),
    )
