"""Reading presets and house-rule files."""

import codecs
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from p2pspite.rules.errors import BadRules
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.schema import CHECKS, PRESETS, rules_from_dict

FILE_VERSION = 1
MAX_FILE_SIZE = 64 * 1024


def load_rules(name_or_path: str | os.PathLike[str] = "boxed") -> Rules:
    """A preset by name, or house rules from a TOML file."""
    if isinstance(name_or_path, str) and name_or_path.lower() in PRESETS:
        return _preset(name_or_path.lower())
    path = Path(name_or_path)
    try:
        return extend(_read(path), name=path.stem)
    except BadRules as error:
        raise BadRules(f"{path}: {error}") from None


def extend(changes: dict[str, Any], name: str = "house") -> Rules:
    """The preset that `changes["extends"]` names, with the other changes made."""
    changes = dict(changes)
    if changes.pop("version", FILE_VERSION) != FILE_VERSION:
        raise BadRules(f"`version` must be {FILE_VERSION}. Upgrade p2pspite to read newer files.")
    base = _preset_data(CHECKS["extends"]("extends", changes.get("extends", PRESETS[0])))
    data = base | {"name": name} | changes
    for key in ("deck", "second_deck"):
        # A deck's counts change one by one, and an empty table removes the deck.
        if type(changes.get(key)) is dict and changes[key]:
            data[key] = base[key] | changes[key]
    return rules_from_dict(data)


@cache
def _preset(name: str) -> Rules:
    return rules_from_dict(_preset_data(name))


def _preset_data(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "presets" / f"{name}.toml").read_text(encoding="utf-8")
    return tomllib.loads(text) | {"name": name, "extends": name}


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise BadRules(f"no such rule set. Name a TOML file or one of {', '.join(PRESETS)}.")
    with path.open("rb") as file:
        data = file.read(MAX_FILE_SIZE)
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return tomllib.loads(data.decode("utf-16" if utf16 else "utf-8-sig").lower())
