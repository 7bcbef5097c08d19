"""Ending all that a bot has started, even when this program is killed outright.

A warden is a small process that waits for its pipe to close. It then ends a process group, and
every process whose environment has its mark, which finds those that have left the group.
Windows has jobs for this, and needs no such process.
"""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Protocol, cast

from p2pspite.system.processes import end_group, end_helper, start_helper

_MOST_SWEEPS = 10
_LONGEST_WAIT = 10.0
_END_AND_REMOVE = (
    'read -r group; read -r _; kill -s KILL -- "-$group"; '
    'rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'
)


class Warden(Protocol):
    """Ends the processes that it watches, even when this program is killed outright."""

    mark: str | None  # a variable to set for each process that is to be ended

    def watch(self, leader: int) -> None:
        """That process ends too, with all that it starts. Wait for it only after `close`."""

    def close(self) -> None: ...


def new_warden() -> Warden:
    if sys.platform == "win32":
        from p2pspite.system.windows import Job

        return Job()
    return _WardenProcess()


class _WardenProcess:
    def __init__(self) -> None:
        self.mark: str | None = f"P2PSPITE_BOT_{secrets.token_hex(8).upper()}"
        self._process = start_helper(__name__, output=subprocess.DEVNULL)
        self._tell(f"{self.mark}\n{os.getpid()}")

    def watch(self, leader: int) -> None:
        self._tell(str(leader))

    def close(self) -> None:
        self._tell("")
        with suppress(OSError):
            cast(IO[bytes], self._process.stdin).close()
        try:
            self._process.wait(_LONGEST_WAIT)
        except subprocess.TimeoutExpired:
            end_helper(self._process)

    def _tell(self, line: str) -> None:
        with suppress(OSError, ValueError):
            (pipe := cast(IO[bytes], self._process.stdin)).write(f"{line}\n".encode())
            pipe.flush()


class GroupWarden(_WardenProcess):
    """Ends a group that nothing can leave, and removes a folder. A shell starts far sooner."""

    def __init__(self, folder: Path) -> None:
        self.mark = None
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _END_AND_REMOVE, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


@contextmanager
def ending_what_is_started() -> Iterator[None]:
    """For bots that run in this very process."""
    if sys.platform == "win32":
        from p2pspite.system.windows import take_descendants_along

        take_descendants_along()
        yield
        return
    with closing(_WardenProcess()) as warden:
        os.environ[mark := str(warden.mark)] = "1"
        try:
            yield
        finally:
            del os.environ[mark]


def serve() -> None:
    import psutil  # now, as a standalone program's files go when it ends

    if not (told := list(iter(lambda: sys.stdin.readline().strip(), ""))):
        return
    mark, owner, *leaders = told
    spared = (os.getpid(), int(owner))
    for leader in leaders:
        end_group(int(leader))
    # One that is being ended may just have started another.
    for _ in range(_MOST_SWEEPS):
        marked = []
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError, ValueError):
                if pid not in spared and mark in (process := psutil.Process(pid)).environ():
                    marked += [process, *process.children(recursive=True)]
        if not marked:
            return
        for process in marked:
            with suppress(psutil.Error):
                process.kill()
