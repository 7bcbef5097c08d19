"""Typed messages: classes that say what shape a msgpack list must have."""

from functools import cache
from typing import Any, TypeVar

import msgspec

from p2pspite.common.packing import Malformed, unpack
from p2pspite.common.text import clean

_Kind = TypeVar("_Kind")


class Shape(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """A message: a list of exactly these fields. With a `tag`, that word comes first."""


def sized(size: int) -> msgspec.Meta:
    return msgspec.Meta(min_length=size, max_length=size)


def encode(value: object) -> bytes:
    """In msgpack's shortest form."""
    return msgspec.msgpack.encode(value)


def shaped(value: object, kind: type[_Kind]) -> _Kind:
    """Unpacked data as that type, or Malformed."""
    try:
        return msgspec.convert(value, kind, builtin_types=(bytes,))
    except msgspec.ValidationError as error:
        raise Malformed(f"data of the wrong shape ({clean(str(error), 80)})") from None


def one_of(value: object, kinds: Any) -> Any:
    """The same for a union of tagged shapes, or for a type with limits."""
    return shaped([value], _holder(kinds)).value


def decode(data: bytes, kinds: Any) -> Any:
    """`unpack` goes first, as it limits size and nesting."""
    return one_of(unpack(data), kinds)


@cache
def _holder(kinds: Any) -> Any:
    """msgspec keeps what it works out about a struct, but studies a bare union at every call."""
    return msgspec.defstruct("Holder", [("value", kinds)], array_like=True)
