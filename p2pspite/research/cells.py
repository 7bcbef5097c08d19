"""Filling in an observation's cells, and a mask's. It is compiled with the rules core."""

from typing import Final

from p2pspite.rules.cards import FACE, SEEN, Pile
from p2pspite.rules.knowledge import Knowledge
from p2pspite.rules.moves import Move, Moves
from p2pspite.rules.native import mypyc_attr
from p2pspite.rules.state import Phase, State, shows_phase

STORE_DEPTH: Final = 3

_PHASES: Final = {phase: number for number, phase in enumerate(Phase)}
_PLAY: Final = Phase.PLAY


@mypyc_attr(serializable=True)
class Cells:
    """Fills in an observation. `starts` has the first cell of each of its parts."""

    def __init__(self, starts: dict[str, int], size: int, faces: int, heights: int) -> None:
        self._phase, self._active, self._draw = starts["phase"], starts["active"], starts["draw"]
        self._hands, self._up, self._stacks = starts["hands"], starts["up"], starts["stacks"]
        self._stores, self._tops = starts["stores"], starts["store_tops"]
        self._builds, self._discard = starts["builds"], starts["discard"]
        self._faces, self._heights = faces, heights
        self._size = size

    def as_seen(self, game: State | Knowledge, viewer: int) -> bytearray:
        """Two bytes for each cell, the low one first: nothing else is as quick to write.

        Of a whole game it hides what a `View` would, as making one would double its time.
        """
        cells, faces, seats = bytearray(2 * self._size), self._faces, len(game.hands)
        phase = game.phase if shows_phase(viewer, game.to_act, game.active) else _PLAY
        cells[2 * (self._phase + _PHASES[phase])] = 1
        cells[2 * (self._active + (game.active - viewer) % seats)] = 1
        _put(cells, self._draw, len(game.draw))
        counts = [0] * faces
        _count(cells, self._discard, game.discard, counts, True)
        for slot, pile in enumerate(game.builds):
            cells[2 * (self._builds + slot * self._heights + len(pile))] = 1
        row = 0
        for step in range(seats):
            seat = (viewer + step) % seats
            stack = game.stacks[seat]
            _count(cells, self._hands + step * faces, game.hands[seat], counts, seat == viewer)
            _count(cells, self._stacks + step * faces, stack, counts, False)
            if stack:
                cells[2 * (self._up + step * faces + _face(stack[0], False))] = 1
            for pile in game.stores[seat]:
                _count(cells, self._stores + row * faces, pile, counts, True)
                for depth in range(min(len(pile), STORE_DEPTH)):
                    top = pile[len(pile) - 1 - depth] & FACE
                    cells[2 * (self._tops + (row * STORE_DEPTH + depth) * faces + top)] = 1
                row += 1
        return cells


def marked(moves: Moves, actions: dict[Move, int]) -> bytearray:
    """1 for the action of each of the moves, and 0 for the other actions."""
    mask = bytearray(len(actions))
    for move in moves:
        mask[actions[move]] = 1
    return mask


def _count(cells: bytearray, start: int, pile: Pile, counts: list[int], is_open: bool) -> None:
    """`counts` is all zeros before and after. Writing a cell is what takes the time."""
    for card in pile:
        face = _face(card, is_open)
        counts[face] = counts[face] + 1
    for card in pile:
        face = _face(card, is_open)
        if count := counts[face]:
            _put(cells, start + face, count)
            counts[face] = 0


def _face(card: int, is_open: bool) -> int:
    return card & FACE if is_open or card & SEEN else 0


def _put(cells: bytearray, cell: int, count: int) -> None:
    cells[2 * cell] = count & 255
    if count > 255:
        cells[2 * cell + 1] = count >> 8
