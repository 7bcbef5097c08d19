"""Starting helper processes, and ending them with all that they have started."""

import io
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from p2pspite.system import IS_STANDALONE, IS_WINDOWS

MAX_WORKERS = 60 if IS_WINDOWS else 1024
HELPER_FLAG = "--run-as-helper"
"""With a module's name after it, this makes the standalone program call that module's `serve`."""

# The helper runs this very copy of p2pspite, and its path is otherwise the usual one.
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import p2pspite; del sys.path[0];"
    "from p2pspite.system.processes import run_as_helper; run_as_helper(sys.argv.pop())"
)


def start_helper(
    module: str,
    folder: str | None = None,
    mark: str | None = None,
    output: int = subprocess.PIPE,
    environment: Mapping[str, str] = os.environ,
) -> "subprocess.Popen[bytes]":
    """A fresh interpreter that calls `module.serve()`. `mark` is a variable to set for it."""
    arguments = ["-P", "-u", "-c", _PROGRAM, module, str(Path(__file__).parents[2])]
    return subprocess.Popen(
        [sys.executable, *([HELPER_FLAG, module] if IS_STANDALONE else arguments)],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        cwd=folder,
        # With a fixed hash seed, a set of strings has the same order in every run.
        env={**environment, "PYTHONHASHSEED": "0"} | ({mark: "1"} if mark else {}),
        # Out of reach of Ctrl-C, and with no terminal to draw on.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def run_as_helper(module: str) -> None:
    if sys.platform == "win32":
        from p2pspite.system.windows import take_descendants_along

        take_descendants_along()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    __import__(module, fromlist=["serve"]).serve()


def end_helper(process: "subprocess.Popen[bytes]") -> None:
    end_group(process.pid)
    process.kill()
    process.wait()


def end_group(leader: int) -> None:
    """On Windows a helper's job does this."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def unread_bytes(pipe: int) -> int | None:
    """How much waits at a pipe's reading end. None where that cannot be asked."""
    if sys.platform == "win32":
        return None
    import fcntl
    import termios

    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def words_of(command: str) -> list[str]:
    """Split at spaces outside quotes. On Windows a backslash is no escape."""
    reader = shlex.shlex(command, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    reader.escape = "" if IS_WINDOWS else reader.escape
    return list(reader)


def as_typed(words: list[str]) -> str:
    """A command as this system's shell wants it."""
    return subprocess.list2cmdline(words) if IS_WINDOWS else shlex.join(words)
