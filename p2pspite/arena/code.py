"""The files that make up a match's bots: to send to other machines, and to notice an edit."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from p2pspite.bots.entry import BotEntry
from p2pspite.bots.file_use import stamp_of

_PACKAGE = Path(__file__).parents[1]
_DECIDE_GAMES = ("arena", "bots", "engine", "rules")


def bot_files(bot: BotEntry) -> list[Path]:
    """Its file or whole package, its helpers, and any file that one of its settings names."""
    places = [Path(place) for place in bot.code if place != "."]
    if bot.confinement.is_sealed:
        return _files_in(*places)
    if bot.command:
        # What a program imports cannot be seen from here, so its like beside it stand in.
        places += [p for file in places if file.suffix for p in file.parent.glob(f"*{file.suffix}")]
    for value in bot.options.values():
        if isinstance(value, str) and stamp_of(named := str(Path(bot.folder or "", value))):
            places.append(Path(named))
    return sorted({file for place in places for file in _files_in(place)})


@cache
def own_digest() -> str:
    """Equal on two machines only if p2pspite would play the same games on both."""
    files = [file for part in _DECIDE_GAMES for file in _files_in(_PACKAGE / part)]
    # Compiled modules and line endings differ between machines, and change no game.
    sources = [file.read_bytes() for file in files if file.suffix not in (".so", ".pyd")]
    return _digest(sorted(hashlib.sha256(data.replace(b"\r", b"")).hexdigest() for data in sources))


def code_digest(bots: Iterable[BotEntry]) -> str:
    """Changes when p2pspite or any of these bots' files does."""
    files = [file for bot in bots for file in bot_files(bot)]
    return _digest([own_digest(), *(f"{file} {stamp_of(str(file))}" for file in files)])


def content_digest(bot: BotEntry) -> str:
    """The same for as long as its spec and its files' contents are, whatever their times."""

    def of(file: Path) -> str:
        with file.open("rb") as opened:
            return f"{file} {hashlib.file_digest(opened, 'sha256').hexdigest()}"

    return _digest([bot.spec, bot.offered, *map(of, bot_files(bot))])


def _files_in(place: Path) -> list[Path]:
    """A link that leads out of it is left out: a stranger's could lead to anything."""
    real = place.resolve()
    return [
        file
        for file in (sorted(place.rglob("*")) if place.is_dir() else [place])
        if file.is_file() and not any(map(_is_clutter, file.relative_to(place).parts))
        if file.resolve().is_relative_to(real)
    ]


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def _digest(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()
