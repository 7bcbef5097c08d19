"""What a confined process may use, and the paths that this comes to."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

MAX_PROCESSES = 16
MAX_THREADS = 128
MAX_OPEN_FILES = 512  # for each process
MAX_FILES = 2000
MAX_DISK = 64  # MB


class Walls(NamedTuple):
    """All that a process needs to shut itself in. A hole is a path whose name is a glob pattern."""

    readable: Sequence[Path]
    hidden: Sequence[Path]  # holes in those, of which not even the names may be seen
    unread: Sequence[Path]  # holes whose names give nothing away
    megabytes: int
    scratch: Path
    bait: Path  # a file outside, for the probe
    call_filter: bytes = b""  # on Linux, a seccomp program


def hole_at(path: Path) -> Path:
    """The hole that is exactly this file or folder."""
    path = path.resolve()
    return path.parent / glob.escape(path.name)


def around(path: Path, holes: Sequence[Path]) -> Iterator[Path]:
    """The largest files and folders in `path` that hold no hole. It follows no link."""
    if path.parent / glob.escape(path.name) in holes:
        return
    if not (inside := [hole for hole in holes if hole.parent.is_relative_to(path)]):
        yield path
        return
    patterns = [hole.name for hole in inside if hole.parent == path]
    with suppress(OSError):
        for child in path.iterdir():
            if not (child.is_symlink() or any(fnmatchcase(child.name, p) for p in patterns)):
                yield from around(child, inside)
