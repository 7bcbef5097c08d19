"""A replay with a coach: an overview, and then each mistake on the table."""

import asyncio
import base64
import sys

from p2pspite.common.errors import SpiteError
from p2pspite.console.drawing.canvas import Canvas, wrap
from p2pspite.console.drawing.review_page import overview
from p2pspite.console.input import layouts
from p2pspite.console.screens.plain_terminal import say
from p2pspite.console.screens.replay_screen import ReplayViewer
from p2pspite.review.coach import Judged
from p2pspite.review.comments import comment_on
from p2pspite.review.game_review import GameReview
from p2pspite.rules import View
from p2pspite.session.game_log import TextLine
from p2pspite.storage.home import home, write_whole

_WORDS = {"mistake": "m", "overview": "o", "seat": "s", "copy": "c", "play": "p"}
_PLAIN_HELP = "Type `mistake` for the next one, `overview`, `seat`, `copy`, `play` or `quit`."


class ReviewViewer(ReplayViewer):
    """After `p` it closes with `practice` set."""

    def __init__(self, review: GameReview, seat: int) -> None:
        super().__init__(review.replay)
        self.review, self._seat = review, seat
        self.practice: View | None = None
        self._is_at_overview = True

    def reopen(self) -> View | None:
        view, self.practice, self.done = self.practice, None, asyncio.Event()
        return view

    @property
    def _decision(self) -> Judged | None:
        """The seat's, in the position that is shown."""
        return next((d for d in self.review.of_seat(self._seat) if d.n == self._at + 1), None)

    def draw(self, canvas: Canvas) -> None:
        if not self._is_at_overview:
            super().draw(canvas)
            return
        canvas.bar("Review", f"{self._game.rules.name} rules")
        lines = overview(self.review, self._seat)
        width = canvas.width - 2
        rows = [
            row
            for line in lines
            for row in ([line] if len(line) <= width else wrap(line, width, "  "))
        ]
        for y, row in enumerate(rows[: canvas.height - 2], 1):
            canvas.put(1, y, row, "strong" if y == 1 else "")
        canvas.put(1, canvas.height - 1, self._advice, "strong")

    def _notes(self) -> list[TextLine]:
        if (each := self._decision) not in self.review.marked(self._seat) or not each:
            return []
        return [TextLine(line.strip(), "warning") for line in comment_on(self.review, each)]

    def _where(self) -> str:
        each, name = self._decision, self.replay.names[self._seat]
        return super()._where() + (f" {name}'s chance: {each.win_chance:.0%}." if each else "")

    def press(self, key: str) -> bool:
        if not self._pager and (letter := layouts.latin(key)) in _WORDS.values():
            self._advice = self._act(letter)
            return True
        self._is_at_overview = False
        return super().press(key)

    def enter(self, text: str) -> None:
        if self._is_at_overview and not text:
            self._advice = self._act("m")
        else:
            super().enter(text)

    def _act(self, letter: str) -> str:
        """Gives what to say of it."""
        if letter == "o":
            self._is_at_overview = True
        elif letter == "s":
            self._seat = (self._seat + 1) % self._game.seats
        elif letter == "m":
            return self._go_to_next_mistake()
        elif not (each := self._decision) or self._is_at_overview:
            return f"First go to a move at which {self.replay.names[self._seat]} had a choice."
        elif letter == "c":
            return _copy(str(each.view))
        else:
            self.practice = each.view
            self.close()
        return ""

    def _go_to_next_mistake(self) -> str:
        places = [each.n - 1 for each in self.review.marked(self._seat)]
        since, self._is_at_overview = -1 if self._is_at_overview else self._at, False
        if not places:
            return "There is none to show."
        self._go(next((at for at in places if at > since), places[0]))
        return ""

    def introduce(self) -> None:
        say(*overview(self.review, self._seat, with_graph=False), _PLAIN_HELP)

    def hear(self, text: str) -> None:
        word = layouts.as_meant(text)
        if (letter := _WORDS.get(word, word)) not in _WORDS.values():
            self._is_at_overview = False
            super().hear(text)
        elif reply := self._act(letter):
            say(reply)
        elif letter == "m":
            say(*self.table(), *(line.text for line in self._notes()), self._where())
        elif letter != "p":
            self.introduce()

    def keys(self) -> str:
        if self._pager:
            return super().keys()
        if self._is_at_overview:
            first = "m or Enter: the first mistake · " if self.review.marked(self._seat) else ""
            return f"{first}s seat · → the moves · q quits"
        return "m next mistake · ← → move · p play on · c copy · o overview · q quits"


def _copy(text: str) -> str:
    """Many terminals take OSC 52 for the clipboard, and the file serves the rest."""
    if sys.__stdout__ and sys.__stdout__.isatty():
        sys.__stdout__.write(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a")
        sys.__stdout__.flush()
    try:
        write_whole(path := home() / "position.txt", f"{text}\n".encode())
    except SpiteError as error:
        return str(error)
    return f"Copied, and saved in {path}"
