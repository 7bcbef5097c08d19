"""Stepping through a recorded game, with or without a coach."""

import asyncio
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.common.levels import bot_for
from p2pspite.common.text import count
from p2pspite.present.comments import comment_on, outcome, play_and_luck
from p2pspite.present.game_log import style_of
from p2pspite.present.parts import Action, Call, Form, Line, Row, actions_in, button, field
from p2pspite.present.presenter import FormPresenter, FrontEnd, Presenter
from p2pspite.review.coach import Judged
from p2pspite.review.game_review import GameReview, review_of
from p2pspite.review.replay import Replay, replay_of
from p2pspite.rules import Card, Game, Move, Player, View
from p2pspite.rules.cards import BY_FACE, FACE, Pile
from p2pspite.session.commands import Command
from p2pspite.session.practice import Practice
from p2pspite.session.words import Narrator, faces

MOST_LISTED = 3


class Study(Presenter):
    """A replay. With a review it opens at an overview, and marks each mistake on the table.

    Given a `move`, it opens just before that one, and marks it however little it cost.
    """

    def __init__(
        self,
        front: FrontEnd,
        replay: Replay,
        seat: int,
        review: GameReview | None = None,
        move: int = 0,
    ) -> None:
        super().__init__(front)
        self.replay, self.review, self.seat = replay, review, seat
        self.title = "Review" if review else "Replay"
        self.at, self.last = max(move - 1, 0), len(replay.frames) - 1
        self.is_at_overview = review is not None and not move
        self._pointed_at = move
        self.position_text = ""  # while the person has asked for it
        self.shows_piles = False
        # A guest sees only what their seat saw, as does one whose game can still be resumed.
        self._shows_all = not (front.is_guest or replay.can_go_on)
        self.shows_more = False  # where a front end keeps `more` behind a button

    # What is shown

    @property
    def game(self) -> Game:
        return self.replay.frames[self.at].game

    @property
    def players(self) -> list[Player]:
        """With every face that the record opens, if this person may see them."""
        game, seen = self.game, self.game.view(self.seat).players
        if not self._shows_all:
            return list(seen)
        piles = zip(seen, game.stacks, game.hands, strict=True)
        return [Player(p.seat, p.playing, opened(s), opened(h), p.stores) for p, s, h in piles]

    @property
    def where(self) -> str:
        words = f"Move {self.at} of {self.last}."
        if self.at == self.last:
            words += f" {outcome(self.replay)}"
        if each := self._decision:
            words += f" {self.replay.names[self.seat]}'s chance: {each.win_chance:.0%}."
        return words

    @property
    def face_down(self) -> list[str]:
        """The stacks and the draw pile, if they are shown."""
        names, draw = self.replay.names, faces(opened(self.game.draw)) or "nothing"
        stacks = [f"{names[p.seat]}'s stack: {faces(p.stack)}" for p in self.players if p.stack]
        return [*stacks, f"Next to be drawn: {draw}"] if self._shows_all else []

    def story(self, at: int) -> list[Line]:
        """What led to that position."""
        if not at:
            return [Line("The cards are dealt.", "faint")]
        events, active = self.replay.frames[at].events, self.replay.frames[at - 1].game.active
        told = Narrator(self.replay.names, None).story(events, active)
        return [Line(text, style_of(event)) for event, text in told]

    @property
    def remarks(self) -> list[Line]:
        """The coach's, if the move from here was a mistake."""
        if not (self.review and (each := self._decision) and each in self._marked):
            return []
        return [Line(words, "warning") for words in comment_on(self.review, each)]

    @property
    def better_move(self) -> Move | None:
        each = self._decision
        return each.best if each and each in self._marked else None

    @property
    def _decision(self) -> Judged | None:
        """The seat's, in the position that is shown."""
        own = self.review.of_seat(self.seat) if self.review else []
        return next((each for each in own if each.n == self.at + 1), None)

    @property
    def _marked(self) -> list[Judged]:
        return self.review.marked(self.seat, self._pointed_at) if self.review else []

    # What is offered

    def actions(self) -> Iterator[Action]:
        yield from self.bar()
        yield from self.more()
        if self.review and self.is_at_overview:
            yield from actions_in(self.mistakes(self.review).items)

    def do(self, command: Command) -> None:
        self.shows_more = False
        super().do(command)

    def mistakes(self, review: GameReview) -> Form:
        title, costliest = findings(review, self.seat)
        if not costliest:
            return Form("", [Line(f"{title}.")])
        seeing = [button("", f"See move {n}", self._go, n - 1) for n in costliest]
        return Form(
            title, [Row(w, [see]) for w, see in zip(costliest.values(), seeing, strict=True)]
        )

    def bar(self) -> list[Action]:
        forward = "Step through the game" if self.is_at_overview else "Next"
        actions = [
            button("left", "Back", self._go, self.at - 1, word="back"),
            button("right", forward, self._step, word="next", slot=1),
            button("m", "Mistake", self._go_to_a_mistake, word="mistake", slot=2),
            button("p", "Play on", self._play_on, word="play", slot=3, is_main=True),
        ]
        return actions if self.review else actions[:2]

    def more(self) -> Iterator[Action]:
        turn, put = self.game.turn, partial(setattr, self)
        back = self._start_of(turn if self._start_of(turn) < self.at else turn - 1)
        yield button("home", "The deal", self._go, 0, word="start")
        yield button("up", "A turn back", self._go, back, word="up")
        yield button("down", "A turn on", self._go, self._start_of(turn + 1), word="down")
        yield button("end", "The end", self._go, self.last, word="end")
        yield button("=", "Every pile", put, "shows_piles", True, word="piles")
        if self._shows_all:
            name = self.replay.names[seat := (self.seat + 1) % self.game.seats]
            yield button("s", f"See it as {name}", put, "seat", seat, word="seat")
        if self.review:
            yield button("o", "Overview", put, "is_at_overview", True, word="overview")
            yield button("c", "Copy", self._copy, word="copy")
        yield field("", "Go to move", self._going_to, "Go", word="go")
        yield button("q", "Close", self.front.dismiss, self, word="quit")

    def _going_to(self, number: str) -> Call:
        if not number.isdecimal():
            raise SpiteError(f"Give a move's number, up to {self.last}.")
        return Call(partial(self._go, int(number)))

    def _step(self) -> None:
        """From the overview, to the seat's first choice."""
        own = self.review.of_seat(self.seat) if self.review else []
        first = own[0].n - 1 if own else 0
        self._go(first if self.is_at_overview else self.at + 1)

    def _go(self, at: int) -> None:
        self.at, self.is_at_overview = max(0, min(at, self.last)), False

    def _start_of(self, turn: int) -> int:
        starts = (at for at, frame in enumerate(self.replay.frames) if frame.game.turn >= turn)
        return next(starts, self.last)

    def _go_to_a_mistake(self) -> None:
        if not (places := [each.n - 1 for each in self._marked]):
            raise SpiteError("There is no clear mistake to show.")
        since = -1 if self.is_at_overview else self.at
        self._go(next((at for at in places if at > since), places[0]))

    def _choice_here(self) -> View:
        if self.is_at_overview or not (each := self._decision):
            name = self.replay.names[self.seat]
            raise SpiteError(f"First go to a move at which {name} had a choice.")
        return each.view

    def _copy(self) -> None:
        self.position_text = str(self._choice_here())

    def _play_on(self) -> None:
        front, name = self.front, self.replay.names[self.seat]
        usual, known = bot_for(front.settings.level), front.registry.entries
        played = self.replay.bots or [None] * self.game.seats
        bots = [bot if bot and bot in known else usual for bot in played]
        practice = Practice(self._choice_here(), name, bots, front.registry, front.settings.pace)
        front.sit(practice, lambda error: front.tell(str(error), "warning") if error else None)


