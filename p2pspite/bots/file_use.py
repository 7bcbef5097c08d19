"""Noticing which files a bot reads, such as its weights."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from stat import S_ISREG
from typing import Any

from p2pspite.bots.module_space import is_library

MAX_FILES = 200

_NOT_DATA = ("/proc/", "/sys/", "/dev/", f"{Path(__file__).parents[1]}{os.sep}")
_WRITES = os.O_WRONLY | os.O_RDWR

# By path, a text that changes when the file does. It is empty for a file that the bot writes.
Stamps = dict[str, str]

_listening: list["FileUse"] = []


class FileUse:
    """Notes each file that Python opens inside `with`. A library's C code it cannot hear."""

    def __init__(self) -> None:
        self._stamps: Stamps = {}
        self._news: Stamps = {}
        _hook_once()

    def __enter__(self) -> None:
        _listening.append(self)

    def __exit__(self, *_: object) -> None:
        _listening.remove(self)

    def note(self, name: str, is_written: bool = False) -> None:
        path = os.path.abspath(name)  # noqa: PTH100 - Path.absolute would keep each `..`
        if path.startswith(_NOT_DATA) or ".pyc" in path or is_library(path):
            return
        before = self._stamps.get(path)
        if before == "" or (before is None and len(self._stamps) >= MAX_FILES):
            return
        if (stamp := "" if is_written else stamp_of(path)) not in (None, before):
            self._stamps[path] = self._news[path] = stamp or ""

    def take_news(self) -> Stamps:
        news, self._news = self._news, {}
        return news


def stamp_of(path: str) -> str | None:
    with suppress(OSError, ValueError):
        if S_ISREG((status := Path(path).stat()).st_mode):
            return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None


@cache
def _hook_once() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if _listening and event == "open" and not isinstance(arguments[0], int):
        with suppress(OSError, TypeError, ValueError):
            for use in _listening:
                use.note(os.fsdecode(arguments[0]), bool(arguments[2] & _WRITES))
