"""A grid of cells to draw on. Text is measured in cells, and never read as markup."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from p2pspite.console.drawing.theme import Glyphs

Span = tuple[str, str]  # text and style names

_EMOJI_SELECTOR = "\ufe0f"  # terminals disagree on whether it widens the character before it


class Area(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


def cells(text: str) -> int:
    return len(text) if text.isascii() else sum(map(get_cwidth, text))


def clip(text: str, width: int) -> str:
    """The text, cut with an ellipsis if it is wider than `width` cells."""
    if cells(text) <= width:
        return text
    return _split(text, width - 1)[0] + "…" if width > 0 else ""


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    """Break a line at spaces where possible. The later lines start with `indent`."""
    lines = []
    while cells(text) > width:
        head, rest = _split(text, width)
        if not rest.startswith(" ") and " " in head.lstrip():
            head, _, word = head.rpartition(" ")
            rest = word + rest
        lines.append(head)
        text = indent + rest.lstrip()
    return [*lines, text]


def _split(text: str, width: int) -> tuple[str, str]:
    used = 0
    for index, character in enumerate(text):
        if (used := used + get_cwidth(character)) > width:
            return text[:index], text[index:]
    return text, ""


class Canvas:
    """One frame of the screen, with the areas that take a click."""

    def __init__(self, width: int, height: int, glyphs: Glyphs = Glyphs.ALL) -> None:
        self.width, self.height = width, height
        self.animated = False  # set by a drawing that changes with time alone
        self.glyphs = glyphs
        self._cells = [[" "] * width for _ in range(height)]
        self._styles = [[""] * width for _ in range(height)]
        self._buttons: list[tuple[Area, Callable[[], object]]] = []

    def put(self, x: int, y: int, text: str, style: str = "", width: int | None = None) -> int:
        """Write at most `width` cells, and give the column after them."""
        room = self.width - x if width is None else min(width, self.width - x)
        text = clip(text, room)
        if not 0 <= y < self.height or x < 0 or not text:
            return x
        row = self._cells[y]
        written = self._as_cells(text)
        end = x + len(written)
        # Half of a wide character cannot stay.
        if not row[x]:
            row[x - 1] = " "
        if end < self.width and not row[end]:
            row[end] = " "
        row[x:end] = written
        self._styles[y][x:end] = [style] * len(written)
        return end

    def _as_cells(self, text: str) -> list[str]:
        if (text := self.glyphs.fit(text)).isascii():
            return list(text)
        found: list[str] = []
        for character in text:
            if size := get_cwidth(character):
                found += [character] + [""] * (size - 1)
            elif found and character != _EMOJI_SELECTOR:
                found[-1 if found[-1] else -2] += character
        return found

    def write(self, x: int, y: int, spans: Iterable[Span], width: int | None = None) -> int:
        end = self.width if width is None else x + width
        for text, style in spans:
            x = self.put(x, y, text, style, end - x)
        return x

    def centre(self, x: int, y: int, width: int, text: str, style: str = "") -> None:
        text = clip(text, width)
        self.put(x + (width - cells(text)) // 2, y, text, style)

    def rule(self, y: int, width: int, title: Iterable[Span] = (), aside: str = "") -> None:
        """A line across, with a title on the left and, if there is room, a note on the right."""
        self.put(0, y, "─" * width, "faint")
        spans = list(title)
        end = self.write(2, y, [(" ", ""), *spans, (" ", "")], width - 2) if spans else 0
        if aside and (x := width - cells(aside) - 4) > end:
            self.put(x, y, f" {aside} ", "faint")

    def bar(self, title: str, aside: str = "") -> None:
        """The top line of a screen."""
        self.put(0, 0, " " * self.width, "bar")
        self.put(1, 0, title, "bar strong", self.width - cells(aside) - 4)
        self.put(self.width - cells(aside) - 1, 0, aside, "bar")

    def button(self, area: Area, action: Callable[[], object]) -> None:
        self._buttons.append((area, action))

    def action_at(self, x: int, y: int) -> Callable[[], object] | None:
        return next((act for area, act in reversed(self._buttons) if area.holds(x, y)), None)

    def column(self, index: int, y: int) -> int:
        """The column of a row's `index`th character: wide ones make the two differ."""
        return cells("".join(self._cells[y])[:index]) if 0 <= y < self.height else index

    def spans(self, y: int) -> list[Span]:
        runs = groupby(zip(self._cells[y], self._styles[y], strict=True), key=lambda cell: cell[1])
        return [("".join(text for text, _ in run), style) for style, run in runs]
