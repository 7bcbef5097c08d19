"""The moves that are made for a person: forced ones, armed Spites, and those asked for ahead.

It sits between a front end and its session, and like the front end it only gives commands.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.present import arming
from p2pspite.rules import Card, Event, Kind, Move, View
from p2pspite.session.base import Session
from p2pspite.session.commands import Cancel, Choose
from p2pspite.session.decisions import only_move
from p2pspite.session.states import Playing, State
from p2pspite.session.words import Narrator, reading_time

FORCED_SECONDS = 0.3
MAX_AHEAD = 8


class MoveAhead(NamedTuple):
    """A move that was asked for while the table was catching up."""

    label: str
    make: Callable[[], bool]  # gives whether those after it may follow


class Assistant:
    """Makes the moves that need no decision, or that the person has decided beforehand."""

    def __init__(
        self,
        session: Session,
        auto_forced: bool,
        acting: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """A move that it makes by itself is made inside `acting`, which shows any refusal."""
        self.armed: set[Card] = set()
        self.made: Move | None = None  # chosen in this position, and not yet seen on the table
        self.ahead: list[MoveAhead] = []
        self.forced: Move | None = None  # the same, if it was made for the person
        self._session = session
        self._auto_forced = auto_forced
        self._acting = acting
        self._timer: asyncio.TimerHandle | None = None

    @property
    def view(self) -> View | None:
        """The view, while the person plays the seat."""
        state = self._session.state
        return state.view if isinstance(state, Playing) and not state.own.autoplay else None

    def choose(self, move: Move) -> None:
        self.made = move
        try:
            self._session.do(Choose(move))
        except SpiteError:
            self.made = None
            raise

    def cancel(self) -> str:
        """Take back whatever waits, and say what that was."""
        waiting, self.ahead = len(self.ahead), []
        if (chosen := chosen_in(self._session.state)) or not waiting:
            self.armed -= {chosen.source.card} if chosen and chosen.source else set()
            self._session.do(Cancel())
            self.made, waiting = None, waiting + 1
        return "Your moves are taken back." if waiting > 1 else "Your move is taken back."

    def add_ahead(self, move: MoveAhead) -> None:
        self.ahead = [*self.ahead, move][:MAX_AHEAD]

    def arm(self, card: Card) -> None:
        self.armed.add(card)
        self._fire_armed()

    def plays_itself(self, view: View) -> Move | None:
        return only_move(view) if self._auto_forced and not self._session.state.lesson else None

    def move_on(self, events: Sequence[Event], before: State) -> str:
        """The position has changed: drop what was meant for the old one.

        Gives words for it, if a Spite has overtaken a move.
        """
        view = self._session.state.view
        is_spited = view and any(e.move and view.active == view.seat != e.seat for e in events)
        if is_spited or not is_same_turn(before, self._session.state):
            self.ahead.clear()
        made, self.made, self.forced = self.made, None, None
        self.armed &= set(view.hand if view and not view.result else ())
        return _overtaking(events, before) if made else ""

    def act(self) -> None:
        """Call it after each change of the session's state."""
        if self._timer:
            self._timer.cancel()
        if not (view := self.view) or not view.legal:
            return
        loop = asyncio.get_running_loop()
        if move := self.plays_itself(view):
            state = self._session.state
            delay = min(state.table.settings.pace, FORCED_SECONDS)
            if state.waits_for_reading:
                delay = reading_time(forced_in_words(state, view, move))
            self._timer = loop.call_later(delay, self._force)
        elif self.ahead:
            self._timer = loop.call_later(0, self._catch_up)
        else:
            # This is inside the session's own call, and a refusal must not travel back into it.
            with suppress(SpiteError):
                self._fire_armed()

    def _catch_up(self) -> None:
        with self._acting():
            # A refusal drops the moves that were asked for after it.
            (first, *rest), self.ahead = self.ahead, []
            if first.make() and (view := self.view) and view.active == view.seat:
                self.ahead = rest
        self.act()

    def _force(self) -> None:
        if (view := self.view) and (move := self.plays_itself(view)):
            self.forced = move
            # The session may have closed since, and the reply would go to another screen.
            with self._acting(), suppress(SpiteError):
                self.choose(move)

    def _fire_armed(self) -> None:
        if (view := self.view) and not self.made and (move := arming.due(view, self.armed)):
            self.choose(move)


def forced_in_words(state: State, view: View, move: Move) -> str:
    if move.kind is Kind.PLAY:
        return f"Forced: the {view.card(move)} plays itself."
    return f"Forced: {Narrator.at(state).option(view, move)}."


def chosen_in(state: State) -> Move | None:
    return state.chosen if isinstance(state, Playing) else None


def has_moved(before: State, after: State) -> bool:
    """It notices a new stage or an undo, which come with no event."""

    def position(view: View | None) -> object:
        return view and (
            view.turn,
            view.builds,
            [p.stores for p in view.players],
            len(view.discard),
        )

    return before.stage is not after.stage or position(before.view) != position(after.view)


def is_same_turn(before: State, after: State) -> bool:
    turns = [state.view and state.view.turn for state in (before, after)]
    return turns[0] is not None and turns[0] == turns[1] and before.stage is after.stage


def _overtaking(events: Sequence[Event], before: State) -> str:
    first, view = next((event for event in events if event.move), None), before.view
    if not (view and first and first.move and first.seat is not None):
        return ""
    whose, spite = Narrator.at(before).whose, first.move.source
    if first.move.kind is not Kind.SPITE or first.seat == view.active:
        return ""
    if first.seat == view.seat and before.own.is_shared:
        return ""
    if first.seat == view.seat:
        return f"Your {spite} came first, so {whose(view.active)} chosen move is not made."
    return f"{whose(first.seat)} {spite} came first, so your move is not made."
