"""Moves as numbers and views as arrays, the same in both research adapters and at a real table."""

import math
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from p2pspite.research.cells import STORE_DEPTH, Cells, marked
from p2pspite.rules import Game, IllegalMove, Move, Phase, Result, Rules, View, moves
from p2pspite.rules.cards import WILD
from p2pspite.rules.knowledge import Knowledge
from p2pspite.rules.moves import FROM_UP, Moves, up_of
from p2pspite.rules.spites import SPITES, Aim

Array = NDArray[np.float32]

_FEWEST_FACES = 20  # fixed, so that a new card changes nothing for rules that lack it
_COUNT, _BYTE = np.dtype("<u2"), np.dtype(np.int8)
_WHOLE = (int, np.integer)


class Encoding:
    """Moves as numbers and views as arrays, for one rule set and number of seats.

    Seats are counted from the viewer, who is `p1`.
    """

    def __init__(self, rules: Rules, seats: int) -> None:
        rules.check_seats(seats)
        rules = rules.for_table(seats)
        self.rules, self.seats = rules, seats
        self._moves = [tuple(every_move(rules, seats, seat)) for seat in range(seats)]
        self._actions = [{move: n for n, move in enumerate(own)} for own in self._moves]
        self.moves: tuple[Move, ...] = self._moves[0]
        faces = max(_FEWEST_FACES, rules.faces[-1] + 1)
        self.shapes: dict[str, tuple[int, ...]] = {
            "phase": (len(Phase),),
            "active": (seats,),
            "hands": (seats, faces),
            "up": (seats, faces),
            "stacks": (seats, faces),
            "stores": (seats, rules.store_piles, faces),
            "store_tops": (seats, rules.store_piles, STORE_DEPTH, faces),
            "builds": (rules.build_piles, rules.complete_at + 1),
            "discard": (faces,),
            "draw": (1,),
            "limits": (3,),
        }
        self._spans: dict[str, slice] = {}
        self.size = 0
        for name, shape in self.shapes.items():
            self._spans[name] = slice(self.size, self.size + math.prod(shape))
            self.size += math.prod(shape)
        self._starts = {name: span.start for name, span in self._spans.items()}
        self._cells = Cells(self._starts, self.size, faces, rules.complete_at + 1)

    def move(self, action: int, seat: int) -> Move:
        """What an action means when `seat` takes it."""
        if not isinstance(action, _WHOLE) or not 0 <= int(action) < len(self.moves):
            raise IllegalMove(
                f"An action is a whole number from 0 to {len(self.moves) - 1}, not {action!r}."
            )
        return self._moves[seat][action]

    def action(self, move: Move, seat: int) -> int:
        return self._actions[seat][move]

    def legal(self, view: View) -> dict[int, Move]:
        """The move for each legal action."""
        actions = self._actions[view.seat]
        return {actions[move]: move for move in view.legal}

    def mask(self, view: View) -> NDArray[np.int8]:
        """1 for each legal action, and 0 for the others."""
        return self.mask_for(view.legal, view.seat)

    def mask_for(self, legal: Moves, seat: int) -> NDArray[np.int8]:
        return np.frombuffer(marked(legal, self._actions[seat]), _BYTE)

    def split(self, observation: Array) -> dict[str, Array]:
        """The observation's named parts, which share its memory."""
        return {
            name: observation[span].reshape(self.shapes[name]) for name, span in self._spans.items()
        }

    def observe(self, view: View) -> Array:
        """Counts of cards by face, where face 0 counts the cards that the seat does not know."""
        return self.seen_in(view.known, view.seat)

    def seen_in(self, game: Game | Knowledge, seat: int) -> Array:
        """The same as `observe(game.view(seat))`, and quicker."""
        cells = np.frombuffer(self._cells.as_seen(game, seat), _COUNT).astype(np.float32)
        rules, limits = self.rules, self._starts["limits"]
        cells[limits] = game.moves_this_turn / rules.moves_per_turn
        cells[limits + 1] = game.shows / (rules.stalemate_rounds * self.seats)
        cells[limits + 2] = game.turn / rules.turn_limit
        return cells


def mask_of(actions: Iterable[int], size: int) -> NDArray[np.int8]:
    mask = bytearray(size)
    for action in actions:
        mask[action] = 1
    return np.frombuffer(mask, _BYTE)


def payoffs(result: Result | None, seats: int) -> list[float]:
    """1 for each winner, paid in equal parts by the others."""
    if not (winners := result.winners if result else ()):
        return [0.0] * seats
    share = len(winners) / (seats - len(winners))
    return [1.0 if seat in winners else -share for seat in range(seats)]


def every_move(rules: Rules, seats: int, viewer: int) -> Iterator[Move]:
    order = [(viewer + step) % seats for step in range(seats)]
    builds, stores = range(rules.build_piles), range(rules.store_piles)
    partner = rules.partner_of(viewer, seats)
    ups = [FROM_UP] if partner is None else [FROM_UP, up_of(partner)]
    on_table = [up + place for up in ups for place in range(1 + rules.store_piles)]
    numbers = [face for face in rules.faces if face < WILD]
    wilds = [face for face in rules.faces if face >= WILD]
    yield moves.PASS
    yield moves.SHOW
    for origin, pile in product(
        [*(numbers if rules.wild_needs_cover else rules.faces), *on_table], builds
    ):
        yield moves.play(origin, pile)
    if rules.wild_needs_cover and wilds:
        storable = any(map(rules.can_store, wilds))
        origins = [*wilds, *(on_table if storable else ups)]
        for origin, cover, pile in product(origins, [*numbers[2:], *on_table], builds):
            if origin != cover:
                yield moves.wild(origin, cover, pile)
    for face, pile in product(rules.faces, stores):
        if rules.can_store(face):
            yield moves.store(face, pile)
    if rules.malice:
        yield from map(moves.malice, order)
    for face in rules.faces:
        if face.is_spite:
            aim = SPITES[face].aim
            piles = stores if aim is Aim.STORE else builds if aim is Aim.BUILD else [None]
            for target in product(order if aim in (Aim.SEAT, Aim.STORE) else [None], piles):
                yield moves.spite(face, *target)
