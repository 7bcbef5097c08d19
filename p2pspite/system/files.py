"""Getting writes onto the disk, and past programs that hold a file open."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from p2pspite.system import IS_WINDOWS

# A virus scanner or an indexer opens each new file on Windows, and lets go within moments.
_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.3)


class InUse(OSError):
    """Another program has the file open, which on Windows stops it being replaced or deleted."""


def sync(descriptor: int) -> None:
    """Return once what was written would survive a power cut."""
    if sys.platform == "darwin":
        import fcntl

        # There `fsync` stops at the drive's cache. Some network drives can do no better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_name(path: Path) -> None:
    """Make a new or changed name survive a power cut, where the file system can."""
    # Windows cannot open a folder. Flushing the file writes out NTFS's log, which has the name.
    holder, flags = (path, os.O_RDWR) if IS_WINDOWS else (path.parent, os.O_RDONLY)
    with suppress(OSError):
        descriptor = os.open(holder, flags)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def rename(source: Path, target: Path) -> None:
    """In place of any file at `target`, and for good. May raise InUse."""
    _patiently(lambda: source.replace(target), target if target.exists() else source)
    sync_name(target)


def remove(path: Path) -> None:
    """If it is there. May raise InUse."""
    _patiently(lambda: path.unlink(missing_ok=True), path)


def _patiently(change: Callable[[], object], path: Path) -> None:
    for wait in (*_WAITS, 0):
        try:
            change()
            return
        except PermissionError as error:
            if not (IS_WINDOWS and path.is_file() and os.access(path, os.W_OK)):
                raise
            if not wait:
                raise InUse(error.errno, "another program has it open", str(path)) from error
        time.sleep(wait)
