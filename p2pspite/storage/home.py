"""The data folder: identity, settings, records, journals and plugins."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from p2pspite.common.errors import SpiteError

_LOCK_WAIT = 10.0


class StorageError(SpiteError):
    """A file could not be written."""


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
    except OSError as error:
        advice = "Free some space, or choose a place that you can write to"
        if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
            advice = "Name a file in a folder that exists"
        if path.is_relative_to(home()):
            advice = "Free some space, or set P2PSPITE_HOME to a folder that you can write to"
        raise StorageError(f"Cannot write {path}: {error.strerror or error}. {advice}.") from error


def folder(name: str) -> Path:
    """A folder in the data folder, made if need be, for its owner's eyes only."""
    path = home() / name
    with writing(path):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write a file so that a crash leaves the old contents or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    mode = 0o600 if private else 0o666
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def lock_if_free(path: Path, wait: float = 0) -> Iterator[bool]:
    """Whether the lock on `path` was had. The system releases it if the process dies."""
    import filelock

    with ExitStack() as stack:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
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
