"""Who held up each unfinished LAN game when a player here last saw it.

A record cannot say: it has neither a part of an entry, nor whose link was down.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.storage import home
from p2pspite.storage.json_file import read_json
from p2pspite.system import files

_MAX_SIZE = 1024


class HoldupNote(msgspec.Struct):
    version: Literal[1]
    end: bytes  # the hash of the log that it is true of
    peers: list[int]


def note_holdup(game: bytes, me: int, end: bytes, peers: Collection[int] | None) -> None:
    """None is for a game that has been finished, which needs no note."""
    path = holdup_path(game, me)
    with suppress(SpiteError, OSError):  # the record alone then says who owed the move
        if peers is None:
            files.remove(path)
        else:
            home.write_whole(path, msgspec.json.encode(HoldupNote(1, end, sorted(peers))))


def read_holdup(path: Path) -> HoldupNote | None:
    """None if there is none. Raises UnreadableFile."""
    if not os.path.isdir(path.parent):  # noqa: PTH112 - this one never raises
        return None
    return read_json(path, _MAX_SIZE, msgspec.json.Decoder(HoldupNote).decode)


def holdup_path(game: bytes, me: int) -> Path:
    return home.home() / "holdups" / f"{game.hex()[:16]}-{me}.json"
