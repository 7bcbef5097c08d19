"""Filling in an observation's cells. It is compiled with the rules core."""

from typing import Final

from p2pspite.rules.cards import FACE, Pile
from p2pspite.rules.native import mypyc_attr

STORE_DEPTH: Final = 3


@mypyc_attr(serializable=True)
class Cells:
    """Fills in an observation. `starts` has the first cell of each of its parts."""

    def __init__(self, starts: dict[str, int], size: int, faces: int, heights: int) -> None:
        self._hands, self._up, self._stacks = starts["hands"], starts["up"], starts["stacks"]
        self._stores, self._tops = starts["stores"], starts["store_tops"]
        self._builds, self._discard = starts["builds"], starts["discard"]
        self._faces, self._heights = faces, heights
        self._size = size

    def of_cards(
        self,
        viewer: int,
        hands: tuple[Pile, ...],
        stacks: tuple[Pile, ...],
        stores: tuple[tuple[Pile, ...], ...],
        builds: tuple[Pile, ...],
        discard: Pile,
    ) -> bytearray:
        """Two bytes for each cell, the low one first: nothing else is as quick to write."""
        cells, faces, seats = bytearray(2 * self._size), self._faces, len(hands)
        counts = [0] * faces
        _count(cells, self._discard, discard, counts)
        for slot, pile in enumerate(builds):
            cells[2 * (self._builds + slot * self._heights + len(pile))] = 1
        row = 0
        for step in range(seats):
            seat = (viewer + step) % seats
            _count(cells, self._hands + step * faces, hands[seat], counts)
            _count(cells, self._stacks + step * faces, stacks[seat], counts)
            if stacks[seat]:
                cells[2 * (self._up + step * faces + (stacks[seat][0] & FACE))] = 1
            for pile in stores[seat]:
                _count(cells, self._stores + row * faces, pile, counts)
                for depth in range(min(len(pile), STORE_DEPTH)):
                    top = pile[len(pile) - 1 - depth] & FACE
                    cells[2 * (self._tops + (row * STORE_DEPTH + depth) * faces + top)] = 1
                row += 1
        return cells


def _count(cells: bytearray, start: int, pile: Pile, counts: list[int]) -> None:
    """`counts` is all zeros before and after. Writing a cell is what takes the time."""
    for card in pile:
        counts[card & FACE] += 1
    for card in pile:
        if count := counts[card & FACE]:
            cells[2 * (start + (card & FACE))] = count & 255
            if count > 255:
                cells[2 * (start + (card & FACE)) + 1] = count >> 8
            counts[card & FACE] = 0
