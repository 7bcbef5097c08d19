"""The settings file: a nickname and preferences, with a comment on each."""

import json
import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from p2pspite.common import loose_toml
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.levels import LEVELS
from p2pspite.common.loose_toml import BadToml
from p2pspite.common.text import MAX_NAME, clean, did_you_mean, listed, sentence
from p2pspite.protocol.wire.timing import DEFAULT_PACE, MAX_PACE
from p2pspite.storage.home import home, write_whole

VERSION = 1
MAX_SIZE = 16 * 1024

_visitors: dict[Path, str] = {}  # by settings file, a name that lasts only as long as this program


class BadSettings(SpiteError):
    """The settings file cannot be used. The message names the key and the fix."""


def _login_name() -> str:
    names = (os.environ.get(key, "") for key in ("LOGNAME", "USER", "USERNAME"))
    return next(filter(None, (clean(name, MAX_NAME) for name in names)), "Player")


@dataclass(frozen=True)
class Settings:
    """A player's nickname and preferences, with their defaults."""

    nickname: str = field(default_factory=_login_name)
    pace: float = DEFAULT_PACE
    level: str = "normal"
    tips: bool = True
    auto_forced: bool = True
    bell: bool = True
    mouse: bool = True
    ascii: bool = False
    plain: bool = False


_COMMENTS = {
    "nickname": f"The name that other players see: at most {MAX_NAME} characters.",
    "pace": f"Seconds between moves, against bots and at a table that you host: 0 to {MAX_PACE}.",
    "level": "The bot that you meet unless you name one: easy, casual, steady, normal or hard.",
    "tips": "Whether your first games have tips.",
    "auto_forced": "Whether a forced move with no real choice plays itself.",
    "bell": "Whether the terminal's bell rings when your turn starts.",
    "mouse": "Whether clicks move cards. With false, the mouse selects text as usual.",
    "ascii": "Whether to draw with ASCII only, even where the terminal has UTF-8.",
    "plain": "Whether to play line by line, as with --plain: for screen readers.",
}


def settings_path() -> Path:
    return home() / "settings.toml"


def load_settings() -> Settings:
    """The settings, or the defaults where there is no file."""
    try:
        settings = _parse(_read())
        return replace(settings, nickname=_visitors.get(settings_path(), settings.nickname))
    except OSError as error:
        problem = error.strerror or str(error)
    except (BadSettings, BadToml) as error:
        problem = str(error)
    raise BadSettings(
        f"{settings_path()}: {sentence(problem)} Mend the file, or delete it to start afresh."
    )


def _parse(text: str) -> Settings:
    data = loose_toml.parse(text, _COMMENTS, "`pace = 0.5`")
    loose_toml.check_version(data.pop("version", VERSION), VERSION)
    return replace(Settings(), **{key: _checked(key, value) for key, value in data.items()})


def remember(**changes: str | float | bool) -> None:
    """Change some settings, and keep the rest of the file, with its owner's comments."""
    import tomlkit  # slow to import

    load_settings()
    text = loose_toml.strict(_read() or _template())
    for key, value in changes.items():
        document, value = tomlkit.parse(text), _checked(key, value)
        if given := [each for each in document if each.lower() == key]:
            document[given[0]] = value
            text = document.as_string()
        else:  # in place of its example, which would otherwise be a second line for it
            before, example, rest = f"\n{text}".partition(f"\n# {key} = ")
            before += "\n" if example else f"\n# {_COMMENTS[key]}\n"
            text = before[1:] + tomlkit.dumps({key: value}) + rest.partition("\n")[2]
    write_whole(settings_path(), text.encode())


def is_chosen(key: str) -> bool:
    return key in loose_toml.parse(_read(), _COMMENTS, "")


def remember_nickname(name: str) -> None:
    """The file has the name of the folder's owner, which a second player must not change."""
    from p2pspite.storage.identities import is_owner  # slow to import

    if not (name := clean(name, MAX_NAME)):
        raise UsageError("A name needs a letter or a sign that can be seen, as in `Sam`.")
    if is_owner():
        _visitors.pop(settings_path(), None)
        remember(nickname=name)
    else:
        _visitors[settings_path()] = name


def write_template() -> None:
    """Put a commented file where there is none, so that there is something to edit."""
    if not settings_path().exists():
        remember()


def _read() -> str:
    path = settings_path()
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        data = file.read(MAX_SIZE + 1)
    if len(data) > MAX_SIZE:
        raise BadSettings(f"it is larger than {MAX_SIZE // 1024} KB")
    text = loose_toml.text_of(data)
    return f"{text}\n" if text.strip() else ""


def _checked(key: str, value: Any) -> Any:
    if key not in _COMMENTS:
        advice = did_you_mean(key, _COMMENTS) or f"They are {listed(list(_COMMENTS))}"
        raise BadSettings(f"`{clean(key, 40)}` is not a setting. {advice}")
    if key == "nickname" and type(value) is str and value.strip():
        return clean(value, MAX_NAME) or _login_name()
    if key == "pace" and type(value) in (int, float) and 0 <= value <= MAX_PACE:
        return float(value)
    if key == "level" and type(value) is str and (level := value.strip().lower()) in LEVELS:
        return level
    if type(value) is type(default := getattr(Settings(), key)) is bool:
        return value
    example = f"{key} = {_toml(default)}"
    raise BadSettings(f"`{key}` cannot be that. {_COMMENTS[key]} For instance: {example}")


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _template() -> str:
    lines = ["# Settings for p2pspite. To change one, take away its # and edit the value.", ""]
    lines += [f"version = {VERSION}"]
    for setting in fields(Settings):
        default = _toml(getattr(Settings(), setting.name))
        lines += ["", f"# {_COMMENTS[setting.name]}", f"# {setting.name} = {default}"]
    return "\n".join(lines) + "\n"
