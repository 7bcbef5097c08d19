"""Standard input and output: their encodings, and output that cannot be written."""

from __future__ import annotations

import errno
import io
import os
import sys
from contextlib import contextmanager

from p2pspite.system import IS_WINDOWS

TYPE_CHECKING = False  # importing `typing` would make `--version` half as slow again
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TextIO


class OutputLost(SystemExit):
    """Output cannot be written. It unwinds the program, so that what is open is saved."""


class _Output:
    """Stands in for a stream. After its first failure, what is written goes nowhere."""

    def __init__(self, stream: TextIO | None, *, is_needed: bool) -> None:
        self.failure: OSError | None = None
        self._stream = stream or _Closed()
        self.when_lost: Callable[[], object] = _unwind if is_needed else lambda: None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_encoding_of(stream), errors="replace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        if not isinstance(self._stream, _Closed):
            # Otherwise Python tries again as it exits, and complains.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        self.failure = self.failure or error
        self.when_lost()


def _unwind() -> None:
    raise OutputLost(1)


class _Closed(io.StringIO):
    def write(self, text: str) -> int:
        raise OSError(errno.EBADF, "it is closed")


def with_guarded_output(command: Callable[[], int]) -> int:
    """Run a command. If its output cannot be written, say so in one line, with status 1."""
    before = sys.stdout, sys.stderr
    output, errors = _Output(sys.stdout, is_needed=True), _Output(sys.stderr, is_needed=False)
    sys.stdout, sys.stderr = output, errors
    try:
        try:
            status = command()
        finally:
            output.flush()
    except OutputLost:
        status = 1
    finally:
        sys.stdout, sys.stderr = before
    if not (failure := output.failure):
        return status
    # A reader that has had enough, as `head` does, needs no remark.
    if not _is_broken_pipe(failure):
        errors.write(f"p2pspite: Cannot write the output: {failure.strerror}. Send it elsewhere.\n")
    return 1


@contextmanager
def when_output_is_lost(wind_up: Callable[[], object]) -> Iterator[None]:
    """For an event loop, whose tasks must not be torn down from inside a `print`."""
    if not isinstance(output := sys.stdout, _Output):
        yield
        return
    before, output.when_lost = output.when_lost, wind_up
    try:
        yield
    finally:
        output.when_lost = before
    if output.failure:
        before()


def _is_broken_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (IS_WINDOWS and error.errno == errno.EINVAL)


def read_line(most_bytes: int) -> str:
    """Of standard input, for a thread that may still be waiting when the program ends."""
    try:
        # The unbuffered stream has no lock to hold while Python exits.
        line: bytes = sys.stdin.buffer.raw.readline(most_bytes)  # type: ignore[union-attr]
    except (OSError, AttributeError):
        return ""
    try:
        text = line.decode(_encoding_of(sys.stdin))
    except UnicodeDecodeError:
        text = line.decode(sys.stdin.encoding, errors="replace")
    return text.replace("\ufeff", " ")  # PowerShell starts a pipe with a BOM


def _encoding_of(stream: TextIO) -> str:
    """Left to itself, Python gives a pipe on Windows a code page that lacks most names."""
    is_chosen = bool(os.environ.get("PYTHONIOENCODING", "").partition(":")[0])
    return "utf-8" if IS_WINDOWS and not is_chosen else stream.encoding
