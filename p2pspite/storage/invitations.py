"""A table's code and its guests' browsers, so that they work again after `resume`."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import structs

from p2pspite.storage.evenings import drop_the_old, forget_evening, is_recent
from p2pspite.storage.home import folder, home, write_whole
from p2pspite.storage.json_file import UnreadableFile, read_json
from p2pspite.system import files

VERSION = 3

_MAX_SIZE = 16 * 1024


_Key = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]  # the hash of a browser's secret


class Place(StrEnum):
    """Where a guest's browser is."""

    DOORSTEP = "doorstep"
    SEAT = "seat"  # or in line for one
    WATCHING = "watching"
    REMOVED = "removed"


class GuestList(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Whoever can read it can take any of those seats, as with a journal."""

    port: Annotated[int, msgspec.Meta(ge=0, le=65535)]  # 0 if their links name none
    guests: dict[str, _Key]  # by name
    version: Annotated[int, msgspec.Meta(ge=1)] = 0  # as it is read
    check: str = ""  # from version 2
    code: str = ""  # these are from version 3
    is_locked: bool = False
    others: list[tuple[_Key, Place, str]] = []  # each with the name that it last sat under


def read_guest_list(lending_id: str) -> GuestList | None:
    """None if there is none. Raises UnreadableFile."""
    path = guest_list_path(lending_id)
    if not (stored := read_json(path, _MAX_SIZE, msgspec.json.Decoder(GuestList).decode)):
        return None
    if not 1 <= stored.version <= VERSION:
        raise UnreadableFile(f"{path} is damaged, or from a newer p2pspite.")
    if stored.check != (_check(stored) if stored.version != 1 else ""):
        raise UnreadableFile(f"{path} is damaged.")
    return stored


def write_guest_list(lending_id: str, guests: GuestList) -> None:
    drop_the_old(folder("guests"))
    guests = structs.replace(guests, version=VERSION)
    data = msgspec.json.encode(structs.replace(guests, check=_check(guests)))
    write_whole(guest_list_path(lending_id), data, private=True)


def forget_guest_list(lending_id: str) -> None:
    with suppress(OSError):
        files.remove(guest_list_path(lending_id))


def forget_table(lending_id: str) -> None:
    """All that would bring a lender's table and its guests back."""
    forget_evening(lending_id)
    forget_guest_list(lending_id)


def last_guest_list(lending_ids: Iterable[str]) -> str | None:
    """The one of those whose list was changed last, if that was lately."""
    changed = {}
    for id_ in lending_ids:
        with suppress(OSError):
            changed[id_] = guest_list_path(id_).stat().st_mtime
    recent = (id_ for id_, at in changed.items() if is_recent(at))
    return max(recent, key=changed.__getitem__, default=None)


def guest_list_path(lending_id: str) -> Path:
    return home() / "guests" / f"{lending_id}.json"


def _check(stored: GuestList) -> str:
    """One changed letter in a name would otherwise give that guest's seat to a bot."""
    more = [stored.code, stored.is_locked, stored.others] if stored.version != 2 else []
    return hashlib.sha256(json.dumps([stored.port, stored.guests, *more]).encode()).hexdigest()[:16]
