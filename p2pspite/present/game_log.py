"""What has happened so far, as lines, and where on the table it last happened."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from p2pspite.common import clock
from p2pspite.common.text import clean
from p2pspite.present.parts import MAX_NOTICE, Line, Prompt
from p2pspite.rules import Event, EventKind, Kind, Move, Place, Zone
from p2pspite.session.news import Chat, News, Notice, Topic
from p2pspite.session.states import InGame, State
from p2pspite.session.words import Narrator

MAX_LINES = 2000
_Line = TypeVar("_Line")
_REFUSE = (Prompt("leave", "to refuse"),)
_PROMPTS: dict[Topic | None, tuple[Prompt, ...]] = {
    Topic.PRACTICE: (Prompt("leave", "to go back"),),
    Topic.OTHER_SCORE: _REFUSE,
    Topic.NO_TIME_TO_READ: _REFUSE,
}


class GameLog:
    """The news in words. Chat has lines of its own, so that moves never push it out of sight."""

    def __init__(self) -> None:
        self.lines: deque[Line] = deque(maxlen=MAX_LINES)
        self.chat: deque[Chat] = deque(maxlen=MAX_LINES)
        self.said_at = 0.0
        self.added = self.said = 0  # how many lines each has ever had
        self.last_game: State | None = None  # once its result is gone, until another is shown

    @property
    def verdict(self) -> str:
        game = self.last_game
        return Narrator.at(game).ending(game.ending) if game and game.ending else ""

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.added += 1

    def hear(self, news: list[News], before: State, state: State, forced: Move | None) -> None:
        """`forced` is the move that was just made for the person, if one was."""
        if before.ending and not state.ending:
            self.last_game = before
            self.add(Line(f"Last game: {self.verdict}", "faint"))
        if state.view or state.ending or isinstance(state, InGame):
            self.last_game = None
        for item in news:
            if isinstance(item, Chat):
                self.chat.append(Chat(clean(item.name), clean(item.text)))
                self.said, self.said_at = self.said + 1, clock.now()
            elif isinstance(item, Notice):
                self.add(Line(clean(item.text, MAX_NOTICE), "strong", _PROMPTS.get(item.topic, ())))
        if events := [item for item in news if isinstance(item, Event)]:
            self._tell(events, before, state, forced)

    def _tell(self, events: list[Event], before: State, state: State, forced: Move | None) -> None:
        is_dealing = before.view is None or before.ending is not None
        worth_telling = [e for e in events if not (is_dealing and e.kind is EventKind.UP)]
        active = before.view.active if before.view else None
        for event, text in Narrator.at(state).story(worth_telling, active):
            is_forced = event.move and event.move is forced and event.seat == state.own_seat
            self.add(Line(f"Forced: {text}" if is_forced else text, style_of(event)))


def last(lines: deque[_Line], ever: int, most: int) -> list[tuple[int, _Line]]:
    """The last of a log's lines, each with its number. It has had so many `ever`."""
    return [(ever - back, each) for back, each in enumerate(islice(reversed(lines), most))][::-1]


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
