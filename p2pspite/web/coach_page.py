"""A game's review in a browser. Each position is the view that the seat had, and no more."""

import asyncio
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from p2pspite.bots.registry import builtin_bots
from p2pspite.common.errors import SpiteError
from p2pspite.common.levels import bot_for
from p2pspite.common.text import count
from p2pspite.review.coach import Judged
from p2pspite.review.comments import chances_in_words, comment_on, outcome, play_and_luck
from p2pspite.review.game_review import GameReview, review_of
from p2pspite.session.practice import Practice
from p2pspite.session.table_state import SeatState
from p2pspite.session.words import Narrator
from p2pspite.storage.settings import Settings
from p2pspite.web.forms import Block, Form, copyable, present, progress, row, section, text
from p2pspite.web.table_data import table_data
from p2pspite.web.visitor import Visitor, WebPage, plain_page

MOST_LISTED = 5


class CoachPage(WebPage):
    def __init__(self, visitor: Visitor, settings: Settings) -> None:
        self._visitor, self._settings = visitor, settings
        self._review: GameReview | None = None
        self._progress = (0, 1)
        self._seat = 0
        self._at: Judged | None = None  # None at the overview
        self._shows_text = self._is_closed = False

    def open(self, record: Path, seat: int | None) -> None:
        """With no `seat`, that of whoever owns this data folder."""
        loop, visitor = asyncio.get_running_loop(), self._visitor

        def report(done: int, total: int) -> None:
            if self._is_closed:
                raise SpiteError("")
            self._progress = done, total
            loop.call_soon_threadsafe(visitor.changed)

        async def work() -> None:
            try:
                async with visitor.thinking:
                    if not self._is_closed:
                        self._review = review = await asyncio.to_thread(review_of, record, report)
                        self._seat = review.replay.own_seat if seat is None else seat
            except SpiteError:
                if not self._is_closed:
                    visitor.close_page(self)
                    raise

        visitor.open(self)
        visitor.start(work())

    def close(self) -> None:
        self._is_closed = True

    def render(self, form: Form) -> Block:
        tools = [form.button("Close", partial(self._visitor.close_page, self))]
        if not (review := self._review):
            return plain_page(
                "Review", progress("Reviewing", *self._progress), tools=tools, narrow=True
            )
        if self._at:
            return self._position(form, review, self._at) | {
                "tools": [form.button("Overview", partial(self._go, None))]
            }
        return plain_page("Review", *self._overview(form, review), tools=tools, narrow=True)

    def _go(self, to: Judged | None, seat: int | None = None) -> None:
        self._at, self._seat, self._shows_text = to, self._seat if seat is None else seat, False

    def _overview(self, form: Form, review: GameReview) -> Iterator[Block | None]:
        names, own, marked = (
            review.replay.names,
            review.of_seat(self._seat),
            review.marked(self._seat),
        )
        seats = {name: partial(self._go, None, seat) for seat, name in enumerate(names)}
        graph = {
            "kind": "graph",
            "label": chances_in_words(own),
            "points": [(each.n, round(each.win_chance, 3), each in marked) for each in own],
        }
        yield section(
            f"{names[self._seat]}'s chance of winning",
            text(outcome(review)),
            graph if own else text("The record shows no choice that this seat had."),
            *map(text, play_and_luck(review, self._seat)),
            None if self._visitor.is_guest else form.select("Whose play", seats, names[self._seat]),
        )
        costliest = sorted(marked, key=lambda each: -each.loss)[:MOST_LISTED]
        yield section(
            f"{count(len(marked), 'clear mistake')} in {count(len(own), 'decision')}",
            *(
                row(
                    text(_comment(review, each)),
                    form.button(f"See move {each.n}", partial(self._go, each)),
                    tone="listed",
                )
                for each in costliest
            ),
            form.button("Step through the game", partial(self._go, own[0])) if own else None,
        )

    def _position(self, form: Form, review: GameReview, at: Judged) -> Block:
        own, marked = review.of_seat(self._seat), review.marked(self._seat)
        earlier, later = [d for d in own if d.n < at.n], [d for d in own if d.n > at.n]
        mistake = next((each for each in (*later, *own) if each in marked), None)
        made = Narrator(review.replay.names, None).option(at.view, at.move)
        words = _comment(review, at) if at in marked else f"Move {at.n}: {made}."
        page = {
            "title": "Review",
            "about": f"move {at.n} · chance {at.win_chance:.0%}",
            "status": {"text": words, "tone": "warning" if at in marked else ""},
            "table": table_data(at.view, [*map(SeatState, review.replay.names)], has_a_hand=True),
            "bar": present(
                [
                    form.button("Back", partial(self._go, earlier[-1] if earlier else None)),
                    form.button("Next", partial(self._go, later[0] if later else None)),
                    form.button("Mistake", partial(self._go, mistake)) if mistake else None,
                    form.button("Play on", partial(self._play_on, review, at), "main"),
                    form.button("Copy", partial(self._show_text, True)),
                ]
            ),
        }
        if self._shows_text:
            close = form.offer("close", partial(self._show_text, False))
            page["sheet"] = {
                "title": "The position",
                "blocks": [copyable("As text", str(at.view))],
                "close": close,
            }
        return page

    def _show_text(self, is_shown: bool) -> None:
        self._shows_text = is_shown

    def _play_on(self, review: GameReview, at: Judged) -> None:
        from p2pspite.web.table_page import TablePage

        settings, name = self._settings, review.replay.names[self._seat]
        session = Practice(at.view, name, bot_for(settings.level), builtin_bots(), settings.pace)
        TablePage(self._visitor, session, settings).play(
            lambda error: self._visitor.tell(str(error)) if error else None
        )


def _comment(review: GameReview, each: Judged) -> str:
    return " ".join(line.strip() for line in comment_on(review, each))
