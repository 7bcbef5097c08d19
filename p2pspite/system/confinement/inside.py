"""A process shuts itself in, for good and with all that it starts, and tests that it holds."""

import errno
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import machinery, util
from pathlib import Path

from p2pspite.system.confinement.walls import MAX_DISK, MAX_OPEN_FILES, Walls, around


def shut_in(walls: Walls, importing_from: Iterable[Path] = ()) -> list[str]:
    """Gives what this process can still do, and should not. Call it before any thread starts."""
    libraries = [Path(each).resolve() for each in sys.path if each]
    own = [*map(Path, (sys.executable, sys.prefix, sys.base_prefix)), Path(__file__).parents[2]]
    whole = {each.resolve() for each in (*own, *_system_files(), *walls.readable)}
    readable: list[Path] = []
    listable: list[Path] = []
    for path in whole.union(libraries):
        readable += around(path, [*walls.hidden, *walls.unread])
        listable += around(path, walls.hidden)
    for folder in (*map(Path, filter(None, sys.path)), *importing_from):
        if not any(map((real := folder.resolve()).is_relative_to, listable)):
            names = {each.relative_to(real).parts[0] for each in readable if real in each.parents}
            sys.path_importer_cache[str(folder)] = _ListedFinder(str(folder), names)
    scratch = str(walls.scratch)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), scratch))
    tempfile.tempdir = scratch
    return [*_build(walls, readable, listable), *_probe(walls.bait)]


def _system_files() -> list[Path]:
    if sys.platform == "linux":
        from p2pspite.system.confinement.linux import system_files

        return system_files()
    return []


def _build(walls: Walls, readable: list[Path], listable: list[Path]) -> list[str]:
    if sys.platform == "win32":
        from p2pspite.system.windows import Job

        Job(walls.megabytes).watch(os.getpid())
        return ["reach other processes"]
    import resource

    limits = {
        resource.RLIMIT_DATA: walls.megabytes << 20,
        resource.RLIMIT_FSIZE: MAX_DISK << 20,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # it is lower already, or the cell alone holds it
            resource.setrlimit(kind, (most, most))
    if sys.platform == "darwin":
        from p2pspite.system.confinement.macos import enter_sandbox

        return enter_sandbox(walls.scratch, readable, listable)
    if sys.platform == "linux":
        from p2pspite.system.confinement.linux import restrict

        return restrict(walls, readable, listable)
    return []


def _probe(bait: Path) -> list[str]:
    """Try each thing that must fail."""

    def use_the_network() -> None:
        with socket.socket(type=socket.SOCK_DGRAM) as each:
            each.bind(("127.0.0.1", 0))

    tries: list[tuple[str, Callable[[], object]]] = [
        ("read your files", bait.read_bytes),
        ("change your files", lambda: bait.with_name("made").mkdir()),
        ("change your files", lambda: os.truncate(bait, 0)),
        ("use the network", use_the_network),
    ]
    if sys.platform != "win32":
        tries.append(("signal other processes", lambda: os.kill(os.getppid(), 0)))
    possible = {}
    for words, attempt in tries:
        try:
            possible[words] = attempt()
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                possible[words] = None  # it failed by chance, and not at a wall
    return list(possible)


class _ListedFinder(machinery.FileFinder):
    """Imports from a folder that may not be listed, as that would show what is hidden in it."""

    def __init__(self, folder: str, names: set[str]) -> None:
        super().__init__(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        )
        self._names = names

    def _fill_cache(self) -> None:
        self._path_cache = self._names


def places_of_module(name: str) -> list[Path]:
    """Where an installed one is. None of its code runs."""
    with suppress(ImportError, ValueError):
        if spec := util.find_spec(name):
            return [
                Path(each)
                for each in spec.submodule_search_locations or [spec.origin or ""]
                if each
            ]
    return []
