"""What has just happened at a table: the last move, and all since the person's own last turn."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from p2pspite.common.text import count, listed
from p2pspite.present.game_log import style_of, touched
from p2pspite.present.parts import Line
from p2pspite.rules import Card, Event, Kind, Move, Place, View
from p2pspite.session.states import State
from p2pspite.session.words import Narrator, reading_time

AGAIN_SECONDS = 1.5  # at least, for each move that is shown again
MOST_LETTERS = 130  # in an account, so that it fits the smallest screen
_MOST_STEPS = 200
_EVENTS_KEPT = 8
_MOST_BLOWS = 2


class _Step(NamedTuple):
    before: View
    events: list[Event]
    after: View


class Recap:
    """It keeps the moves that a person may have missed, to tell of them or show them again."""

    def __init__(self) -> None:
        self.latest = Line("")  # the last move, in words
        self._touched: set[Place] = set()  # by that
        self.events: deque[tuple[int, Event, int]] = deque(maxlen=_EVENTS_KEPT)  # n, and the turn's
        self.past: View | None = None  # while moves are shown again
        self.progress = ""  # through those
        self._steps: deque[_Step] = deque(maxlen=_MOST_STEPS)
        self._forced: list[Card | None] = []  # the cards that have just played themselves
        self._narrator = Narrator((), None)
        self._is_own_turn = False
        self._has_struck = False  # the last move was the person's own Spite or malice

    def hear(self, events: list[Event], before: State, state: State, forced: Move | None) -> None:
        """Call it whenever the position has changed. `forced` was made for the person."""
        was_own_turn, me, self._narrator = self._is_own_turn, state.own_seat, Narrator.at(state)
        self._is_own_turn = bool(state.view and state.view.active == me)
        self._has_struck = any(event.seat == me and style_of(event) for event in events)
        if forced and forced.kind is Kind.PLAY and before.view:
            self._forced.append(before.view.card(forced))
        elif any(event.move for event in events):
            self._forced.clear()
        if before.ending or not (before.view and state.view):
            self.latest, self._touched = Line(""), set()
            self._steps.clear()
            return
        is_undone = state.view.turn < before.view.turn
        if is_undone or (was_own_turn and not self._is_own_turn):
            self._steps.clear()
        step = _Step(before.view, events, state.view)
        if any(event.move and not (was_own_turn and event.seat == me) for event in events):
            self._steps.append(step)
        self._show(step)

    @property
    def changed(self) -> set[Place]:
        """By the last move, and on the person's turn by all that they missed."""
        missed = self._missed() if self._is_own_turn and not self.past else ()
        return self._touched | touched(missed)

    @property
    def has_an_account(self) -> bool:
        return self._is_own_turn and bool(self._steps)

    @property
    def words(self) -> Line:
        """On the person's turn, a short account of the others' turns. Otherwise the last move."""
        if self.past or self._has_struck or not self.has_an_account:
            return self.latest
        blows = list(self._blows())[-_MOST_BLOWS:]
        text = " ".join(blow.text for blow in blows)
        own = listed([str(card) for card in self._forced])
        for more in filter(None, [own and f"Your {own} had to be played.", *self._turns()]):
            text = f"{text} {more}".lstrip() if len(text + more) < MOST_LETTERS else text
        return Line(text, blows[-1].style if blows else "")

    async def show_again(self, draw: Callable[[], None]) -> None:
        """Whoever cancels it clears `past`."""
        steps = list(self._steps)
        self.past, self.latest, self._touched = steps[0].before, Line(""), set()
        self.progress = count(len(steps), "move")
        draw()
        await asyncio.sleep(AGAIN_SECONDS / 3)
        for number, step in enumerate(steps, 1):
            self.past, self.progress = step.after, f"{number} of {len(steps)}"
            self._show(step)
            draw()
            await asyncio.sleep(max(AGAIN_SECONDS, reading_time(self.latest.text)))
        self.past = None

    def _show(self, step: _Step) -> None:
        active = step.before.active
        for event in step.events:
            self.events.append((self.events[-1][0] + 1 if self.events else 1, event, active))
        if told := [each for each in self._narrator.story(step.events, active) if each[0].move]:
            self.latest = Line(told[-1][1], style_of(told[-1][0]))
            self._touched = touched(step.events)
        elif not step.events:  # a move was taken back
            self.latest, self._touched = Line(""), set()

    def _missed(self) -> Iterable[Event]:
        return (event for step in self._steps for event in step.events)

    def _blows(self) -> Iterator[Line]:
        """The Spites that hit the person, and then all the malice in one sentence."""
        malicious: list[str] = []
        for step in self._steps:
            for event in step.events:
                if victim_of(event, step.before.active) != step.before.seat:
                    continue
                if style_of(event) == "malice":
                    malicious.append(self._narrator.name(event.seat or 0))
                elif event.seat != step.before.seat:
                    yield Line(self._narrator.story([event], step.before.active)[0][1], "wild")
        if malicious:
            who, cards = listed([*dict.fromkeys(malicious)]), count(len(malicious), "card")
            yield Line(f"Malice! {who} put {cards} under your stack.", "malice")

    def _turns(self) -> Iterator[str]:
        built: Counter[str] = Counter()
        from_stack: Counter[str] = Counter()
        stored = ""
        stack = "a stack" if self._steps[0].before.rules.partners else "the stack"
        for event in self._missed():
            if (move := event.move) and event.seat is not None:
                name = self._narrator.name(event.seat)
                if move.kind in (Kind.PLAY, Kind.WILD):
                    built[name] += len(event.cards)
                    from_stack[name] += move.plays_an_up_card
                elif move.kind in (Kind.STORE, Kind.SHOW):
                    built[name] += 0
                    stored = f" and stored the {move.source}" if move.source else ""
        if len(built) == 1:
            aside = f" ({from_stack.total()} from {stack})" if from_stack.total() else ""
            cards = count(built.total(), "card") if built.total() else "no card"
            yield f"{next(iter(built))} played {cards}{aside}{stored}."
        elif +built:
            parts = (f"{count(cards, 'card')} by {name}" for name, cards in (+built).items())
            yield f"Played: {', '.join(parts)}."
        elif built:
            yield "The others played no card."
        for step in self._steps:
            for event, text in self._narrator.story(step.events, step.before.active):
                if style_of(event) and victim_of(event, step.before.active) != step.before.seat:
                    yield text
        if len(built) > 1 and +from_stack:
            yield f"{listed([*+from_stack])} played from {stack}."


def victim_of(event: Event, active: int) -> int | None:
    """A Spite with no player as its target hits whoever's turn it is."""
    if not (move := event.move) or move.kind not in (Kind.SPITE, Kind.MALICE):
        return None
    return move.seat if move.seat >= 0 else None if active == event.seat else active
