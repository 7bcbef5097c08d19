"""The private journal of a game in progress: its log, the seat's secrets, and all it has signed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, one_of, shaped
from p2pspite.crypto.identity import fingerprint
from p2pspite.protocol.node import first_records
from p2pspite.protocol.wire.frames import (
    MAX_BODY,
    Damaged,
    frame,
    has_frame,
    header,
    read_frames,
    version_of,
)
from p2pspite.protocol.wire.journalled import Journalled
from p2pspite.protocol.wire.opening import Opening
from p2pspite.storage import home
from p2pspite.storage.lan_record import record_name
from p2pspite.system import files

VERSION = 3  # it has every kind of record that the earlier ones had, so one reader serves all
SUFFIX = ".journal"

Address = tuple[str, int]

_QUICK_SYNC = 0.005


@dataclass(frozen=True)
class SeatSetup:
    """The journal's first frame: what is needed to sit down again."""

    opening: bytes
    key: bytes
    started: int
    port: int
    interface: str | None
    announce: bool
    code: str | None
    bots: list[list[Any]]  # each a stored BotEntry
    evening: str = ""  # the id under which its guests are kept, from version 3

    @property
    def record_name(self) -> str:
        return record_name(Opening(self.opening).game_id, self.started)


class _FirstFrame(Shape, frozen=True, tag="cover"):
    setup: SeatSetup


class Addresses(Shape, frozen=True, tag="addresses"):
    """Where a player was last known to be."""

    key: bytes
    addresses: list[Address]


class Port(Shape, frozen=True, tag="port"):
    port: int


class ChatLine(Shape, frozen=True, tag="chat-line"):
    name: str
    text: str


Aside = Addresses | Port | ChatLine  # what the node has no use for
Record = Journalled | Aside


class Journal:
    """A game's private file, to which a player adds before it sends."""

    def __init__(self, path: Path, *, resumed: bool = True) -> None:
        """Open one that exists. Whoever holds its player's identity is its only writer."""
        self.path = path
        self.resumed = resumed
        self.syncs_quickly = False  # going by the last time
        with _reading(path):
            data = path.read_bytes()
            (first, *items), end = _whole_frames(data)
            self.setup = shaped(first, _FirstFrame).setup
            self._records: list[Record] = [one_of(item, Record) for item in items]
            self._version = version_of(data, "journal", VERSION)
        with home.writing(path):
            os.truncate(path, end)
            self._file = path.open("ab", buffering=0)

    @classmethod
    def create(cls, setup: SeatSetup, seed: bytes, book: dict[bytes, list[Address]]) -> Self:
        path = journal_path(Opening(setup.opening).game_id, setup.key)
        items = [
            _FirstFrame(setup),
            *(Addresses(*entry) for entry in book.items()),
            *first_records(seed),
        ]
        home.write_whole(
            path, header("journal", VERSION) + b"".join(map(frame, items)), private=True
        )
        return cls(path, resumed=False)

    @contextmanager
    def replaying(self) -> Iterator[list[Journalled]]:
        """The node's records, which are then kept no longer. Malformed becomes advice."""
        records, self._records = self._records, []
        with _reading(self.path):
            yield [record for record in records if not isinstance(record, Aside)]
        if self._version < VERSION:
            # So that an older p2pspite refuses the file, and does not misread what is added.
            with home.writing(self.path), self.path.open("r+b") as file:
                file.write(header("journal", VERSION))

    def book(self) -> dict[bytes, list[Address]]:
        return {each.key: each.addresses for each in self._records if isinstance(each, Addresses)}

    def chat(self) -> list[ChatLine]:
        return [each for each in self._records if isinstance(each, ChatLine)]

    def port(self) -> int:
        """Where this player last listened, and so where the others will look first."""
        ports = [self.setup.port, *(each.port for each in self._records if isinstance(each, Port))]
        return ports[-1]

    def append(self, records: Sequence[Record], *, must_survive: bool = False) -> None:
        """With `must_survive`, it returns only once they are safely on the disk."""
        if self._file.closed:
            return  # discarded
        data = memoryview(b"".join(map(frame, records)))
        with home.writing(self.path):
            while data:
                data = data[self._file.write(data) :]
            if must_survive:
                began = clock.now()
                files.sync(self._file.fileno())
                self.syncs_quickly = clock.now() - began < _QUICK_SYNC

    def lost_key(self) -> SpiteError:
        return SpiteError(
            f"Cannot resume from {self.path}: it has lost your key for this game, and playing on "
            "with another would look like cheating. Put back a whole copy of the file. If you "
            "have none, delete it, and let the others vote to go on without you."
        )

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.close()
        with suppress(OSError):
            files.remove(self.path)


def journal_path(game_id: bytes, key: bytes) -> Path:
    return home.folder("journals") / f"{game_id.hex()[:16]}-{fingerprint(key)}{SUFFIX}"


def journal_paths() -> list[Path]:
    return sorted((home.home() / "journals").glob(f"*{SUFFIX}"))


def read_setup(path: Path) -> SeatSetup:
    with _reading(path), path.open("rb") as file:
        (first, *_), _ = _whole_frames(file.read(MAX_BODY), most=1)
        return shaped(first, _FirstFrame).setup


def read_book(path: Path) -> dict[bytes, list[Address]]:
    """Where each player was last known to be."""
    with _reading(path):
        items, _ = _whole_frames(path.read_bytes())
        entries = (shaped(item, Addresses) for item in items if item[:1] == ["addresses"])
        return {entry.key: entry.addresses for entry in entries}


def read_records(path: Path) -> list[Journalled]:
    """The node's records, without opening the journal for play."""
    with _reading(path):
        (_, *items), _ = _whole_frames(path.read_bytes())
        records = (one_of(item, Record) for item in items)
        return [record for record in records if not isinstance(record, Aside)]


def _whole_frames(data: bytes, most: int | None = None) -> tuple[list[list[Any]], int]:
    items: list[list[Any]] = []
    end = 0
    try:
        for item, offset in islice(read_frames(data, "journal", VERSION), most):
            items.append(item)
            end = offset
    except Damaged:
        # A crash can leave rubbish at the end. Rubbish further in may hide a signature.
        if not items or has_frame(data, end + 1):
            raise
    if not items:
        raise Malformed("no cover")
    return items, end


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpiteError(f"Cannot read {path}: {error.strerror}.") from error
    except (Damaged, Malformed) as error:
        why = error if isinstance(error, Damaged) else "the file is damaged"
        raise SpiteError(
            f"Cannot resume from {path}: {why}. Playing on from a damaged journal could look like "
            "cheating. If it is damaged, delete it, and let the others vote to go on without you."
        ) from error
