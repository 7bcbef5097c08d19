"""msgpack with limits, for data that came from someone else."""

from functools import lru_cache
from typing import Any

import msgpack

from p2pspite.common.errors import SpiteError

MAX_NESTING = 8
MAX_ITEMS = 20_000

_KIND_WITHIN = 32
_PLAIN = frozenset({bytes, str, int, float, bool, type(None)})


class Malformed(SpiteError):
    """Bytes that do not have the shape they must have."""


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb(value)
    return packed


def unpack(data: bytes) -> Any:
    """Decode plain values, lists and maps: at most MAX_ITEMS of them, MAX_NESTING deep."""
    items = 0

    def counted(container: Any) -> Any:
        nonlocal items
        items += len(container) + 1
        if items > MAX_ITEMS:
            raise Malformed(f"more than {MAX_ITEMS} items")
        return container

    try:
        value = msgpack.unpackb(
            data,
            max_array_len=min(MAX_ITEMS, len(data)),
            max_map_len=min(MAX_ITEMS, len(data)),
            max_ext_len=0,
            list_hook=counted,
            object_hook=counted,
        )
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise Malformed("not valid msgpack") from error
    _check_plain(value, MAX_NESTING)
    return value


def _check_plain(value: Any, depth_left: int) -> None:
    if type(value) in _PLAIN:
        return
    if type(value) not in (list, dict):
        raise Malformed("a msgpack extension type")
    if not depth_left:
        raise Malformed(f"nested more than {MAX_NESTING} deep")
    for item in value.values() if type(value) is dict else value:
        if type(item) not in _PLAIN:
            _check_plain(item, depth_left - 1)


def kind_of(data: bytes) -> str:
    """The word that a message starts with, read without the rest; empty if there is none."""
    return _first_word(data[:_KIND_WITHIN])


@lru_cache(16)  # each layer that a message passes asks again
def _first_word(start: bytes) -> str:
    reader = msgpack.Unpacker(max_buffer_size=_KIND_WITHIN)
    reader.feed(start)
    try:
        word = reader.unpack() if reader.read_array_header() else None
    except (ValueError, TypeError, msgpack.UnpackException):
        return ""
    return word if type(word) is str else ""
