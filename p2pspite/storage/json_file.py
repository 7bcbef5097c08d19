"""Reading the small JSON files in the data folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from msgspec import MsgspecError

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed

_Read = TypeVar("_Read")


class UnreadableFile(SpiteError):
    """A stored file is damaged, or from a newer p2pspite. It is left as it is."""


def read_json(
    path: Path, most: int, parse: Callable[[bytes], _Read], way_out: str = ""
) -> _Read | None:
    """What `parse` makes of its first bytes, or None if there is no such file."""
    try:
        with path.open("rb") as file:
            return parse(file.read(most))
    except FileNotFoundError:
        return None
    except OSError as error:
        advice = f" Mend that, or {way_out}." if way_out else ""
        raise UnreadableFile(f"Cannot read {path}: {error.strerror or error}.{advice}") from error
    except (ValueError, RecursionError, Malformed, MsgspecError) as error:
        advice = f" Restore a copy, or {way_out}." if way_out else ""
        raise UnreadableFile(f"{path} is damaged.{advice}") from error
