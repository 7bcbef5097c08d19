"""Any form as a menu: on the full screen, or line by line."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from p2pspite.console.columns import as_lines
from p2pspite.console.drawing.banner import draw_banner
from p2pspite.console.drawing.canvas import Area, Canvas, wrap
from p2pspite.console.drawing.widgets import Pager
from p2pspite.console.input import layouts
from p2pspite.console.screens.plain_terminal import say
from p2pspite.console.screens.screen import Dialogue, Screen
from p2pspite.present.parts import Action, Form, Grid, Item, Line, Row
from p2pspite.present.presenter import FormPresenter

_STEPS = {"up": -1, "down": 1, "wheel-up": -1, "wheel-down": 1, "pageup": -10, "pagedown": 10}
_GOES_ROUND = 9  # a choice among more than so many is typed, or picked from a list
_GAP = Line("")


class _Entry(NamedTuple):
    name: str  # stays when its label changes, and so the highlight stays on it
    key: str
    label: str
    act: Callable[[], None]
    others: Sequence[Action] = ()  # what else can be done with it, each by a key of its own
    is_main: bool = False


class FormScreen(Screen, Dialogue):
    """A menu. A form with a key opens as one of its own, and a text is asked for."""

    def __init__(self, presenter: FormPresenter) -> None:
        self._presenter, self._front = presenter, presenter.front
        self._path: list[str] = []  # the titles of the forms that are open
        self._asked: Action | None = None
        self._current: dict[str, str] = {}  # by title, the name of the highlighted entry
        self._recited: list[str] = []
        self._pager = Pager(
            presenter.form().title, lambda: [row for row in self._rows if isinstance(row, Line)]
        )
        self.update()

    def update(self) -> None:
        form = self._presenter.form()
        for title in self._path:
            form = next((each for each in _forms_in(form) if each.title == title), form)
        usable = [each for each in form.items if not isinstance(each, Line) and not _closes(each)]
        self._is_one_question = False
        if question := self._presenter.question:
            ways = (("n", "No", False), ("y", "Yes", True))
            answers = (_Entry(k, k, w, partial(self._presenter.answer, a)) for k, w, a in ways)
            self._title = "Are you sure?"
            self._rows: list[_Entry | Line] = [Line(question.text), *answers]
        elif len(usable) == 1 and isinstance(only := usable[0], Action) and only.most:
            self._asked, self._is_one_question, self._title = only, True, form.title
            self._rows = [row for row in form.items if isinstance(row, Line)]
        elif asked := self._asked:
            self._title, self._rows = asked.label, self._ways_to_answer(asked)
        else:
            self._title, self._rows = form.title, list(self._flattened(form.items))
        self._entries = [row for row in self._rows if isinstance(row, _Entry)]

    def _flattened(self, items: Sequence[Item]) -> Iterator[_Entry | Line]:
        for item in items:
            if isinstance(item, Line):
                yield from [item] if item.text else []
            elif isinstance(item, Grid):
                yield from map(Line, as_lines([item]))
            elif isinstance(item, Row):
                first, *others = item.actions
                label = f"{first.label}: {item.text}"
                yield _Entry(first.id, first.key, label, partial(self._take, first), others)
            elif isinstance(item, Form) and item.key:
                yield _Entry(
                    item.title, item.key, item.title, partial(self._path.append, item.title)
                )
            elif isinstance(item, Form):
                rows = list(self._flattened(item.items))
                is_headed = rows and not item.is_minor
                yield from (_GAP, Line(item.title, "strong"), *rows, _GAP) if is_headed else rows
            elif not _closes(item):
                label = f"{item.label}: {item.value}" if item.value else item.label
                yield _Entry(item.id, item.key, label, partial(self._take, item), (), item.is_main)

    def _ways_to_answer(self, action: Action) -> list[_Entry | Line]:
        if not action.options:
            return [Line(action.about)]
        if all(map(str.isdecimal, action.options)):
            return [Line(f"Type a number from {action.options[0]} to {action.options[-1]}.")]
        options = enumerate(action.options, 1)
        return [_Entry(each, str(n), each, partial(self._answer, each)) for n, each in options]

    @property
    def _highlighted(self) -> _Entry | None:
        name = self._current.get(self._title)
        return max(self._entries, key=lambda each: (each.name == name, each.is_main), default=None)

    @property
    def _is_typing(self) -> bool:
        return self._asked is not None and not self._entries

    def _act(self, act: Callable[[], None]) -> None:
        self._front.reply = None
        with self._front.acting():
            act()
            if self._presenter not in self._front.stack[-1:]:
                self._path, self._current = [], {}

    def _take(self, action: Action) -> None:
        options = list(action.options)
        if 0 < len(options) <= _GOES_ROUND:
            self._current[self._title] = action.id
            place = options.index(action.value) if action.value in options else -1
            self._asked = action  # so that a refusal shows the whole list, and is no dead end
            self._presenter.take(action, options[(place + 1) % len(options)])
            self._asked = None
        elif options or action.most:
            self._asked = action
        else:
            self._presenter.take(action)

    def _answer(self, text: str) -> None:
        action, self._asked = self._asked, None
        if action and (text or not (action.confirm or action.options)):
            self._presenter.take(action, layouts.as_meant(text) if text.isdecimal() else text)
        elif self._is_one_question:
            self._go_back()

    def _go_back(self) -> None:
        if self._presenter.question:
            self._presenter.answer(False)
        elif self._asked and not self._is_one_question:
            self._asked = None
        elif self._path:
            self._path.pop()
        else:
            self._front.dismiss(self._presenter)

    def _keyed(self, key: str) -> _Entry | None:
        meant = layouts.as_meant(key)
        return next((entry for entry in self._entries if entry.key and entry.key == meant), None)

    def _other_use(self, entry: _Entry | None, key: str) -> Action | None:
        return next((each for each in (entry.others if entry else ()) if each.key == key), None)

    # The full screen

    def draw(self, canvas: Canvas) -> None:
        if not (self._entries or self._asked):
            self._pager.draw(canvas, canvas.height)
            return
        canvas.bar(self._title)
        is_home = self._presenter.has_banner and not (self._path or self._asked)
        top, width, current = (
            draw_banner(canvas) if is_home else 1,
            canvas.width - 4,
            self._highlighted,
        )
        reply = wrap(self._front.reply.text, width) if self._front.reply else []
        rows: list[_Entry | Line] = [_GAP]
        for row in self._rows:
            if isinstance(row, _Entry):
                rows.append(row)
            elif row.text or rows[-1] != _GAP:
                rows += [row._replace(text=part) for part in wrap(row.text, width)]
        room = canvas.height - top - len(reply)
        if len(rows) > room:
            rows = [row for row in rows if row != _GAP]
        at = rows.index(current) if current else 0
        rows = rows[max(0, min(at - room // 2, len(rows) - room)) :][:room]
        for y, row in enumerate(rows, top):
            if isinstance(row, Line):
                canvas.put(2, y, row.text, row.style)
                continue
            canvas.put(3, y, "►" if row is current else " ", "key")
            canvas.put(5, y, row.key if len(row.key) == 1 else "", "key")
            canvas.put(7, y, f" {row.label} ", "cursor strong" if row is current else "")
            canvas.button(Area(0, y, canvas.width, 1), partial(self._act, row.act))
        for y, text in enumerate(reply, canvas.height - len(reply)):
            canvas.put(2, y, text, "warning")

    def press(self, key: str) -> bool:
        current, letter = self._highlighted, layouts.latin(key)
        if self._is_typing and key != "escape":
            return False
        if not (current or self._asked):
            if not self._pager.scroll(key):
                self._act(self._go_back)
        elif key in _STEPS and current:
            at = max(0, min(self._entries.index(current) + _STEPS[key], len(self._entries) - 1))
            self._current[self._title] = self._entries[at].name
        elif entry := self._keyed(key):
            self._act(entry.act)
        elif other := self._other_use(current, letter):
            self._act(partial(self._take, other))
        elif letter in ("escape", "q"):
            self._act(self._go_back)
        else:
            self._act(partial(self._front.tell, layouts.advice(key)))
        return True

    def enter(self, text: str) -> None:
        current = self._highlighted
        otherwise = partial(self._answer, text.strip()) if self._asked else self._go_back
        self._act(current.act if current else otherwise)

    def interrupt(self) -> None:
        self._act(self._go_back)

    def keys(self) -> str:
        if self._is_typing:
            return "type, then Enter · Esc goes back"
        if not (current := self._highlighted):
            return Pager.KEYS
        others = "".join(f" · {each.key} {each.label.lower()}" for each in current.others)
        way_out = (
            "Esc goes back" if self._path or self._asked or self._front.stack[1:] else "q quits"
        )
        return f"press a key, or arrows and Enter, or click{others} · {way_out}"

    # Line by line

    def recite(self, *, afresh: bool) -> None:
        self.update()
        lines = [self._title]
        for row in self._rows:
            lines.append(f"{row.key}: {row.label}" if isinstance(row, _Entry) else row.text)
        if first := next((entry for entry in self._entries if entry.others), None):
            lines += [f"`{each.key} {first.key}`: {each.label} the first." for each in first.others]
        lines += [self._front.reply.text] if self._front.reply else []
        said = [] if afresh or self._recited[:1] != lines[:1] else self._recited
        say(*(line for line in lines if line and line not in said))
        self._recited = lines
        if self._presenter.is_read_at_once:
            self._go_back()

    def hear(self, text: str) -> None:
        word, _, rest = layouts.latin(text).partition(" ")
        if self._is_typing:
            self._act(partial(self._answer, text))
        elif entry := self._keyed(text):
            self._act(entry.act)
        elif other := self._other_use(self._keyed(rest.strip()), word):
            self._act(partial(self._take, other))
        elif word in ("q", "quit"):
            self._act(self._go_back)
        else:
            say(layouts.advice(text) or "Type what stands before a choice, or `quit`.")


def _forms_in(form: Form) -> Iterator[Form]:
    for item in form.items:
        if isinstance(item, Form):
            yield from [item] if item.key else _forms_in(item)


def _closes(item: Item) -> bool:
    """Esc does that."""
    return isinstance(item, Action) and item.word == "close"
