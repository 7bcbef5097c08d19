"""What happens in a game, as one seat hears of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from p2pspite.rules.cards import BY_FACE, FACE, Card, Pile, serial
from p2pspite.rules.moves import Move


class EventKind(StrEnum):
    TURN = "turn"  # `seat` starts a turn
    DRAW = "draw"  # `seat` draws `cards`, which are None to everyone else
    MOVE = "move"  # `seat` makes `move`, which moves or shows `cards`; never a pass
    UP = "up"  # `seat` has a new UP card
    COMPLETE = "complete"  # `seat` completes a build pile of `cards`
    SHUFFLE = "shuffle"  # `cards` are shuffled into the draw pile
    REDEAL = "redeal"  # every hidden card is dealt afresh
    LEAVE = "leave"  # `seat` leaves, and its `cards` are discarded
    END = "end"  # the game is over, and `seat` is the winner, if there is one


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that has happened, as a seat hears of it."""

    kind: EventKind
    seat: int | None = None
    move: Move | None = None
    cards: tuple[Card | None, ...] = ()


class Note(NamedTuple):
    """An event as the game writes it down, before it is told to any one seat."""

    kind: EventKind
    seat: int | None = None
    move: Move | None = None
    cards: Pile = ()


def narrate(
    notes: Iterable[Note], seat: int | None, faces: Mapping[int, int] | None = None
) -> list[Event]:
    """The notes as `seat` may hear them. `faces`, by serial, fills in cards opened since."""
    known = faces or {}
    events = []
    for note in notes:
        if note.kind is EventKind.DRAW and note.seat != seat:
            cards: tuple[Card | None, ...] = (None,) * len(note.cards)
        else:
            cards = tuple(BY_FACE[card & FACE or known.get(serial(card), 0)] for card in note.cards)
        events.append(Event(note.kind, note.seat, note.move, cards))
    return events
