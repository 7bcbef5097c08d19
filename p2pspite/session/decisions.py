"""What a person has to decide, and what is decided for them."""

from collections.abc import Iterable

from p2pspite.rules import Card, Kind, Move, View, Zone
from p2pspite.rules.lookup import MEMBERS


def distinct(view: View, moves: Iterable[Move]) -> list[Move]:
    """The moves, less those that only swap one build pile for another of the same height."""
    builds = view.builds
    first: dict[object, Move] = {}
    for move in moves:
        onto_build = move.target is not None and move.target.zone is Zone.BUILD
        same = (move.kind, move.source, move.cover, len(builds[move.pile])) if onto_build else move
        first.setdefault(same, move)
    return list(first.values())


def is_forced(view: View) -> bool:
    """Whether a forced card must be played before anything else."""
    return bool(view.legal) and all(move.kind is Kind.PLAY for move in view.legal)


def only_move(view: View) -> Move | None:
    """The move that the rules force, if they leave no real choice."""
    moves = distinct(view, view.legal)
    return moves[0] if len(moves) == 1 and moves[0].kind in (Kind.PLAY, Kind.SHOW) else None


def piles_for(view: View, card: Card | None) -> tuple[int, ...]:
    """The build piles that a card would go on with no other card's help."""
    if card is None:
        return ()
    slots, rules = view.known.slots, view.rules
    if not card.is_wild:
        return MEMBERS[slots[card]]
    if rules.wild_needs_cover:
        return ()
    values = MEMBERS[view.known.fitting & rules.wild_value_bits]
    return tuple(pile for value in values for pile in MEMBERS[slots[value]])
