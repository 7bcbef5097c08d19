"""A local game that starts from a written position, with its screen drawn in memory."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

from msgspec import structs

from p2pspite.bots.registry import load_bots
from p2pspite.console.drawing.canvas import Canvas
from p2pspite.console.drawing.theme import Glyphs
from p2pspite.console.front import FullScreen
from p2pspite.present.shared_screen import table_for
from p2pspite.rules import Phase
from p2pspite.rules.position import position
from p2pspite.session.local import LocalSession, new_game
from p2pspite.storage.settings import Settings

FOR_EVER = 3600  # a pace at which no bot ever moves


class StagedSession(LocalSession):
    def __init__(self, text, pace=FOR_EVER, rules="boxed"):
        self._start_from = start = position(text, rules)
        game = new_game(start.rules, "Ann", ["greedy"] * (start.seats - 1), seed=0)
        super().__init__(game, load_bots(), pace)

    def _first_position(self):
        game = self._start_from.copy()
        if game.phase is Phase.PLAY:
            game.open_window()
        return game

    def _save(self, over=False):
        """A record starts from a seed, and no seed deals this."""


class Stage:
    """Does to a screen what the terminal would."""

    def __init__(self, session, **settings):
        self.session, self.canvas, self.changed = session, None, asyncio.Event()
        self.screen = FullScreen(replace(Settings(tips=False), **settings), load_bots())
        self.screen.refresh = self.changed.set
        self.table = table_for(self.screen, session, None)
        self.screen.open(self.table)
        self.controller = self.screen.view.controller

    def show(self, *news, state=None, **changes):
        """Put the session in a state that no play leads to."""
        state = structs.replace(state or self.session.state, **changes)
        self.session._derive = lambda: state
        self.session._refresh(*news)

    def lines(self, width=80, height=24, glyphs=Glyphs.ALL):
        self.canvas = Canvas(width, height - 1, glyphs)
        self.screen.draw(self.canvas)
        return ["".join(text for text, _ in self.canvas.spans(y)) for y in range(height - 1)]

    @property
    def text(self):
        return "\n".join(self.lines())

    @property
    def prose(self):
        """The screen with its line breaks undone."""
        return " ".join(self.text.split())

    @property
    def moves(self):
        return [str(move) for move in self.session._moves if str(move) != "pass"]

    def press(self, *keys):
        for key in keys:
            if key == "enter":
                line, self.screen.line = self.screen.line, ""
                self.screen.enter(line)
            elif self.screen.press(key) or key == "escape":
                self.screen.line = ""
            elif len(key) == 1:
                self.screen.line += key
                self.screen.edited()

    def type(self, line):
        self.press(*line, "enter")

    def click(self, text, last=False):
        rows = [(line.find(text), y) for y, line in enumerate(self.lines()) if text in line]
        self.canvas.action_at(*rows[-1 if last else 0])()

    async def wait_for(self, text):
        try:
            async with asyncio.timeout(90):
                while text not in self.prose:
                    self.changed.clear()
                    await self.changed.wait()
        except TimeoutError:
            raise AssertionError(f"Never saw {text!r}:\n{self.text}") from None


@asynccontextmanager
async def running(session, **settings):
    stage = Stage(session, **settings)
    task = asyncio.create_task(session.run())
    await asyncio.sleep(0)
    try:
        yield stage
    finally:
        session.close()
        await task


def staged(text, pace=FOR_EVER, rules="boxed", **settings):
    return running(StagedSession(text, pace, rules), **settings)
