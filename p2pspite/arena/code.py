"""The files that make up a match's bots: to send to other machines, and to notice an edit."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from p2pspite.bots.faults import Fault
from p2pspite.bots.plugins import Plugin
from p2pspite.common.errors import SpiteError

_PACKAGE = Path(__file__).parents[1]
_DECIDE_GAMES = ("arena", "bots", "rules")


def plugin_files(plugin: Plugin) -> dict[str, Path]:
    """The plugin's file or whole package, and its helpers, by path from the folder above."""
    from p2pspite.bots.process import ask_once

    try:
        places = [Path(place) for place in ask_once(plugin, "code")]
    except Fault as fault:
        raise SpiteError(f"Plugin {plugin.source} {fault.summary} while loading.") from None
    return {
        file.relative_to(place.parent).as_posix(): file
        for place in places
        for file in _files_in(place)
    }


@cache
def own_digest() -> str:
    """Equal on two machines only if p2pspite would play the same games on both."""
    files = [file for part in _DECIDE_GAMES for file in _files_in(_PACKAGE / part)]
    # Compiled modules and line endings differ between machines, and change no game.
    sources = [file.read_bytes() for file in files if file.suffix not in (".so", ".pyd")]
    return _digest(sorted(hashlib.sha256(data.replace(b"\r", b"")).hexdigest() for data in sources))


def code_digest(plugins: Iterable[Plugin]) -> str:
    """Changes when p2pspite or any file of these plugins does."""
    marks = [own_digest()]
    for plugin in dict.fromkeys(plugins):
        for name, file in plugin_files(plugin).items():
            status = file.stat()
            marks.append(f"{name} {status.st_size} {status.st_mtime_ns}")
    return _digest(marks)


def _files_in(place: Path) -> list[Path]:
    return [
        file
        for file in (sorted(place.rglob("*")) if place.is_dir() else [place])
        if file.is_file() and not any(map(_is_clutter, file.relative_to(place).parts))
    ]


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def _digest(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()
