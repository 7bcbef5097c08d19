"""The data folder: identity, settings, records, journals and plugins."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.system import files

_LOCK_WAIT = 10.0


class StorageError(SpiteError):
    """A file could not be written."""


class FileInUse(StorageError):
    """Another program has the file open, on a system where that stops it being replaced."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"Cannot write {path}: another program has it open. Close it there.")
        self.path = path


def home() -> Path:
    """Where the data folder is. It may not exist yet."""
    if chosen := os.environ.get("P2PSPITE_HOME"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("p2pspite", appauthor=False)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write `path` into advice."""
    try:
        yield
    except files.InUse as error:
        raise FileInUse(path) from error
    except OSError as error:
        advice = "Free some space, or choose a place that you can write to"
        if isinstance(error, FileNotFoundError | NotADirectoryError) or _is_folder(path):
            advice = "Name a file in a folder that exists"
        if path.is_relative_to(home()):
            advice = "Free some space, or set P2PSPITE_HOME to a folder that you can write to"
        raise StorageError(f"Cannot write {path}: {error.strerror or error}. {advice}.") from error


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - this one never raises


def folder(name: str) -> Path:
    """A folder in the data folder, made if need be, for its owner's eyes only."""
    path = home() / name
    with writing(path):
        _make_folder(path, 0o700)
    return path


def _make_folder(path: Path, mode: int = 0o777) -> None:
    missing = [each for each in (path, *path.parents) if not each.exists()]
    path.mkdir(mode, parents=True, exist_ok=True)
    for each in missing:
        files.sync_name(each)


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write a file so that a crash leaves the old contents or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    mode = 0o600 if private else 0o666
    with writing(path):
        _make_folder(path.parent)
        try:
            with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(data)
                file.flush()
                files.sync(file.fileno())
            files.rename(draft, path)
        finally:
            files.remove(draft)


def write_beside_if_in_use(path: Path, data: bytes) -> Path:
    """As `write_whole`, under a free name if another program has `path` open. Gives the name."""
    try:
        write_whole(path, data)
    except FileInUse:
        write_whole(path := free_name_beside(path), data)
    return path


def free_name_beside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(name for name in names if not name.exists())


@contextmanager
def lock_if_free(path: Path, wait: float = 0) -> Iterator[bool]:
    """Whether the lock on `path` was had. The system releases it if the process dies."""
    import filelock

    with ExitStack() as stack:
        with writing(path):
            _make_folder(path.parent)
            try:
                stack.enter_context(filelock.FileLock(path.with_suffix(".lock"), timeout=wait))
                held = True
            except filelock.Timeout:
                held = False
        yield held


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with lock_if_free(path, _LOCK_WAIT) as held:
        if not held:
            raise StorageError(f"Another p2pspite keeps {path} locked. Close it.")
        yield
