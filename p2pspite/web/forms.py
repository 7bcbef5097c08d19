"""A presenter's parts as the data that `static/blocks.js` draws.

A control's act is kept as the page is made. So a browser can do only what its page offers.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

from p2pspite.present.parts import Action, Form, Grid, Item, Line, Row
from p2pspite.present.presenter import Presenter
from p2pspite.web.qr import modules

Block = dict[str, Any]
Part = Item | Block  # of a presenter's, or one that only a page has


class Controls:
    """Makes a page's controls, and keeps what each does."""

    def __init__(self, presenter: Presenter) -> None:
        self.acts: dict[str, Callable[[str], object]] = {}
        self._presenter = presenter

    def offer(self, name: str, act: Callable[[], object]) -> str:
        self.acts[name] = lambda _: act()
        return name

    def control(self, action: Action, within: str = "") -> Block:
        """A choice takes only its options, though the console may take more."""
        name = within + action.id

        def take(value: str) -> None:
            if value in action.options or not action.options:
                self._presenter.take(action, value)

        self.acts[name] = take
        block: Block = {"id": name, "label": action.label}
        if action.options:
            value = action.value or " choose"  # no name starts with a space
            options = [*dict.fromkeys([*action.options, value])]
            return block | {"kind": "select", "options": options, "value": value}
        if action.most:
            more = {"most": action.most, "button": action.confirm, "value": action.value}
            return block | {"kind": "field"} | more
        tone = "main" if action.is_main else "danger" if action.question else ""
        return block | {"kind": "button", "tone": tone}

    def preset(self, action: Action, value: str) -> Block:
        """A button that takes one of an action's options."""
        take = partial(self._presenter.take, action, value)
        return self.button(f"{action.word} {value}", f"{action.label} {value}", take)

    def button(self, name: str, label: str, act: Callable[[], object], tone: str = "") -> Block:
        return {"kind": "button", "id": self.offer(name, act), "label": label, "tone": tone}

    def section(self, title: str, items: Iterable[Part]) -> Block:
        return {"kind": "section", "title": title, "items": self.blocks(items, depth=1)}

    def sheet(self, title: str, items: Iterable[Part], close: Callable[[], object]) -> Block:
        blocks = self.blocks(items, depth=1)
        return {"title": title, "blocks": blocks, "close": self.offer("close", close)}

    def bar(self, actions: Iterable[Action]) -> list[Block]:
        return [self.control(each) | {"slot": each.slot} for each in actions]

    def blocks(self, items: Iterable[Part], within: str = "", depth: int = 0) -> list[Block]:
        """Buttons that follow each other share a row."""
        blocks: list[Block] = []
        for kind, same in groupby(self._each(items, within, depth), lambda each: each["kind"]):
            run = list(same)
            blocks += [row(*run)] if kind == "button" else run
        return blocks

    def _each(self, items: Iterable[Part], within: str, depth: int) -> Iterator[Block]:
        for item in items:
            match item:
                case dict():
                    yield item
                case Action():
                    yield self.control(item, within)
                case Line() if item.text:
                    yield text(item.text, item.style)
                case Grid(head, rows, marked):
                    yield {"kind": "grid", "head": head, "rows": rows, "marked": marked}
                case Row(words, actions):
                    controls = [self.control(each, within) for each in actions]
                    yield row(text(words), *controls, tone="listed") if words else row(*controls)
                case Form(title, inner, key, is_minor):
                    # The same word may stand in two forms that are open at once.
                    path = f"{within}{title}/" if key and not depth else within
                    if blocks := self.blocks(inner, path, depth + 1):
                        is_folded = is_minor or (key and depth)
                        kind = "folded" if is_folded else "group" if depth else "section"
                        yield {"kind": kind, "title": title, "items": blocks}

    def question(self) -> Block | None:
        """The sheet for it, if the presenter is asking one."""
        if not (question := self._presenter.question):
            return None
        no, yes = (partial(self._presenter.answer, each) for each in (False, True))
        answers = self.button("no", "No", no), self.button("yes", "Yes", yes, "main")
        return self.sheet("Are you sure?", [Line(question.text), *answers], no)


def text(words: str, tone: str = "") -> Block:
    return {"kind": "text", "text": words, "tone": tone}


def row(*items: Block, tone: str = "") -> Block:
    return {"kind": "row", "items": items, "tone": tone}


def folded(title: str, *items: Block) -> Block:
    return {"kind": "folded", "title": title, "items": items}


def copyable(label: str, words: str) -> Block:
    return {"kind": "copy", "label": label, "text": words}


def qr_code(link: str) -> Block:
    rows = modules(link)
    dark = (
        f"M{x} {y}h1v1h-1z"
        for y, each in enumerate(rows)
        for x, is_dark in enumerate(each)
        if is_dark
    )
    return {"kind": "qr", "size": len(rows), "path": "".join(dark)}
