"""Reading presets and house-rule files."""

import os
import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from p2pspite.common.text import clean, decoded
from p2pspite.rules.errors import BadRules
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.schema import CHECKS, PRESETS, rules_from_dict, suggestion

FILE_VERSION = 1
MAX_FILE_SIZE = 64 * 1024
MAX_LINE = 500
MAX_NESTING = 8

_DECKS = ("deck", "second_deck")
_START = "`p2pspite rules boxed --toml` prints a file to start from."
_QUOTED_OR_COMMENT = r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*)"""


def load_rules(name_or_path: str | os.PathLike[str] = "boxed") -> Rules:
    """A preset by name, or house rules from a TOML file."""
    if isinstance(name_or_path, str) and name_or_path.lower() in PRESETS:
        return _preset(name_or_path.lower())
    path = Path(name_or_path)
    try:
        rules = extend(_parse(_decode(_read(path))), name=clean(path.stem) or "house")
    except BadRules as error:
        raise BadRules(f"{clean(str(path))}: {error}") from None
    if rules.name.lower() in PRESETS and rules != _preset(rules.name.lower()):
        # An edited copy of a preset should not show up in the lobby as that preset.
        return replace(rules, name=f"house {rules.name}")
    return rules


def extend(changes: dict[str, Any], name: str = "house") -> Rules:
    """The preset that `changes["extends"]` names, with the other changes made."""
    changes = dict(changes)
    version = changes.pop("version", FILE_VERSION)
    if type(version) is not int or version < 1:
        raise BadRules(f"`version` must be {FILE_VERSION}, without quotes.")
    if version > FILE_VERSION:
        raise BadRules("Its `version` is newer than this p2pspite reads. Upgrade p2pspite.")
    base = preset_data(CHECKS["extends"]("extends", changes.get("extends", PRESETS[0])))
    data = base | {"name": name} | changes
    for key in _DECKS:
        # A deck's counts change one by one, and an empty table removes the deck.
        if type(changes.get(key)) is dict and changes[key]:
            data[key] = base[key] | changes[key]
    return rules_from_dict(data)


def preset_data(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "presets" / f"{name}.toml").read_text(encoding="utf-8")
    return tomllib.loads(text) | {"name": name, "extends": name}


@cache
def _preset(name: str) -> Rules:
    return rules_from_dict(preset_data(name))


def _read(path: Path) -> bytes:
    try:
        if not path.exists():
            for ending in (".toml", ".txt", ".toml.txt"):
                if (beside := Path(f"{path}{ending}")).is_file():
                    raise BadRules(f"No such file or preset. Did you mean `{clean(str(beside))}`?")
            raise BadRules(f"No such file or preset. {suggestion(path.name.lower(), PRESETS)}")
        if not path.is_file():
            raise BadRules(f"This is not a file. Name a TOML file, or one of {', '.join(PRESETS)}.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise BadRules(
            f"Cannot read it: {error.strerror}. Check the path and its rights."
        ) from None
    if len(data) > MAX_FILE_SIZE:
        raise BadRules(f"A rule file has at most {MAX_FILE_SIZE // 1024} KiB. {_START}")
    return data


def _decode(data: bytes) -> str:
    """The text, however an editor saved it, with plain line ends, spaces and quotes."""
    text = "\n".join(decoded(data).rstrip("\x1a").splitlines())
    if re.search("[\0-\b\x0e-\x1f]", text):
        raise BadRules(f"This is not a text file. {_START}")
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE:
            raise BadRules(f"Line {number} is longer than {MAX_LINE} characters. Shorten it.")
    return text


def _parse(text: str) -> dict[str, Any]:
    pieces = re.split(_QUOTED_OR_COMMENT, text)
    pieces[::2] = map(_plain, pieces[::2])
    depth = 0
    for character in "".join(pieces[::2]):
        depth += (character in "[{") - (character in "]}")
        if depth > MAX_NESTING:
            raise BadRules(f"Brackets are nested more than {MAX_NESTING} deep. {_START}")
    try:
        data = _lower_keys(tomllib.loads("".join(pieces)))
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1 if found else -1]
        raise BadRules(
            f"Not valid TOML: {clean(str(error))}: `{clean(line, 60)}`. {_advice(line)}"
        ) from None
    if not data:
        raise BadRules(f"The file sets nothing. {_START}")
    return data | {key: _lower_keys(data[key]) for key in _DECKS if type(data.get(key)) is dict}


def _advice(line: str) -> str:
    """How to mend a line that TOML refuses."""
    setting = line.lower().partition("#")[0]
    key, sign, value = setting.partition("=" if "=" in setting else ":")
    key, value = clean(key, 40), clean(value, 40)
    if sign == ":":
        return f"Write `{key} = {value}`, with an equals sign."
    if sign and " " in key:
        return suggestion(key, CHECKS)
    if value in ("yes", "no", "on", "off"):
        return "Write true or false."
    if value.isalpha() and value not in ("true", "false"):
        return f'Put the word in quotes: `{key} = "{value}"`.'
    return 'Set each key once, as in `stack_size = 5` or `starter = "first"`.'


def _plain(unquoted: str) -> str:
    """Without the capitals, odd spaces and curly quotes that TOML would refuse."""
    text = re.sub(r"[^\S\n]|[\ufeff\u200b]", " ", unquoted.lower())
    return re.sub("[\u2018\u2019\u201c\u201d]", '"', text)


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise BadRules(f"`{clean(key.lower(), 40)}` is set twice. Keep one.")
        lowered[key.lower()] = value
    return lowered
