"""Stepping through a recorded game."""

import asyncio

from p2pspite.console import pages
from p2pspite.console.drawing import card_faces
from p2pspite.console.drawing.canvas import Area, Canvas
from p2pspite.console.drawing.tabletop import Scene, draw_table
from p2pspite.console.drawing.theme import TURN_MARK
from p2pspite.console.drawing.widgets import Pager, draw_log, split_for_log
from p2pspite.console.input import layouts
from p2pspite.console.screens.plain_terminal import converse, say
from p2pspite.console.screens.screen import Screen
from p2pspite.review.replay import Replay
from p2pspite.rules import Card, Game, Player, View
from p2pspite.rules.cards import BY_FACE, FACE, Pile
from p2pspite.session.game_log import TextLine, style_of, touched
from p2pspite.session.table_state import SeatState
from p2pspite.session.words import Narrator, faces
from p2pspite.storage.settings import Settings

_LOG_ROWS = 5
_FRAMES_IN_LOG = 80
_PLAIN_HELP = "Enter or `next`, `back`, a move's number, `end`, `table`, `piles` or `quit`."


async def watch(viewer: "ReplayViewer", settings: Settings) -> None:
    if settings.plain:
        viewer.introduce()
        await converse(viewer.done.wait(), viewer.hear, viewer.close, viewer.close)
    else:
        from p2pspite.console.screens.terminal import show

        await show(viewer, viewer.done.wait(), settings)


def _open(pile: Pile) -> tuple[Card | None, ...]:
    return tuple(BY_FACE[card & FACE] for card in pile)


def _players(game: Game) -> list[Player]:
    """With every face that the record opens."""
    return [
        Player(p.seat, p.playing, _open(game.stacks[p.seat]), _open(game.hands[p.seat]), p.stores)
        for p in game.view(0).players
    ]


class ReplayViewer(Screen):
    def __init__(self, replay: Replay) -> None:
        self._narrator = Narrator(replay.names, None)
        self.replay = replay
        self._at, self._seat = 0, replay.own_seat
        self._pager: Pager | None = None
        self._advice = ""
        self.last = len(replay.frames) - 1
        self.done = asyncio.Event()

    def reopen(self) -> View | None:
        """Gives the position to play on from, if that is why it closed."""
        return None

    @property
    def _game(self) -> Game:
        return self.replay.frames[self._at].game

    def _go(self, at: int) -> None:
        self._at = max(0, min(at, self.last))

    def _turn_start(self, turn: int) -> int:
        starts = (at for at, frame in enumerate(self.replay.frames) if frame.game.turn >= turn)
        return next(starts, self.last)

    def _story(self, at: int) -> list[TextLine]:
        if not at:
            return [TextLine("The cards are dealt.", "faint")]
        events = self.replay.frames[at].events
        return [
            TextLine(text, style_of(event))
            for event, text in self._narrator.story(events, self.replay.frames[at - 1].game.active)
        ]

    def _notes(self) -> list[TextLine]:
        """What follows the story so far."""
        return []

    def _where(self) -> str:
        place = f"Move {self._at} of {self.last}."
        if self._at < self.last:
            return place
        ending = self.replay.ending
        return f"{place} {self._narrator.ending(ending) if ending else 'The game is unfinished.'}"

    def _piles(self) -> list[str]:
        players, names = _players(self._game), self.replay.names
        stacks = [f"{names[p.seat]}'s stack: {faces(p.stack)}" for p in players if p.stack]
        draw = f"Next to be drawn: {faces(_open(self._game.draw)) or 'nothing'}"
        return [*pages.every_pile(players, names, self._game.view(0)), *stacks, draw]

    def table(self) -> list[str]:
        names = self.replay.names
        seats = [pages.player_in_words(p, names[p.seat]) for p in _players(self._game)]
        return [*seats, pages.builds_in_words(self._game.view(0))]

    def draw(self, canvas: Canvas) -> None:
        if self._pager:
            self._pager.draw(canvas, canvas.height)
            return
        game, seat, players = self._game, self._seat, _players(self._game)
        canvas.bar("Replay", f"{game.rules.name} rules · turn {game.turn}")
        name = f"p{seat + 1} {self.replay.names[seat]}"
        is_active = game.active == seat and not game.result
        scene = Scene(
            game.view(seat),
            players,
            [SeatState(name) for name in self.replay.names],
            tuple(sorted(players[seat].hand, key=lambda card: card or 0)),
            [(TURN_MARK + name, "turn") if is_active else (name, "strong")],
            changed=touched(self.replay.frames[self._at].events) if self._at else (),
            open_hands=True,
            click=lambda place: self._show_piles(),
        )
        area, side = split_for_log(canvas, 1, _LOG_ROWS)
        y = draw_table(canvas, area, scene)
        canvas.rule(y, area.width, aside=card_faces.legend(game.rules))
        recent = range(max(0, self._at - _FRAMES_IN_LOG), self._at + 1)
        log = side or Area(1, y + 1, area.width - 2, canvas.height - y - 2)
        draw_log(
            canvas, log, [*(line for at in recent for line in self._story(at)), *self._notes()]
        )
        canvas.put(1, canvas.height - 1, self._advice or self._where(), "strong")

    def _show_piles(self) -> None:
        self._pager = Pager(pages.EVERY_PILE, lambda: [TextLine(text) for text in self._piles()])

    def press(self, key: str) -> bool:
        if self._pager:
            self._pager = self._pager if self._pager.scroll(key) else None
            return True
        turn, at, key = self._game.turn, self._at, layouts.latin(key)
        steps = {"right": at + 1, " ": at + 1, "wheel-down": at + 1, "home": 0, "end": self.last}
        steps |= {"left": at - 1, "wheel-up": at - 1}
        if key in steps:
            self._go(steps[key])
        elif key in ("down", "pagedown"):
            self._go(self._turn_start(turn + 1))
        elif key in ("up", "pageup"):
            self._go(self._turn_start(turn if self._turn_start(turn) < at else turn - 1))
        elif key == "s":
            self._seat = (self._seat + 1) % self._game.seats
        elif key == "=":
            self._show_piles()
        elif key in ("q", "escape"):
            self.close()
        self._advice = "" if layouts.digit_on(key) else layouts.advice(key)
        return not (key.isdecimal() or layouts.digit_on(key))

    def enter(self, text: str) -> None:
        if self._pager:
            self._pager = None
        else:
            number = layouts.as_meant(text)
            self._go(int(number) if number.isdecimal() else self._at + 1)

    def introduce(self) -> None:
        say(f"Replay of {self.last} moves. Type {_PLAIN_HELP}", *self.table())

    def hear(self, text: str) -> None:
        word = layouts.as_meant(text)
        steps = {"": 1, "next": 1, "n": 1, "back": -1, "b": -1, "end": self.last}
        if word in steps or word.isdecimal():
            self._go(self._at + steps[word] if word in steps else int(word))
            say(*(line.text for line in self._story(self._at)), self._where())
        elif word in ("table", "piles"):
            say(*(self.table() if word == "table" else self._piles()))
        elif word in ("q", "quit"):
            self.close()
        else:
            say(f"Type {_PLAIN_HELP}")

    def interrupt(self) -> None:
        self.close()

    def close(self) -> None:
        self.done.set()

    def keys(self) -> str:
        if self._pager:
            return Pager.KEYS
        return "← → move · Up, Down turn · Home, End · a number · s seat · = piles · q quits"
