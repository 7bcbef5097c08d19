"""Reading what a person types to name a bot: `old=v1/rook.py:depth=3`, or `cmd:node bot.js`."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_NAME, clean
from p2pspite.system.processes import words_of

MAX_SPEC = 2000
MAX_LABEL = 2 * MAX_NAME
BOT_NAME = re.compile(rf"\w[\w.+-]{{0,{MAX_LABEL - 1}}}")

_LABEL = re.compile(r"([^:/\\=]*)=")
_KEY = r"\s*([^\W\d]\w*)\s*="
_PROGRAM = "cmd:"


class Spec(NamedTuple):
    """A bot as a person has named it: a label, and a plugin with its options or a command."""

    text: str
    label: str
    target: str  # a name or a path; empty for a program
    options: dict[str, Any]
    command: list[str]

    @property
    def is_path(self) -> bool:
        target = self.target
        return bool(re.search(r"[/\\]|^[.~]|\.py$", target, re.IGNORECASE))


def read_spec(text: str) -> Spec:
    if len(text) > MAX_SPEC or "\0" in text:
        raise UsageError(f"A bot's spec is text of at most {MAX_SPEC} characters.")
    text = rest = text.strip()
    label = ""
    if found := _LABEL.match(text):
        label, rest = found[1].strip(), text[found.end() :].strip()
        if not BOT_NAME.fullmatch(label):
            raise UsageError(
                f"`{clean(label, 60)}` cannot be a bot's label. Use up to {MAX_LABEL} letters, "
                "digits, dashes and underscores, as in `old=v1/rook.py`."
            )
    if rest.lower().startswith(_PROGRAM):
        return Spec(text, label, "", {}, _command(rest[len(_PROGRAM) :]))
    if found := re.search(f":(?={_KEY})", rest):
        return Spec(text, label, rest[: found.start()].strip(), _options(rest[found.end() :]), [])
    if re.match(r"([\w.+-]{2,}|.*\.py):[^/\\]*$", rest):
        raise UsageError(
            f"Cannot read `{clean(rest, 60)}`. After the colon come settings, "
            "as in `rook:depth=3,greed=0.5`."
        )
    return Spec(text, label, rest, {}, [])


def _command(text: str) -> list[str]:
    with suppress(ValueError):
        if words := words_of(text):
            return words
    raise UsageError("`cmd:` needs a command, with its quotes closed, as in `cmd:node bot.js`.")


def _options(text: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    while text.strip():
        if not (found := re.match(_KEY, text)):
            raise UsageError(f"Cannot read `{clean(text, 40)}`. Write `name=value,name=value`.")
        if found[1] in options:
            raise UsageError(f"The setting `{found[1]}` is given twice. Keep one.")
        options[found[1]], text = _value(text[found.end() :].strip())
    return options


def _value(text: str) -> tuple[Any, str]:
    """The first value, and what follows its comma. JSON may hold commas of its own."""
    with suppress(ValueError, RecursionError):
        value, end = json.JSONDecoder().raw_decode(text)
        if (rest := text[end:].lstrip())[:1] in ("", ","):
            return value, rest[1:]
    found = re.search(f",(?={_KEY})|,?$", text)
    assert found
    return text[: found.start()].strip(), text[found.end() :]
