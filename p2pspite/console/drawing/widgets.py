"""Pieces that several screens draw: the log, a page of text, and a row of choices."""

from collections.abc import Callable, Reversible, Sequence
from functools import partial

from p2pspite.console.drawing.canvas import Area, Canvas, cells, clip, wrap
from p2pspite.console.input.choices import Choice, ChoiceList
from p2pspite.console.input.prompts import as_typed
from p2pspite.present.parts import Line

_SIDE_LOG_FROM = 120
_WIDEST_TABLE = 160
_WIDEST_PAGE = 96
_SCROLLS = {"up": -1, "down": 1, "wheel-up": -3, "wheel-down": 3}


def split_for_log(canvas: Canvas, foot: int, log_rows: int) -> tuple[Area, Area | None]:
    """The table's area and, in a wide window, the log's beside it."""
    height = canvas.height - 1 - foot
    if canvas.width < _SIDE_LOG_FROM:
        return Area(0, 1, canvas.width, height - log_rows), None
    width = min(_WIDEST_TABLE, canvas.width * 2 // 3)
    for y in range(1, 1 + height):
        canvas.put(width, y, "│", "faint")
    return Area(0, 1, width, height - 2), Area(width + 2, 1, canvas.width - width - 2, height)


def draw_log(canvas: Canvas, area: Area, lines: Reversible[Line]) -> None:
    rows: list[Line] = []
    for line in reversed(lines):
        if len(rows) >= area.height:
            break
        rows[:0] = [Line(row, line.style) for row in wrap(as_typed(line), area.width, "  ")]
    for y, (text, style, _) in enumerate(rows[max(0, len(rows) - area.height) :], area.y):
        canvas.put(area.x, y, text, style)


class Pager:
    """A long text that scrolls. `from_end` starts at its last line, and stays there."""

    KEYS = "Up, Down, PgUp, PgDn scroll · Esc closes"

    def __init__(self, title: str, lines: Callable[[], Sequence[Line]], from_end: bool = False):
        self._title, self._lines, self._from_end = title, lines, from_end
        self._top: int | None = None if from_end else 0
        self._last_top = self._height = 0

    def draw(self, canvas: Canvas, height: int) -> None:
        width = min(canvas.width - 2, _WIDEST_PAGE)
        rows = [
            Line(row, line.style)
            for line in self._lines()
            for row in wrap(as_typed(line), width, "  " if self._from_end else "")
        ]
        self._height, self._last_top = height - 1, max(0, len(rows) - height + 1)
        top = self._last_top if self._top is None else min(self._top, self._last_top)
        shown = rows[top : top + self._height]
        where = f"lines {top + 1}-{top + len(shown)} of {len(rows)}" if self._last_top else ""
        canvas.bar(self._title, where)
        for y, (text, style, _) in enumerate(shown, 1):
            canvas.put(1, y, text, style)

    def scroll(self, key: str) -> bool:
        page, everything = self._height - 1, self._last_top
        steps = _SCROLLS | {"pageup": -page, "pagedown": page, " ": page}
        steps |= {"home": -everything, "end": everything}
        if key not in steps:
            return False
        top = self._last_top if self._top is None else self._top
        self._top = max(0, min(top + steps[key], self._last_top))
        if self._from_end and self._top == self._last_top:
            self._top = None
        return True


def key_label(offer: ChoiceList, choice: Choice) -> str:
    """The digit of a choice; Enter, where it is the one card that could be played."""
    return choice.key or ("Enter" if choice is offer.current else "")


def lay_out(offer: ChoiceList, width: int) -> list[list[tuple[int, Choice]]]:
    """The choices in rows, each with its column."""
    rows: list[list[tuple[int, Choice]]] = [[]]
    x = 0
    for choice in offer.choices:
        size = cells(_text(choice, width))
        if x + size > width and rows[-1]:
            rows.append([])
            x = 0
        rows[-1].append((x, choice))
        x += size + 1
    return rows


def _text(choice: Choice, width: int) -> str:
    return clip(f" {choice.key}: {choice.label} " if choice.key else f" {choice.label} ", width)


def draw_offer(
    canvas: Canvas, area: Area, offer: ChoiceList, take: Callable[[Choice], None]
) -> None:
    """If the rows do not all fit, those around the highlighted choice."""
    rows = lay_out(offer, area.width)
    at = next(n for n, row in enumerate(rows) if any(each is offer.current for _, each in row))
    first = at - at % area.height
    for y, row in enumerate(rows[first : first + area.height], area.y):
        for column, choice in row:
            x, text = area.x + column, _text(choice, area.width)
            if choice is offer.current:
                canvas.put(x, y, f"[{text[1:-1]}]", "cursor strong")
            else:
                canvas.put(x, y, text)
                canvas.put(x + 1, y, choice.key, "key")
            canvas.button(Area(x, y, cells(text), 1), partial(take, choice))
    if rows[first + area.height :]:
        canvas.put(area.x + area.width, area.y + area.height - 1, "…", "key")
