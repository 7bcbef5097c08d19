"""The guests of an unfinished game, so that their links work again after `resume`."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from p2pspite.storage.home import folder, home, write_whole
from p2pspite.system import files

VERSION = 1
KEPT_FOR = 7 * 24 * 3600  # seconds

_MAX_SIZE = 16 * 1024


class GuestList(msgspec.Struct, frozen=True):
    version: Annotated[int, msgspec.Meta(ge=1, le=VERSION)]
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)]
    guests: dict[str, str]  # for each name, a hash of the secret: the file opens no seat


def read_guest_list(lending_id: str) -> GuestList | None:
    """None if there is none that can be read. The guests then need new links."""
    with suppress(OSError, ValueError, msgspec.MsgspecError), _path(lending_id).open("rb") as file:
        return msgspec.json.decode(file.read(_MAX_SIZE), type=GuestList)
    return None


def write_guest_list(lending_id: str, port: int, guests: dict[str, str]) -> None:
    for path in folder("guests").glob("*.json"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > KEPT_FOR:
                files.remove(path)
    data = json.dumps({"version": VERSION, "port": port, "guests": guests})
    write_whole(_path(lending_id), data.encode(), private=True)


def forget_guest_list(lending_id: str) -> None:
    with suppress(OSError):
        files.remove(_path(lending_id))


def _path(lending_id: str) -> Path:
    return home() / "guests" / f"{lending_id}.json"
