"""What has happened so far, as lines, and where on the table it last happened."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from p2pspite.rules import Event, EventKind, Kind, Place, Zone

MAX_LINES = 2000


class TextLine(NamedTuple):
    text: str
    style: str = ""


class GameLog:
    def __init__(self) -> None:
        self.lines: deque[TextLine] = deque(maxlen=MAX_LINES)
        self.on_line: Callable[[str], None] | None = None

    def add(self, text: str, style: str = "") -> None:
        self.lines.append(TextLine(text, style))
        if self.on_line:
            self.on_line(text)


def style_of(event: Event) -> str:
    kind = event.move.kind if event.move else None
    return "wild" if kind is Kind.SPITE else "malice" if kind is Kind.MALICE else ""


def touched(events: Iterable[Event]) -> set[Place]:
    """The places that the events changed. A seat's place is its UP card."""
    places = set()
    for event in events:
        if event.kind is EventKind.UP:
            places.add(Place(Zone.SEAT, seat=event.seat))
        for place in (event.move.source, event.move.cover, event.move.target) if event.move else ():
            if place and place.zone is Zone.STORE and place.seat is None:
                places.add(place._replace(seat=event.seat))
            elif place and place.zone not in (Zone.HAND, Zone.UP):
                places.add(place)
    return places
