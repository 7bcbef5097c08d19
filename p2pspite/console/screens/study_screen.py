"""Stepping through a recorded game, and its review: on the full screen, or line by line."""

import base64
import sys

from p2pspite.console import pages
from p2pspite.console.drawing import card_faces
from p2pspite.console.drawing.canvas import Area, Canvas, wrap
from p2pspite.console.drawing.review_page import overview
from p2pspite.console.drawing.tabletop import Scene, draw_table, team_mark
from p2pspite.console.drawing.theme import TURN_MARK
from p2pspite.console.drawing.widgets import Pager, draw_log, split_for_log
from p2pspite.console.input import layouts
from p2pspite.console.screens.plain_terminal import say
from p2pspite.console.screens.screen import Dialogue, Screen
from p2pspite.present.game_log import touched
from p2pspite.present.parts import Line
from p2pspite.present.review import Study
from p2pspite.session.table import SeatState
from p2pspite.storage.home import home, write_whole

_LOG_ROWS = 5
_FRAMES_IN_LOG = 80
_SAME_KEYS = {" ": "right", "wheel-down": "right", "wheel-up": "left", "escape": "q"}
_SAME_KEYS |= {"pagedown": "down", "pageup": "up", "": "right", "n": "right", "b": "left"}


class StudyScreen(Screen, Dialogue):
    """Each of a study's actions is its key, or in plain mode its word."""

    def __init__(self, study: Study) -> None:
        self._study, self._front = study, study.front
        self._pager: Pager | None = None
        self._recited: object = None

    def _take(self, key_or_word: str) -> bool:
        """Gives whether it is one of the study's."""
        study, value = self._study, ""
        if key_or_word.isdecimal():
            key_or_word, value = "go", key_or_word
        meant = _SAME_KEYS.get(key_or_word, key_or_word)
        if action := next((a for a in study.actions() if meant in (a.key, a.word)), None):
            self._front.reply = None
            with self._front.acting():
                study.take(action, value)
                if text := study.position_text:
                    study.position_text = ""
                    self._front.tell(_copy(text))
        return action is not None

    def _piles(self) -> list[str]:
        study, study.shows_piles = self._study, False
        public = pages.every_pile(study.players, study.replay.names, study.game.view(0))
        return [*public, *study.face_down]

    def _table(self) -> list[str]:
        study = self._study
        seats = [pages.player_in_words(p, study.replay.names[p.seat]) for p in study.players]
        return [*seats, pages.builds_in_words(study.game.view(0))]

    # The full screen

    def draw(self, canvas: Canvas) -> None:
        study, reply = self._study, self._front.reply.text if self._front.reply else ""
        if self._pager:
            self._pager.draw(canvas, canvas.height)
        elif study.review and study.is_at_overview:
            canvas.bar(study.title, f"{study.game.rules.name} rules")
            lines, width = overview(study.review, study.seat), canvas.width - 2
            rows = [
                r
                for line in lines
                for r in ([line] if len(line) <= width else wrap(line, width, "  "))
            ]
            for y, row in enumerate(rows[: canvas.height - 2], 1):
                canvas.put(1, y, row, "strong" if y == 1 else "")
            canvas.put(1, canvas.height - 1, reply, "strong")
        else:
            self._draw_position(canvas)
            canvas.put(1, canvas.height - 1, reply or study.where, "strong")

    def _draw_position(self, canvas: Canvas) -> None:
        study = self._study
        game, seat, players, names = study.game, study.seat, study.players, study.replay.names
        canvas.bar(study.title, f"{game.rules.name} rules · turn {game.turn}")
        view, is_active = game.view(seat), game.active == seat and not game.result
        name = f"p{seat + 1} {names[seat]}{team_mark(view, seat, None)}"
        scene = Scene(
            view,
            players,
            [*map(SeatState, names)],
            tuple(sorted(players[seat].hand, key=lambda card: card or 0)),
            [(TURN_MARK + name, "turn") if is_active else (name, "strong")],
            changed=touched(study.replay.frames[study.at].events) if study.at else (),
            open_hands=True,
            click=lambda place: self._take("="),
        )
        area, side = split_for_log(canvas, 1, _LOG_ROWS)
        y = draw_table(canvas, area, scene)
        canvas.rule(y, area.width, aside=card_faces.legend(game.rules))
        recent = range(max(0, study.at - _FRAMES_IN_LOG), study.at + 1)
        log = side or Area(1, y + 1, area.width - 2, canvas.height - y - 2)
        draw_log(
            canvas, log, [*(line for at in recent for line in study.story(at)), *study.remarks]
        )

    def update(self) -> None:
        if self._study.shows_piles:
            lines = [*map(Line, self._piles())]
            self._pager = Pager(pages.EVERY_PILE, lambda: lines)

    def press(self, key: str) -> bool:
        if self._pager:
            self._pager = self._pager if self._pager.scroll(key) else None
        elif (key := layouts.latin(key)).isdecimal() or layouts.digit_on(key):
            return False
        elif not self._take(key):
            self._front.tell(layouts.advice(key))
        return True

    def enter(self, text: str) -> None:
        if self._pager:
            self._pager = None
        else:
            self._take(layouts.as_meant(text) or ("m" if self._study.is_at_overview else "right"))

    def interrupt(self) -> None:
        self._take("q")

    def keys(self) -> str:
        study = self._study
        if self._pager:
            return Pager.KEYS
        if not study.review:
            return "← → move · Up, Down turn · Home, End · a number · s seat · = piles · q quits"
        if study.is_at_overview:
            first = "m or Enter: the first mistake · " if study.review.marked(study.seat) else ""
            return f"{first}s seat · → the moves · q quits"
        return "m next mistake · ← → move · p play on · c copy · o overview · q quits"

    # Line by line

    def recite(self, *, afresh: bool) -> None:
        study, before = self._study, None if afresh else self._recited
        self._recited = study.at, study.seat, study.is_at_overview
        if reply := self._front.reply:
            self._front.reply = None
            say(reply.text)
        if study.shows_piles:
            say(*self._piles())
        if before == self._recited:
            return
        if study.review and study.is_at_overview:
            say(*overview(study.review, study.seat, with_graph=False), self._help())
        elif afresh:
            say(f"{study.title} of {study.last} moves. {self._help()}", *self._table())
        else:
            table = self._table() if study.remarks else []
            told = (line.text for line in (*study.story(study.at), *study.remarks))
            say(*table, *told, study.where)

    def hear(self, text: str) -> None:
        if (word := layouts.as_meant(text)) == "table":
            say(*self._table())
        elif not self._take(word):
            say(self._help())

    def _help(self) -> str:
        words = [f"`{each.word}`" for each in self._study.actions() if each.key]
        return f"Type Enter, a move's number, `table`, {', '.join(words)}."


def _copy(text: str) -> str:
    """Many terminals take OSC 52 for the clipboard, and the file serves the rest."""
    if sys.__stdout__ and sys.__stdout__.isatty():
        sys.__stdout__.write(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a")
        sys.__stdout__.flush()
    write_whole(path := home() / "position.txt", f"{text}\n".encode())
    return f"Copied, and saved in {path}"
