"""An unfinished run's progress, kept in the data folder under a name made from its command."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from p2pspite.arena.tally import Tally
from p2pspite.bots.file_use import Stamps, stamp_of
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.storage import home

VERSION = 3
MAX_SIZE = 16 * 1024 * 1024


@dataclass
class Progress:
    """The totals so far, and what they were played with."""

    seed: int
    code: str  # a digest of the code that played the games
    tally: Tally
    trace_size: int = 0
    files: Stamps = field(default_factory=dict)  # as the bots first read them
    first_deal: str = ""  # a digest of its moves

    def changed(self, code: str) -> str:
        """What is no longer as it was when these games were played. Empty if all is."""
        files = (path for path, was in self.files.items() if was and stamp_of(path) != was)
        return "the code" if code != self.code else clean(next(files, ""))


def write_progress(path: Path, progress: Progress) -> None:
    content = vars(progress) | {"tally": progress.tally.to_dict()}
    saved = {"version": VERSION, "checksum": digest(content), "progress": content}
    home.write_whole(path, json.dumps(saved).encode())


def read_progress(path: Path) -> Progress | None:
    """None if the file is missing or damaged: the games can always be played again."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        with path.open("rb") as file:
            saved = json.loads(file.read(MAX_SIZE))
        if saved["version"] > VERSION:
            raise SpiteError(
                f"A newer p2pspite began this run ({path}). "
                "Upgrade p2pspite to go on with it, or add --fresh to start again."
            )
        if saved["checksum"] == digest(content := saved["progress"]):
            return Progress(**content | {"tally": Tally.from_dict(content["tally"])})
    return None


@contextmanager
def claim(command: object) -> Iterator[Path | None]:
    """The file for this command's progress. None if it cannot be kept, or a twin run has it."""
    from filelock import FileLock

    try:
        path = home.folder("arena") / f"{digest(command)[:24]}.json"
        lock = FileLock(path.with_suffix(".lock"), timeout=0)
        lock.acquire()
    except (OSError, SpiteError):
        lock = None
    if lock is None:
        yield None
        return
    try:
        yield path
    finally:
        lock.release()
        with suppress(OSError):
            path.with_suffix(".lock").unlink()


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
