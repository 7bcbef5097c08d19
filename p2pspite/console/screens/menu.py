"""Choosing from a list that may change, or typing an answer: on the full screen or line by line."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from p2pspite.common.text import clean
from p2pspite.console.drawing.canvas import Area, Canvas, wrap
from p2pspite.console.input import layouts
from p2pspite.console.screens.plain_terminal import converse, say
from p2pspite.console.screens.screen import Screen, nothing
from p2pspite.storage.settings import Settings

_Value = TypeVar("_Value")
_STEPS = {"up": -1, "down": 1, "wheel-up": -1, "wheel-down": 1, "pageup": -10, "pagedown": 10}


class Item(NamedTuple, Generic[_Value]):
    label: str
    value: _Value
    key: str = ""
    group: str = ""  # a heading, shown where it changes


class OtherUse(NamedTuple, Generic[_Value]):
    """A key that does something else with the highlighted item."""

    key: str
    label: str
    of: Callable[[_Value], _Value]


@dataclass
class Menu(Generic[_Value]):
    title: str
    items: Callable[[], Sequence[Item[_Value]]] = tuple
    note: Callable[[], str] = str
    typed: Callable[[str], _Value] | None = None  # makes a value of a typed answer
    start: _Value | None = None  # the item that is highlighted at first
    banner: Callable[[Canvas], int] | None = None  # draws, and gives the row after it
    others: Sequence[OtherUse[_Value]] = ()
    on_change: Callable[[], None] = nothing  # set while it is shown; call it when the items change


async def choose(menu: Menu[_Value], settings: Settings) -> _Value | None:
    """The chosen value, or None if the person backs out."""
    chooser = _Chooser(menu)
    if settings.plain:
        menu.on_change = chooser.recite
        say(menu.title)
        chooser.recite()
        await converse(chooser.done.wait(), chooser.hear, chooser.close, chooser.close)
    else:
        from p2pspite.console.screens.terminal import show

        menu.on_change = lambda: chooser.refresh()
        await show(chooser, chooser.done.wait(), settings)
    menu.on_change = nothing
    return chooser.value


def numbered(
    labels_and_values: Sequence[tuple[str, _Value]], group: str = ""
) -> list[Item[_Value]]:
    return [
        Item(label, value, str(number), group)
        for number, (label, value) in enumerate(labels_and_values, 1)
    ]


class _Chooser(Screen, Generic[_Value]):
    def __init__(self, menu: Menu[_Value]) -> None:
        self._menu = menu
        self._shown = list(menu.items())
        values = [item.value for item in self._shown]
        self._index = values.index(menu.start) if menu.start in values else 0
        self._advice = ""
        self._recited: list[str] = []
        self.value: _Value | None = None
        self.done = asyncio.Event()

    @property
    def is_done(self) -> bool:
        return self.done.is_set()

    def _update(self) -> None:
        """The highlight stays on its item when others come and go."""
        before, self._shown = self._shown[self._index :], list(self._menu.items())
        values, keys = [item.value for item in self._shown], [item.key for item in self._shown]
        if before and before[0].value in values:
            self._index = values.index(before[0].value)
        else:
            self._index = next((keys.index(item.key) for item in before if item.key in keys), 0)

    def _take(self, value: _Value) -> None:
        if not self.done.is_set():
            self.value = value
            self.done.set()

    def draw(self, canvas: Canvas) -> None:
        self._update()
        canvas.bar(self._menu.title)
        top = self._menu.banner(canvas) if self._menu.banner else 1
        note = wrap(self._advice or self._menu.note(), canvas.width - 4)
        rows: list[Item[_Value] | str] = []
        for index, item in enumerate(self._shown):
            if not index or item.group != self._shown[index - 1].group:
                rows += ["", item.group] if item.group else [""]
            rows.append(item)
        room = canvas.height - top - len(note) - 1
        at = rows.index(self._shown[self._index]) if self._shown else 0
        rows = rows[max(0, min(at - room // 2, len(rows) - room)) :][:room]
        for y, row in enumerate(rows, top):
            if isinstance(row, str):
                canvas.put(2, y, row, "strong")
                continue
            current = row is self._shown[self._index]
            canvas.put(3, y, "►" if current else " ", "key")
            canvas.put(5, y, row.key if len(row.key) == 1 else "", "key")
            canvas.put(7, y, f" {row.label} ", "cursor strong" if current else "")
            canvas.button(Area(0, y, canvas.width, 1), partial(self._take, row.value))
        for y, text in enumerate(note, top + len(rows) + 1):
            canvas.put(2, y, text, "")

    def press(self, key: str) -> bool:
        self._advice = ""
        if key == "escape":
            self.close()
        elif key in _STEPS and self._shown:
            self._index = max(0, min(self._index + _STEPS[key], len(self._shown) - 1))
        elif self._menu.typed:
            return False
        elif item := self._keyed(key):
            self._take(item.value)
        elif (other := self._other(layouts.latin(key))) and self._shown:
            self._take(other.of(self._shown[self._index].value))
        else:
            self._advice = layouts.advice(key)
        return True

    def _other(self, key: str) -> OtherUse[_Value] | None:
        return next((use for use in self._menu.others if use.key == key), None)

    def _keyed(self, key: str) -> Item[_Value] | None:
        meant = layouts.as_meant(key)
        return next((item for item in self._shown if item.key and item.key == meant), None)

    def enter(self, text: str) -> None:
        if self._menu.typed and clean(text):
            self._take(self._menu.typed(clean(text)))
        elif self._shown:
            self._take(self._shown[self._index].value)
        else:
            self.close()

    def interrupt(self) -> None:
        self.close()

    def close(self) -> None:
        self.done.set()

    def keys(self) -> str:
        if self._menu.typed:
            return "type, then Enter · Esc goes back"
        other = "".join(f" · {use.key} {use.label}" for use in self._menu.others)
        ways = "a key, arrows or click" if other else "press a key, or arrows and Enter, or click"
        return f"{ways}{other} · Esc goes back"

    def recite(self) -> None:
        self._update()
        lines = [f"{item.key}: {item.label}" for item in self._shown] + [self._menu.note()]
        for other in self._menu.others if self._shown else ():
            lines.append(f"`{other.key} {self._shown[0].key}` {other.label} the first.")
        say(*(line for line in lines if line and line not in self._recited))
        self._recited = lines

    def hear(self, text: str) -> None:
        word, _, rest = layouts.latin(text).partition(" ")
        if item := self._keyed(text):
            self._take(item.value)
        elif (other := self._other(word)) and (item := self._keyed(rest.strip())):
            self._take(other.of(item.value))
        elif self._menu.typed:
            self.enter(text)
        elif layouts.latin(text) in ("q", "quit"):
            self.close()
        else:
            say(layouts.advice(text) or "Type what stands before a choice, or `quit`.")
