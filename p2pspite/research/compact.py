"""A small action space, in which a build pile is known by its height and not by its slot."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from p2pspite.research.encoding import every_move, mask_of
from p2pspite.rules import Kind, Move, Place, Rules, View, Zone
from p2pspite.rules.cards import WILD


class CompactActions:
    """A small action space that covers `view.distinct`. An action's meaning depends on the view."""

    def __init__(self, rules: Rules, seats: int) -> None:
        rules.check_seats(seats)
        self._rules, self._seats = rules, seats
        self.names: tuple[str, ...] = tuple(dict.fromkeys(self._every_name()))
        self._actions = {name: action for action, name in enumerate(self.names)}
        self._known: dict[tuple[Move, int, int], int] = {}

    def legal(self, view: View) -> dict[int, Move]:
        """The move for each legal action."""
        found: dict[int, Move] = {}
        for move in view.legal:
            is_built = move.target is not None and move.target.zone is Zone.BUILD
            key = move, view.seat, len(view.known.builds[move.pile]) if is_built else 0
            if key not in self._known:
                self._known[key] = self._actions[self._name(*key)]
            found.setdefault(self._known[key], move)
        return found

    def mask(self, view: View) -> NDArray[np.int8]:
        return mask_of(self.legal(view), len(self.names))

    def _every_name(self) -> Iterator[str]:
        rules = self._rules
        for move in every_move(rules, self._seats, 0):
            is_at_self = move.kind is Kind.SPITE and move.seat in (
                0,
                rules.partner_of(0, self._seats),
            )
            cover = move.cover_origin
            cannot_cover = 0 < cover < WILD and not rules.wild_value_bits >> cover - 1 & 1
            if not is_at_self and not cannot_cover:
                lowest = 1 if move.kind is Kind.SPITE else 0
                yield from (self._name(move, 0, each) for each in range(lowest, rules.complete_at))

    def _name(self, move: Move, seat: int, height: int) -> str:
        """Notation, with the viewer as p1, and a height only where the cards do not settle it."""
        target = move.target
        if target and target.zone is Zone.BUILD:
            is_settled = self._rules.wild_needs_cover or move.origin < WILD
            place = "" if is_settled and move.kind is not Kind.SPITE else f"on {height}"
        else:
            place = self._seen_from(seat, target)
        cards = (self._seen_from(seat, each) for each in (move.source, move.cover))
        return " ".join(part for part in (move.kind, *cards, place) if part)

    def _seen_from(self, seat: int, place: Place | None) -> str:
        if place and place.seat is not None:
            place = place._replace(seat=(place.seat - seat) % self._seats)
        return str(place or "")
