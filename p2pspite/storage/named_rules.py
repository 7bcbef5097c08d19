"""House rules that are saved under a name. Each is an ordinary rule file in the data folder."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_NAME, folded, listed
from p2pspite.rules import BadRules, Rules, load_rules
from p2pspite.rules.schema import PRESETS
from p2pspite.storage.home import home, write_whole

_NAME = re.compile(rf"\w[\w -]{{0,{MAX_NAME - 1}}}")
_PREFIX = "house-"  # so that no name is one that Windows keeps for a device


def rule_names() -> list[str]:
    """The presets, and then the saved ones."""
    saved = (
        path.stem.removeprefix(_PREFIX) for path in (home() / "rules").glob(f"{_PREFIX}*.toml")
    )
    return [*PRESETS, *sorted(filter(_NAME.fullmatch, saved))]


def find_rules(name_or_path: str) -> Rules:
    """A preset, a file, or else a saved set."""
    name = folded(name_or_path, 2 * MAX_NAME)
    with suppress(OSError):
        if _NAME.fullmatch(name) and not Path(name_or_path).is_file() and _path(name).is_file():
            return load_rules(_path(name))
    try:
        return load_rules(name_or_path)
    except BadRules as error:
        if (saved := rule_names()[len(PRESETS) :]) and _NAME.fullmatch(name):
            raise BadRules(f"{error} You have saved {listed(saved)}.") from None
        raise


def is_saved(name: str) -> bool:
    return folded(name, 2 * MAX_NAME) in rule_names()[len(PRESETS) :]


def save_rules(rules: Rules, name: str) -> Rules:
    """Gives them with that name. A set that had it before is replaced."""
    from p2pspite.rules.template import to_toml

    key = folded(name, 2 * MAX_NAME)
    if not _NAME.fullmatch(key) or key in PRESETS:
        raise UsageError(
            f"Give a name of up to {MAX_NAME} letters, digits and spaces that no preset has, "
            "such as Sunday."
        )
    write_whole(_path(key), to_toml(replace(rules, name=name.strip())).encode())
    return load_rules(_path(key))


def _path(name: str) -> Path:
    return home() / "rules" / f"{_PREFIX}{name}.toml"
