"""What has happened so far, as lines, and where on the table it last happened."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.common.text import clean
from p2pspite.rules import Event, EventKind, Kind, Move, Place, Zone
from p2pspite.session.news import Chat, News, Notice
from p2pspite.session.table_state import Stage, TableState
from p2pspite.session.tips import HOW_TO_WIN, tips_for
from p2pspite.session.words import Narrator

MAX_LINES = 2000
MAX_NOTICE = 400


class TextLine(NamedTuple):
    text: str
    style: str = ""


class GameLog:
    """Chat has lines of its own, so that moves never push it out of sight."""

    def __init__(self, *, gives_tips: bool = False) -> None:
        self.lines: deque[TextLine] = deque(maxlen=MAX_LINES)
        self.chat: deque[Chat] = deque(maxlen=MAX_LINES)
        self.said_at = 0.0
        self.added = self.said = 0  # how many lines each has ever had
        self.on_line: Callable[[str], None] | None = None
        self._gives_tips = gives_tips
        self._tips_given: set[str] = set()
        self._verdict = ""

    def add(self, text: str, style: str = "") -> None:
        self.lines.append(TextLine(text, style))
        self.added += 1
        if self.on_line:
            self.on_line(text)

    def hear(
        self, news: list[News], before: TableState, state: TableState, forced: Move | None
    ) -> None:
        """`forced` is the move that was just made for the person, if one was."""
        narrator = Narrator.at(state)
        if before.ending and not state.ending:
            self.add(f"Last game: {self._verdict}", "faint")
        if (
            state.view
            and not before.view
            and not (state.coach or state.is_practice or self._verdict)
        ):
            self.add(HOW_TO_WIN, "faint")
        if state.ending:
            self._verdict = narrator.ending(state.ending)
        for item in news:
            if isinstance(item, Chat):
                self._add_chat(Chat(clean(item.name), clean(item.text)))
            elif isinstance(item, Notice):
                self.add(clean(item.text, MAX_NOTICE), "strong")
        is_dealing = before.view is None or before.ending is not None
        events = (item for item in news if isinstance(item, Event))
        worth_telling = [e for e in events if not (is_dealing and e.kind is EventKind.UP)]
        for event, text in narrator.story(
            worth_telling, before.view.active if before.view else None
        ):
            is_forced = event.move and event.move is forced and event.seat == state.own_seat
            self.add(f"Forced: {text}" if is_forced else text, style_of(event))
        self._give_a_tip(state)

    def _add_chat(self, chat: Chat) -> None:
        self.chat.append(chat)
        self.said, self.said_at = self.said + 1, clock.now()
        if self.on_line:
            self.on_line(str(chat))

    def _give_a_tip(self, state: TableState) -> None:
        is_playing = state.stage is Stage.PLAYING and not (
            state.coach or state.autoplay or state.is_practice
        )
        if self._gives_tips and is_playing and state.view and state.view.legal:
            for subject, words in tips_for(state, state.view):
                if subject not in self._tips_given:
                    self._tips_given.add(subject)
                    self.add(f"Tip: {words}", "changed")
                    return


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