def opened(pile: Pile) -> tuple[Card | None, ...]:
    return tuple(BY_FACE[card & FACE] for card in pile)


def verdict(review: GameReview, seat: int) -> list[Line]:
    """The result, and what it was owed to."""
    lines = [Line(outcome(review.replay), "strong")]
    if not review.of_seat(seat):
        return [*lines, Line(f"The record shows no choice that {review.replay.names[seat]} had.")]
    return [*lines, *map(Line, play_and_luck(review, seat))]


def findings(review: GameReview, seat: int) -> tuple[str, dict[int, str]]:
    """How many mistakes there were, and the costliest by the numbers of their moves."""
    marked = sorted(review.marked(seat), key=lambda each: -each.loss)
    decisions = count(len(review.of_seat(seat)), "decision")
    title = f"{count(len(marked), 'clear mistake')} in {decisions}"
    if review.bot:
        title = f"{review.bot} differs in {len(marked)} of {decisions}"
    elif marked[MOST_LISTED:]:
        title, marked = f"{title}. The costliest", marked[:MOST_LISTED]
    return title, {each.n: " ".join(comment_on(review, each)) for each in marked}


class _Loading(FormPresenter):
    """Stands in for a record that is being checked or reviewed. Closing it stops that."""

    def __init__(self, front: FrontEnd, title: str) -> None:
        super().__init__(front)
        self._title, self._words = title, "Checking the record..."
        self._loop = asyncio.get_running_loop()

    def form(self) -> Form:
        return Form(self._title, [Line(self._words), self.closing()])

    def count(self, done: int, total: int) -> None:
        """Called in the reviewer's thread."""
        if self not in self.front.stack:
            raise SpiteError("")
        if not self.front.settings.plain:
            self._words = f"Reviewing: {done} of {total} decisions."
        self._loop.call_soon_threadsafe(self.front.changed)


def open_record(
    front: FrontEnd, path: Path, seat: int | None = None, *, with_review: bool, move: int = 0
) -> None:
    """With no `seat`, it is seen from that of whoever owns this data folder."""
    loading = _Loading(front, "Review" if with_review else "Replay")

    def load() -> tuple[Replay, GameReview | None]:
        review = review_of(path, loading.count) if with_review else None
        return review.replay if review else replay_of(path), review

    async def show() -> None:
        try:
            replay, review = await front.think(loading, load)
        except SpiteError:
            if loading in front.stack:
                front.dismiss(loading)
                raise
            return
        if loading in front.stack:
            study = Study(front, replay, replay.own_seat if seat is None else seat, review, move)
            front.swap(loading, study)

    front.open(loading)
    front.start(show())
