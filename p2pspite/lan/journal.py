"""The private journal of a game in progress: its log, the seat's secrets, and all it has signed."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from p2pspite import home
from p2pspite.crypto.group import BadProof
from p2pspite.crypto.identity import fingerprint
from p2pspite.errors import SpiteError
from p2pspite.net.addresses import Address
from p2pspite.packing import Malformed
from p2pspite.protocol.frames import Damaged, frame, has_frame, header, read_frames
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.statements import Cheat

VERSION = 1
SUFFIX = ".journal"

_MUST_SURVIVE = ("signed", "secret", "left")
_QUICK_SYNC = 0.005
_MAX_FIRST_FRAME = 64 * 1024
_UNREADABLE = (
    Damaged,
    Malformed,
    BadProof,
    Cheat,
    IndexError,
    StopIteration,
    TypeError,
    ValueError,
)

Record = list[Any]


@dataclass(frozen=True)
class Cover:
    """The journal's first frame: what is needed to sit down again."""

    opening: bytes
    key: bytes
    started: int
    port: int
    interface: str | None
    announce: bool
    code: str | None
    bots: list[list[Any]]  # each a stored BotEntry

    @property
    def record_name(self) -> str:
        day = time.strftime("%Y-%m-%d-%H%M%S", time.localtime(self.started))
        return f"{day}-{Opening(self.opening).game_id.hex()[:8]}.spite"


class Journal:
    def __init__(self, path: Path, *, resumed: bool = True) -> None:
        """Open one that exists. Whoever holds its player's identity is its only writer."""
        self.path = path
        self.resumed = resumed
        with _reading(path):
            data = path.read_bytes()
            items, end = _whole_frames(data)
            self.cover = Cover(**items[0][1])
        self._records = items[1:]
        self._disk_is_quick = False
        with home.writing(path):
            os.truncate(path, end)
            self._file = path.open("ab", buffering=0)

    @classmethod
    def create(cls, cover: Cover, book: dict[bytes, list[Address]]) -> Self:
        name = f"{Opening(cover.opening).game_id.hex()[:16]}-{fingerprint(cover.key)}{SUFFIX}"
        path = home.folder("journals") / name
        items = [["cover", asdict(cover)], *(["addresses", *entry] for entry in book.items())]
        home.write_whole(
            path, header("journal", VERSION) + b"".join(map(frame, items)), private=True
        )
        return cls(path, resumed=False)

    def replay(self, restore: Callable[[list[Record]], None]) -> None:
        """Hand over the records that were in the file, and keep them no longer."""
        records, self._records = self._records, []
        with _reading(self.path):
            restore(records)

    def book(self) -> dict[bytes, list[Address]]:
        entries = (record[1:] for record in self._records if record[0] == "addresses")
        return {key: [(host, port) for host, port in addresses] for key, addresses in entries}

    def port(self) -> int:
        """Where this player last listened, and so where the others will look first."""
        ports = [self.cover.port, *(record[1] for record in self._records if record[0] == "port")]
        return int(ports[-1])

    def append(self, records: Sequence[Record]) -> None:
        """Returns only once a signature or secret among the records is safely on the disk."""
        if self._file.closed:
            return  # discarded: the game is over, and nothing said now can be held against it
        data = memoryview(b"".join(map(frame, records)))
        with home.writing(self.path):
            while data:
                data = data[self._file.write(data) :]
            if _must_sync(records):
                began = time.monotonic()
                os.fsync(self._file.fileno())
                self._disk_is_quick = time.monotonic() - began < _QUICK_SYNC

    def is_slow(self, records: Sequence[Record]) -> bool:
        """Whether appending these may wait noticeably for the disk, going by the last time."""
        return _must_sync(records) and not self._disk_is_quick

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.close()
        with suppress(OSError):
            self.path.unlink()


def _must_sync(records: Sequence[Record]) -> bool:
    return any(record[0] in _MUST_SURVIVE for record in records)


def journal_paths() -> list[Path]:
    """Newest first."""
    written = {}
    for path in (home.home() / "journals").glob(f"*{SUFFIX}"):
        with suppress(OSError):
            written[path] = path.stat().st_mtime
    return sorted(written, key=written.__getitem__, reverse=True)


def read_cover(path: Path) -> Cover:
    with _reading(path), path.open("rb") as file:
        (_, cover), _ = next(read_frames(file.read(_MAX_FIRST_FRAME), "journal", VERSION))
        return Cover(**cover)


def _whole_frames(data: bytes) -> tuple[list[Record], int]:
    items, end = [], 0
    try:
        for item, offset in read_frames(data, "journal", VERSION):
            items.append(item)
            end = offset
    except Damaged:
        # A crash can leave rubbish at the end. Rubbish further in may hide a signature.
        if not items or has_frame(data, end + 1):
            raise
    return items, end


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpiteError(f"Cannot read {path}: {error.strerror}.") from error
    except _UNREADABLE as error:
        why = error if isinstance(error, Damaged) else "the file is damaged"
        raise SpiteError(
            f"Cannot resume from {path}: {why}. Playing on from a damaged journal could look like "
            "cheating. If it is damaged, delete it, and let the others vote to go on without you."
        ) from error
