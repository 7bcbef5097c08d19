"""What each record in the data folder comes to, so that none is checked twice.

It is a cache. One that is damaged, or of another version, is made afresh from the records.
"""

import os
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.common.shapes import encode
from p2pspite.protocol.summary import GameSummary, SeatSummary, summarize
from p2pspite.storage import home
from p2pspite.storage.lan_record import SUFFIX, audit_file
from p2pspite.storage.local_record import is_local_record, read_local_record
from p2pspite.system import files

FILE_NAME = "index-1.sqlite"  # with its version

_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS records (name BLOB PRIMARY KEY, stamp, played, summary);
    CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, note BLOB);
"""
_SUMMARY = msgspec.msgpack.Decoder(GameSummary | None)
_DATED = re.compile(r"\d{4}-\d\d-\d\d-\d{6}")
_LETTERED = re.compile(r" [A-G]$")


class RecordFile(NamedTuple):
    name: str  # from the data folder
    stamp: str  # it changes when the file does
    played: float
    summary: GameSummary | None = None  # None if it is damaged, or has yet to be read

    @property
    def path(self) -> Path:
        return home.home() / self.name


class RecordIndex:
    def __init__(self) -> None:
        self.read: dict[str, RecordFile] = {}
        self.unread: list[RecordFile] = []  # newest last
        self._path = home.home() / FILE_NAME
        rows = {row[0]: row for row in self._run("SELECT * FROM records")}
        for file in _record_files():
            _, stamp, played, summary = rows.get(os.fsencode(file.name), (None,) * 4)
            with suppress(msgspec.DecodeError, TypeError):
                if stamp == file.stamp:
                    self.read[file.name] = RecordFile(
                        file.name, stamp, played, _SUMMARY.decode(summary)
                    )
                    continue
            self.unread.append(file._replace(played=_played(file)))
        self.unread.sort(key=lambda file: file.played)

    def read_next(self) -> None:
        """Check the newest record that has not been."""
        file = self.unread[-1]
        file = self.read[file.name] = file._replace(summary=_summary_of(file.path))
        self.unread.pop()
        row = os.fsencode(file.name), file.stamp, file.played, encode(file.summary)
        self._run("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", row)

    def note(self, name: str) -> bytes:
        """Something that was worked out from the records. Empty if there is none."""
        rows = self._run("SELECT note FROM notes WHERE name = ?", (name,))
        return bytes(rows[0][0]) if rows else b""

    def keep_note(self, name: str, note: bytes) -> None:
        self._run("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, note))

    def _run(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        """Where it cannot be kept, as in a folder that is read-only, it is only slower."""
        try:
            with closing(sqlite3.connect(self._path, timeout=2)) as database, database:
                database.executescript(_TABLES)
                return database.execute(statement, values).fetchall()
        except sqlite3.OperationalError:
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                files.remove(self._path)
        return []


def _record_files() -> Iterator[RecordFile]:
    tournaments = (f"tournaments/{each.name}" for each in _entries("tournaments"))
    for folder in ("records", *tournaments):
        for entry in _entries(folder):
            with suppress(OSError):
                if entry.name.lower().endswith(SUFFIX) and entry.is_file():
                    status = entry.stat()
                    stamp = f"{status.st_size} {status.st_mtime_ns}"
                    yield RecordFile(f"{folder}/{entry.name}", stamp, status.st_mtime)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(home.home() / folder) as entries:
        return list(entries)
    return []


def _played(file: RecordFile) -> float:
    """The time in its name, which unlike the file's own survives being copied."""
    with suppress(ValueError, OverflowError):
        if dated := _DATED.match(Path(file.name).name):
            return time.mktime(time.strptime(dated[0], "%Y-%m-%d-%H%M%S"))
    return file.played


def _summary_of(path: Path) -> GameSummary | None:
    with suppress(SpiteError):
        return _local_summary(path) if is_local_record(path) else summarize(audit_file(path))
    return None


def _local_summary(path: Path) -> GameSummary:
    """Its file's name tells a person's game from one that the arena saved."""
    record, has_person = read_local_record(path), "-bots-" in path.name
    seats = tuple(
        SeatSummary(b"", name, None if has_person and not seat else _LETTERED.sub("", name), False)
        for seat, name in enumerate(record.names)
    )
    result = record.game().result
    game = encode([str(record.seed), record.names, len(record.moves)])
    winner = result.winner if result else None
    return GameSummary(game, seats, record.rules.name, bool(result), winner, is_local=True)
