"""Reading TOML as people type it and editors save it."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean, decoded, did_you_mean

MAX_NESTING = 8

_CURLY = "\u2018\u2019\u201c\u201d\u201e"
_QUOTED_OR_COMMENT = re.compile(
    r'("""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*+"|'
    r"'''(?s:.*?)'''|'[^'\n]*+'|"
    r'[\u201c-\u201e][^\u201c\u201d"\n]*+[\u201c\u201d"]|[\u2018\u2019][^\u2018\u2019\n]*+\u2019|#.*)'
)
_ODD_SPACE = r"[^\S\n]|[\ufeff\u200b]"


class BadToml(SpiteError):
    """Text is not TOML. The message names the line and the fix, and not the file."""


def text_of(data: bytes) -> str:
    """In any usual encoding, with plain line ends."""
    text = "\n".join(decoded(data).rstrip("\x1a").splitlines())
    if re.search("[\0-\b\x0e-\x1f]", text):
        raise BadToml("This is not a text file.")
    return text


def parse(text: str, keys: Iterable[str], example: str) -> dict[str, Any]:
    """Keys come out in lower case. `keys` and the `example` of a line are for advice."""
    pieces = _pieces(text)
    depth = 0
    for character in "".join(pieces[::2]):
        depth += (character in "[{") - (character in "]}")
        if depth > MAX_NESTING:
            raise BadToml(f"Brackets are nested more than {MAX_NESTING} deep. Use fewer.")
    try:
        return lower_keys(tomllib.loads("".join(pieces)))
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1 if found else -1]
        advice = _advice(line, list(keys)) or f"Set each key once, as in {example}."
        raise BadToml(
            f"Not valid TOML: {clean(str(error))}: `{clean(line, 60)}`. {advice}"
        ) from None


def strict(text: str) -> str:
    """The same lines, as any reader of TOML takes them."""
    return "".join(_pieces(text))


def _pieces(text: str) -> list[str]:
    """What is quoted or a comment stands at the odd places."""
    pieces = _QUOTED_OR_COMMENT.split(text)
    pieces[::2], pieces[1::2] = map(_plain, pieces[::2]), map(_straight, pieces[1::2])
    return pieces


def check_version(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise BadToml(f"`version` must be {newest}, without quotes.")
    if version > newest:
        raise BadToml("Its `version` is newer than this p2pspite reads. Upgrade p2pspite.")


def lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise BadToml(f"`{clean(key.lower(), 40)}` is set twice. Keep one.")
        lowered[key.lower()] = value
    return lowered


def _advice(line: str, keys: list[str]) -> str | None:
    """How to mend a line that TOML refuses."""
    setting = line.partition("#")[0]
    key, sign, value = setting.partition("=" if "=" in setting else ":")
    key, value = clean(key.lower(), 40), clean(value, 40)
    if sign == ":":
        return f"Write `{key} = {value}`, with an equals sign."
    if sign and " " in key:
        return did_you_mean(key, keys) or f"Choose from {', '.join(keys)}."
    if value.lower() in ("yes", "no", "on", "off"):
        return "Write true or false."
    if value.replace(" ", "").isalpha() and value.lower() not in ("true", "false"):
        return f'Put the word in quotes: `{key} = "{value}"`.'
    if re.fullmatch(r"\d+,\d+", value):
        return f"Write `{key} = {value.replace(',', '.')}`, with a point."
    return None


def _plain(unquoted: str) -> str:
    """Without the capitals, odd spaces and stray curly quotes that TOML would refuse."""
    return re.sub(f"[{_CURLY}]", '"', re.sub(_ODD_SPACE, " ", unquoted.lower()))


def _straight(quoted: str) -> str:
    return f'"{quoted[1:-1]}"' if quoted[0] in _CURLY else quoted
