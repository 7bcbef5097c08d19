"""Answers that are slow to work out, kept in the data folder.

Each is under a checksum, with the stamp of what it was worked out from. So damage, like a folder
that is read-only, only makes the program slower.
"""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any, TypeVar

import msgspec

from p2pspite.common.shapes import encode
from p2pspite.storage import home
from p2pspite.system import files

FILE_NAME = "index-2.sqlite"  # with its version, which covers how each answer is worked out

_TABLE = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS answers (name BLOB PRIMARY KEY, checksum BLOB, answer BLOB);
"""
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL")

_Answer = TypeVar("_Answer")


class Cache:
    """Keeps slow answers in the data folder, each for as long as its stamp holds."""

    def __init__(self) -> None:
        self._path = home.home() / FILE_NAME
        rows = self._run("SELECT name, checksum, answer FROM answers")
        self._rows = {name: (checksum, answer) for name, checksum, answer in rows}

    def get(
        self, name: str, stamp: bytes, reader: "msgspec.msgpack.Decoder[_Answer]"
    ) -> _Answer | None:
        checksum, answer = self._rows.get(key := os.fsencode(name), (None, None))
        if type(answer) is bytes and checksum == _checksum(key, stamp, answer):
            with suppress(msgspec.DecodeError):
                return reader.decode(answer)
        return None

    def keep(self, name: str, stamp: bytes, answer: object) -> None:
        key, data = os.fsencode(name), encode(answer)
        row = self._rows[key] = _checksum(key, stamp, data), data
        self._run("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", (key, *row))

    def _run(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, timeout=2)) as database, database:
                database.executescript(_TABLE)
                return database.execute(statement, values).fetchall()
        # Damage can also be in the words of SQLite's complaint, or in a length.
        except (sqlite3.Error, UnicodeError, MemoryError, OverflowError) as error:
            if getattr(error, "sqlite_errorname", None) not in _NOT_DAMAGE:
                with suppress(OSError):
                    files.remove(self._path)
        return []


def _checksum(*parts: bytes) -> bytes:
    return hashlib.blake2b(encode(parts), digest_size=16).digest()
