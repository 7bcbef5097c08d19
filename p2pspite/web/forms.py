"""The parts of a page, as the data that `static/blocks.js` draws.

A control's act is kept as the page is made. So a browser can do only what its page offers.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.web.qr import modules

Block = dict[str, Any]
Act = Callable[[], object]


class Form:
    def __init__(self) -> None:
        self.acts: dict[str, Callable[[str], object]] = {}

    def offer(self, name: str, act: Act) -> str:
        self.acts[name] = lambda _: act()
        return name

    def button(self, label: str, act: Act, tone: str = "", name: str = "") -> Block:
        """Unless it is given a `name`, it goes by its label, which no other may then have."""
        return {
            "kind": "button",
            "id": self.offer(name or label, act),
            "label": label,
            "tone": tone,
        }

    def select(self, label: str, options: Mapping[str, Act], chosen: str, name: str = "") -> Block:
        def choose(value: str) -> None:
            if value in options:
                options[value]()

        self.acts[name or label] = choose
        labels = [*options, *[chosen] * (chosen not in options)]
        return {
            "kind": "select",
            "id": name or label,
            "label": label,
            "options": labels,
            "value": chosen,
        }

    def field(
        self, label: str, act: Callable[[str], object], most: int, button: str = "", value: str = ""
    ) -> Block:
        """With no `button`, its text is sent as it is typed."""

        def take(text: str) -> None:
            if not (text := clean(text, most)) and button:
                raise SpiteError(f"{label}: type something first.")
            act(text)

        self.acts[label] = take
        return {
            "kind": "field",
            "id": label,
            "label": label,
            "most": most,
            "button": button,
            "value": value,
        }


def text(words: str, tone: str = "") -> Block | None:
    return {"kind": "text", "text": words, "tone": tone} if words else None


def section(title: str, *items: Block | None, tone: str = "") -> Block | None:
    """None if it would be empty."""
    found = present(items)
    return {"kind": "section", "title": title, "items": found, "tone": tone} if found else None


def folded_section(title: str, *items: Block | None) -> Block:
    return {"kind": "folded", "title": title, "items": present(items)}


def row(*items: Block | None, tone: str = "") -> Block | None:
    return {"kind": "row", "items": found, "tone": tone} if (found := present(items)) else None


def grid(head: Sequence[str], rows: Iterable[Sequence[object]], marked: int | None = None) -> Block:
    cells = [[*map(str, each)] for each in rows]
    return {"kind": "grid", "head": head, "rows": cells, "marked": marked}


def copyable(label: str, words: str) -> Block:
    return {"kind": "copy", "label": label, "text": words}


def progress(label: str, done: int, total: int) -> Block:
    return {"kind": "progress", "label": label, "done": done, "total": total}


def qr_code(link: str) -> Block:
    rows = modules(link, 4)
    dark = (
        f"M{x} {y}h1v1h-1z"
        for y, each in enumerate(rows)
        for x, is_dark in enumerate(each)
        if is_dark
    )
    return {"kind": "qr", "size": len(rows), "path": "".join(dark)}


def present(items: Iterable[Block | None]) -> list[Block]:
    return [item for item in items if item]


def for_buttons(words: str) -> str:
    """Words that were written for a command line, for a page on which commands are buttons."""
    words = re.sub(
        r"\b([Tt])ype `", lambda found: "Press `" if found[1] == "T" else "press `", words
    )
    return re.sub(r"(?<=[.?!] )`(\w)", lambda found: found[1].upper(), words).replace("`", "")
