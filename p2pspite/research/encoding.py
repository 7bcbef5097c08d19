"""Moves as numbers and views as arrays, the same in both research adapters and at a real table."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from p2pspite.rules import IllegalMove, Move, Phase, Rules, View, moves
from p2pspite.rules.cards import FACE, WILD
from p2pspite.rules.moves import FROM_STORE, FROM_UP
from p2pspite.rules.spites import SPITES, Aim

Array = NDArray[np.float32]

_STORE_DEPTH = 3
_FEWEST_FACES = 20  # fixed, so that a new card changes nothing for rules that lack it
_PHASES = list(Phase)


class Encoding:
    """For one rule set and number of seats. Seats are counted from the viewer, who is `p1`."""

    def __init__(self, rules: Rules, seats: int) -> None:
        rules.check_seats(seats)
        self.rules, self.seats = rules, seats
        self._moves = [tuple(_every_move(rules, seats, seat)) for seat in range(seats)]
        self._actions = [{move: n for n, move in enumerate(own)} for own in self._moves]
        self.moves: tuple[Move, ...] = self._moves[0]
        faces = self._faces = max(_FEWEST_FACES, rules.faces[-1] + 1)
        self.shapes: dict[str, tuple[int, ...]] = {
            "phase": (len(_PHASES),),
            "active": (seats,),
            "hands": (seats, faces),
            "up": (seats, faces),
            "stacks": (seats, faces),
            "stores": (seats, rules.store_piles, faces),
            "store_tops": (seats, rules.store_piles, _STORE_DEPTH, faces),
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

    def move(self, action: int, seat: int) -> Move:
        """What an action means when `seat` takes it."""
        if not isinstance(action, int | np.integer) or not 0 <= action < len(self.moves):
            raise IllegalMove(
                f"An action is a whole number from 0 to {len(self.moves) - 1}, not {action!r}."
            )
        return self._moves[seat][action]

    def action(self, move: Move, seat: int) -> int:
        return self._actions[seat][move]

    def mask(self, view: View) -> NDArray[np.int8]:
        """1 for each legal action, and 0 for the others."""
        mask = np.zeros(len(self.moves), np.int8)
        mask[[self._actions[view.seat][move] for move in view.legal]] = 1
        return mask

    def split(self, observation: Array) -> dict[str, Array]:
        """The observation's named parts, which share its memory."""
        return {
            name: observation[span].reshape(self.shapes[name]) for name, span in self._spans.items()
        }

    def observe(self, view: View) -> Array:
        """Counts of cards by face, where face 0 counts the cards that the seat does not know."""
        game, rules = view.known, self.rules
        observation = np.zeros(self.size, np.float32)
        parts = self.split(observation)
        order = [(view.seat + step) % self.seats for step in range(self.seats)]
        stores = [pile for seat in order for pile in game.stores[seat]]
        tops = [pile[::-1][depth : depth + 1] for pile in stores for depth in range(_STORE_DEPTH)]
        for name, piles in {
            "hands": [game.hands[seat] for seat in order],
            "up": [game.stacks[seat][:1] for seat in order],
            "stacks": [game.stacks[seat] for seat in order],
            "stores": stores,
            "store_tops": tops,
            "discard": [game.discard],
        }.items():
            cells = [row * self._faces + (c & FACE) for row, pile in enumerate(piles) for c in pile]
            np.add.at(observation[self._spans[name]], cells, np.float32(1))
        for slot, pile in enumerate(game.builds):
            parts["builds"][slot, len(pile)] = 1
        parts["phase"][_PHASES.index(view.phase)] = 1
        parts["active"][order.index(view.active)] = 1
        parts["draw"][0] = view.draw_size
        parts["limits"][:] = (
            game.moves_this_turn / rules.moves_per_turn,
            game.shows / (rules.stalemate_rounds * self.seats),
            game.turn / rules.turn_limit,
        )
        return observation


def payoffs(winner: int | None, seats: int) -> list[float]:
    """1 for the winner, paid in equal parts by the others."""
    if winner is None:
        return [0.0] * seats
    return [1.0 if seat == winner else -1 / (seats - 1) for seat in range(seats)]


def _every_move(rules: Rules, seats: int, viewer: int) -> Iterator[Move]:
    order = [(viewer + step) % seats for step in range(seats)]
    builds, stores = range(rules.build_piles), range(rules.store_piles)
    on_table = [FROM_UP, *(FROM_STORE + pile for pile in stores)]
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
        origins = [*wilds, *(on_table if storable else [FROM_UP])]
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
