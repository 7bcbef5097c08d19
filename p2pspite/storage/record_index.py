"""What each record in the data folder comes to. A cache sees to it that none is checked twice."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.msgpack import Decoder

from p2pspite.common.errors import SpiteError
from p2pspite.common.shapes import encode
from p2pspite.protocol.events import Recorded
from p2pspite.protocol.records.conflicts import convicted_by
from p2pspite.protocol.records.summary import GameSummary, SeatSummary, summarize
from p2pspite.protocol.wire.frames import Damaged
from p2pspite.storage import home
from p2pspite.storage.cache import Cache
from p2pspite.storage.lan_record import SUFFIX, audit_file, keep_record
from p2pspite.storage.local_record import BadRecord, is_local_record, read_local_record

_SUMMARY, _PEERS = Decoder(GameSummary), Decoder(set[int])
_DATED = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(\d\d)(\d\d)(\d\d)")


class RecordFile(NamedTuple):
    """One record in the data folder, and what it comes to."""

    name: str  # from the data folder
    stamp: bytes  # it changes when the file does
    played: float
    summary: GameSummary | None = None  # None if it is damaged, or has yet to be read
    error: str = ""

    @property
    def problem(self) -> str:
        """Why it cannot be read to its end. What it proves before that still stands."""
        return self.error if not self.summary or self.summary.is_whole else "it stops part-way"

    @property
    def path(self) -> Path:
        return home.home() / self.name


class RecordIndex:
    """Lists the data folder's records, and checks those that the cache does not know."""

    def __init__(self) -> None:
        self.cache = Cache()
        self.read: dict[str, RecordFile] = {}
        self.unread: list[RecordFile] = []  # newest last
        for name, stamp, played in _record_files():
            if summary := self.cache.get(name, stamp, _SUMMARY):
                self.read[name] = RecordFile(name, stamp, played, summary)
            else:
                self.unread.append(RecordFile(name, stamp, played))
        self.unread.sort(key=lambda file: file.played)

    def read_next(self) -> None:
        """Check the newest record that has not been. A failure is not kept, as it may pass."""
        file = self.unread[-1]
        try:
            file = file._replace(summary=_summary_of(file.path))
            self.cache.keep(file.name, file.stamp, file.summary)
        except SpiteError as error:
            file = file._replace(error=error.why if isinstance(error, BadRecord) else str(error))
        self.read[file.name] = file
        self.unread.pop()

    def convicted_by(self, files: Sequence[RecordFile]) -> set[int]:
        """The peers whom these records of one LAN game prove to be cheats."""
        stamps = sorted((os.fsencode(file.name), file.stamp) for file in files)
        name, stamp = f"compared {min(file.name for file in files)}", encode(stamps)
        if (peers := self.cache.get(name, stamp, _PEERS)) is None:
            try:
                peers = convicted_by([audit_file(file.path) for file in files])
            except Damaged:
                return set()  # a game in progress has just replaced one of them
            self.cache.keep(name, stamp, peers)
        return peers


def keep_checked(name: str, record: Recorded) -> Path:
    """Store the record of a LAN game that was checked as it was played, to be checked no more."""
    path = keep_record(name, record.data)
    with suppress(OSError):
        stamp = _stamp(path.stat())  # first, as another player on this account may replace it
        if record.summary and path.read_bytes() == record.data:
            Cache().keep(f"records/{path.name}", stamp, record.summary)
    return path


def check_local(path: Path) -> None:
    """One game's check goes unnoticed at its end, and hundreds would not in `stats`."""
    with suppress(OSError, SpiteError):
        Cache().keep(f"records/{path.name}", _stamp(path.stat()), _local_summary(path))


def _stamp(status: os.stat_result) -> bytes:
    return b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _record_files() -> Iterator[tuple[str, bytes, float]]:
    tournaments = (f"tournaments/{each.name}" for each in _entries("tournaments"))
    for folder in ("records", *tournaments):
        for entry in _entries(folder):
            if entry.name.lower().endswith(SUFFIX) and not entry.is_dir():
                try:
                    status = entry.stat()
                except OSError:
                    yield f"{folder}/{entry.name}", b"", 0.0
                    continue
                played = _time_in(entry.name) or status.st_mtime
                yield f"{folder}/{entry.name}", _stamp(status), played


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(home.home() / folder) as entries:
        return list(entries)
    return []


def _time_in(name: str) -> float | None:
    """Unlike the file's own, it survives being copied."""
    with suppress(ValueError, OverflowError):
        if dated := _DATED.match(name):
            year, month, day, hour, minute, second = map(int, dated.groups())
            return time.mktime((year, month, day, hour, minute, second, 0, 0, -1))
    return None


def _summary_of(path: Path) -> GameSummary:
    return _local_summary(path) if is_local_record(path) else summarize(audit_file(path))


def _local_summary(path: Path) -> GameSummary:
    record = read_local_record(path)
    result, moves, stand_in = record.outcome()
    is_shared, size = len(record.people) > 1, len(record.names)
    partners = (record.rules.partner_of(seat, size) for seat in range(size))
    seats = tuple(
        SeatSummary(
            b"",
            name,
            bot,
            True,
            is_shared and not bot,
            seat,
            None if seat or is_shared else stand_in,
        )
        for seat, (name, bot) in enumerate(
            zip(record.names, record.bots or record.names, strict=True)
        )
    )
    return GameSummary(
        encode(record.id or [str(record.seed), record.names, len(record.moves)]),
        seats,
        record.rules.name,
        bool(result),
        result.winner if result else None,
        is_local=True,
        height=len(record.moves),
        leavers=(0,) if record.has_left and not is_shared else (),
        owing=0 if moves else None,  # a deal that the person never played is no game
        partner=result.partner if result else None,
        partners=tuple(each for each in partners if each is not None),
        is_rated=not (record.stacks or (is_shared and record.autoplayed)),
    )
