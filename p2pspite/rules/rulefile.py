"""Reading presets and house-rule files."""

import os
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from p2pspite.common import loose_toml
from p2pspite.common.loose_toml import BadToml
from p2pspite.common.text import clean
from p2pspite.rules.errors import BadRules
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.schema import CHECKS, PRESETS, rules_from_dict, suggestion

FILE_VERSION = 1
MAX_FILE_SIZE = 64 * 1024
MAX_LINE = 500

_DECKS = ("deck", "second_deck")
_START = "`p2pspite rules boxed --toml` prints a file to start from."
_EXAMPLE = '`stack_size = 5` or `starter = "first"`'


def load_rules(name_or_path: str | os.PathLike[str] = "boxed") -> Rules:
    """A preset by name, or house rules from a TOML file."""
    if isinstance(name_or_path, str) and name_or_path.lower() in PRESETS:
        return _preset(name_or_path.lower())
    path = Path(name_or_path)
    try:
        rules = extend(_parse(_read(path)), name=clean(path.stem) or "house")
    except (BadRules, BadToml) as error:
        raise BadRules(f"{clean(str(path))}: {error}") from None
    if rules.name.lower() in PRESETS and rules != _preset(rules.name.lower()):
        # An edited copy of a preset should not show up in the lobby as that preset.
        return replace(rules, name=f"house {rules.name}")
    return rules


def extend(changes: dict[str, Any], name: str = "house") -> Rules:
    """The preset that `changes["extends"]` names, with the other changes made."""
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


def _parse(contents: bytes) -> dict[str, Any]:
    try:
        text = loose_toml.text_of(contents)
    except BadToml as error:
        raise BadRules(f"{error} {_START}") from None
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE:
            raise BadRules(f"Line {number} is longer than {MAX_LINE} characters. Shorten it.")
    if not (data := loose_toml.parse(text, CHECKS, _EXAMPLE)):
        raise BadRules(f"The file sets nothing. {_START}")
    loose_toml.check_version(data.pop("version", FILE_VERSION), FILE_VERSION)
    tables = {key: value for key, value in data.items() if type(value) is dict}
    return data | {key: loose_toml.lower_keys(table) for key, table in tables.items()}
