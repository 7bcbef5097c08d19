"""Small sets as bits of an integer, and tables that fill themselves.

A search asks the same few questions millions of times, and a look-up is the quickest answer.
"""

from collections.abc import Callable, Iterable
from typing import Final, TypeVar

_Answer = TypeVar("_Answer")
_MOST_KEPT: Final = 1 << 14

BIT: Final = tuple(1 << number for number in range(32))


class Lookup(dict[int, _Answer]):
    """`table[key]` is `work_out(key)`, remembered. It is quicker than `functools.cache`."""

    __slots__ = ("_work_out",)

    def __init__(self, work_out: Callable[[int], _Answer]) -> None:
        self._work_out = work_out

    def __missing__(self, key: int) -> _Answer:
        if len(self) >= _MOST_KEPT:
            self.clear()
        answer = self[key] = self._work_out(key)
        return answer


def bits(numbers: Iterable[int]) -> int:
    return sum({1 << number for number in numbers})


# The reverse of `bits`, in rising order.
MEMBERS: Final = Lookup(lambda found: tuple(n for n in range(found.bit_length()) if found >> n & 1))
