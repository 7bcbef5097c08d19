"""A lender's table between its games, when no journal holds it."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.storage.home import folder, home, write_whole
from p2pspite.storage.json_file import read_json
from p2pspite.system import files

LASTS_FOR = 12 * 3600  # seconds, after which it is no longer gone back to unasked
KEPT_FOR = 7 * 24 * 3600
_MAX_SIZE = 1024 * 1024


class Evening(msgspec.Struct, frozen=True):
    """What is needed to be at the same table again."""

    key: bytes
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)]
    interface: str | None
    announce: bool
    code: str | None
    bots: list[list[Any]]  # each a stored BotEntry
    lobby: bytes  # these two are as on the wire: the terms, score and players, and the line
    seat_queue: bytes
    chat: list[tuple[str, str]]
    taken: dict[str, tuple[int, str | None]] = {}  # in a game, the seats that were handed over


class _File(msgspec.Struct):
    version: Literal[1]
    evening: msgspec.Raw
    check: str


def write_evening(id_: str, evening: Evening) -> None:
    drop_the_old(folder("evenings"))
    data = msgspec.json.encode(evening)
    whole = msgspec.json.encode(_File(1, msgspec.Raw(data), hashlib.sha256(data).hexdigest()))
    write_whole(evening_path(id_), whole, private=True)


def read_evening(id_: str) -> Evening | None:
    """None if there is none. Raises UnreadableFile."""

    def parse(data: bytes) -> Evening:
        file = msgspec.json.decode(data, type=_File)
        if hashlib.sha256(bytes(file.evening)).hexdigest() != file.check:
            raise ValueError
        return msgspec.json.decode(file.evening, type=Evening)

    return read_json(evening_path(id_), _MAX_SIZE, parse, "delete it")


def stored_evenings(on_damage: Callable[[SpiteError], object]) -> list[tuple[str, int, Evening]]:
    """Each with its id and the time of its last change, newest first."""
    found = []
    for path in (home() / "evenings").glob("*.json"):
        try:
            with suppress(OSError):
                if evening := read_evening(path.stem):
                    found.append((path.stem, int(path.stat().st_mtime), evening))
        except SpiteError as error:
            on_damage(error)
    return sorted(found, key=lambda each: each[1], reverse=True)


def drop_the_old(files_in: Path) -> None:
    for path in files_in.glob("*.json"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > KEPT_FOR:
                files.remove(path)


def is_recent(at: float) -> bool:
    return time.time() - at < LASTS_FOR


def forget_evening(id_: str) -> None:
    with suppress(OSError):
        files.remove(evening_path(id_))


def evening_path(id_: str) -> Path:
    return home() / "evenings" / f"{id_}.json"
