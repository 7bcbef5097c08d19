"""A tournament on disk: its log, and its tables' records. Nothing in it is secret."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, shaped
from p2pspite.protocol.wire.frames import Damaged, frame, header, read_frames
from p2pspite.storage import home
from p2pspite.storage.lan_record import SUFFIX
from p2pspite.system import files
from p2pspite.tournament.log.entries import RecordClaim, SignedEntry
from p2pspite.tournament.log.signed_log import MAX_LOG_BYTES, TournamentLog

VERSION = 2  # of the log. It has every entry that version 1 had, so one reader serves both.
SETUP_VERSION = 1
LOG_NAME = "tournament.log"
_KIND, _SETUP = "tournament", "organiser"


class OrganiserSetup(Shape, frozen=True):
    """What the lobby needs to bring a tournament back. It is kept outside the shared folder."""

    code: str | None
    bots: tuple[str, ...]
    plays: bool
    stored_bots: list[list[Any]] = msgspec.field(default_factory=list)  # each a stored BotEntry


def folder_for(log: TournamentLog) -> Path:
    slug = re.sub("[^a-z0-9]+", "-", log.title.lower()).strip("-") or "tournament"
    return home.folder("tournaments") / f"{slug}-{log.id.hex()[:16]}"


def record_path(folder: Path, claim: RecordClaim) -> Path:
    round_, table = claim.fixture
    return folder / f"round-{round_}-table-{table + 1}-{claim.mark.hex()[:12]}{SUFFIX}"


def records_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() == SUFFIX)


def write_log(folder: Path, log: TournamentLog) -> None:
    """Players on one account share the file, so a longer one is left alone."""
    signed = [*log.entries, *filter(None, [log.evidence])]
    data, path = header(_KIND, VERSION) + b"".join(map(frame, signed)), folder / LOG_NAME
    with home.locked(folder.parent), home.writing(path):
        if not (path.exists() and path.read_bytes().startswith(data)):
            home.write_whole(path, data)


def open_log(new: TournamentLog, damage: list[str]) -> tuple[TournamentLog, Path]:
    """The stored log of that tournament, and its folder. What was damaged is added to `damage`.

    An entrant can start again from the charter. An organiser who did would sign a second log.
    """
    folder = folder_for(new)
    if (path := folder / LOG_NAME).exists() or setup_path(folder).exists():
        try:
            return read_log(folder), folder
        except SpiteError:
            if setup_path(folder).exists():
                raise
            damage.append(f"{path} is damaged. It is fetched again.")
    write_log(folder, new)
    return new, folder


def read_log(folder: Path) -> TournamentLog:
    path = folder / LOG_NAME
    try:
        if not path.is_file():
            raise Damaged("there is no such file")
        with path.open("rb") as file:
            data = file.read(2 * MAX_LOG_BYTES)
        frames = list(read_frames(data, _KIND, VERSION))
        if not frames or frames[-1][1] != len(data):
            raise Damaged("it is cut short")
        first, *rest = (shaped(item, SignedEntry) for item, _ in frames)
        log = TournamentLog(first)
        if not all(log.take(signed) for signed in rest):
            raise Damaged("an entry is missing or out of order")
    except OSError as error:
        raise SpiteError(f"Cannot read {path}: {error.strerror}.") from None
    except (Damaged, Malformed) as fault:
        why = f"it has {fault}" if isinstance(fault, Malformed) else fault
        advice = "Every entrant has a copy: put the newest in its place."
        raise SpiteError(f"Cannot open {path}: {why}. {advice}") from None
    return log


def setup_path(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.{_SETUP}")


def write_setup(folder: Path, setup: OrganiserSetup) -> None:
    home.write_whole(setup_path(folder), header(_SETUP, SETUP_VERSION) + frame(setup), private=True)


def forget_setup(folder: Path) -> None:
    """Until then the tournament can be brought back, if only to hand out its end."""
    with suppress(OSError):
        files.remove(setup_path(folder))


def read_setup(folder: Path) -> OrganiserSetup | None:
    """None if it is damaged."""
    with suppress(OSError, SpiteError):
        for item, _ in read_frames(setup_path(folder).read_bytes(), _SETUP, SETUP_VERSION):
            return shaped(item, OrganiserSetup)
    return None


def stored_tournaments() -> Iterator[tuple[Path, TournamentLog]]:
    """Those that can be read, the newest first."""
    dated = []
    for path in (home.home() / "tournaments").glob(f"*/{LOG_NAME}"):
        with suppress(OSError):
            dated.append((path.stat().st_mtime, path.parent))
    for _, folder in sorted(dated, reverse=True):
        with suppress(SpiteError):
            yield folder, read_log(folder)
