"""How much a confined group of processes uses, measured from outside it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from p2pspite.system.confinement.walls import MAX_DISK, MAX_FILES, MAX_PROCESSES

_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s*(\d+)", re.MULTILINE)


class Usage(NamedTuple):
    """That of one process."""

    pid: int
    threads: int
    memory: int  # in bytes


def group_of(leader: int) -> list[Usage]:
    """It stops at one too many. Empty on Windows, where a job holds these limits."""
    if sys.platform == "win32":
        return []
    import psutil

    found: list[Usage] = []
    for pid in psutil.pids():
        if len(found) > MAX_PROCESSES:
            break
        with suppress(OSError, psutil.Error, IndexError):
            if os.getpgid(pid) != leader:
                continue
            if sys.platform == "linux":
                # A process whose first thread has ended shows its memory only under the others.
                threads = list(Path(f"/proc/{pid}/task").iterdir())
                kilobytes = sum(map(int, _MEMORY.findall((threads[-1] / "status").read_bytes())))
                found.append(Usage(pid, len(threads), kilobytes << 10))
            else:
                process = psutil.Process(pid)
                found.append(Usage(pid, process.num_threads(), process.memory_info().rss))
    return found


def is_full(scratch: Path, group: list[Usage]) -> bool:
    """Whether it holds too much. One that cannot be measured does."""
    sizes: dict[int, int] = {}
    try:
        for status in (*_statuses(scratch, [MAX_FILES]), *_deleted_but_open(group)):
            sizes[status.st_ino or len(sizes)] = status.st_size
    except (OSError, RecursionError):
        return True
    return len(sizes) >= MAX_FILES or sum(sizes.values()) > MAX_DISK << 20


def _statuses(folder: Path, room: list[int]) -> Iterator[os.stat_result]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            room[0] -= 1
            if room[0] < 0:
                raise OSError
            with suppress(FileNotFoundError):
                yield entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                yield from _statuses(Path(entry.path), room)


def _deleted_but_open(group: list[Usage]) -> Iterator[os.stat_result]:
    for each in group:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{each.pid}/fd").iterdir():
                with suppress(OSError):
                    if not (status := descriptor.stat()).st_nlink:
                        yield status
