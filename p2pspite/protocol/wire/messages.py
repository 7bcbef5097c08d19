"""What peers send each other during a game. Only the statements inside are signed."""

from typing import Annotated, cast

from msgspec import DecodeError, Meta, msgpack

from p2pspite.common.shapes import Shape, decode
from p2pspite.protocol.wire.payloads import Peers, Statements
from p2pspite.protocol.wire.statements import Hash, Height

MAX_PARTS = 3  # of a proof
MAX_ENTRIES = 200
MAX_WANTED = 64
MAX_HELD = 4096  # bytes

Entries = Annotated[tuple[Statements, ...], Meta(max_length=MAX_ENTRIES)]


class Tell(Shape, frozen=True, tag="say"):
    statement: bytes


class Standing(Shape, frozen=True, tag="status"):
    """Where a peer stands. `points` go back from its best head, to find where two logs part."""

    points: Annotated[tuple[tuple[Height, Hash], ...], Meta(min_length=1, max_length=40)]
    held: Annotated[bytes, Meta(max_length=MAX_HELD)]  # short ids of what it holds outside the log
    links: Peers
    cheats: Peers


class Branch(Shape, frozen=True, tag="branch"):
    parent: Hash
    entries: Entries


class Want(Shape, frozen=True, tag="want"):
    heads: Annotated[tuple[Hash, ...], Meta(max_length=MAX_WANTED)]


class Proof(Shape, frozen=True, tag="proof"):
    parts: Annotated[tuple[bytes, ...], Meta(max_length=MAX_PARTS)]


class Rival(Shape, frozen=True, tag="rival"):
    opening: bytes
    agreements: Statements


Message = Tell | Standing | Branch | Want | Proof | Rival

_TELL = msgpack.Decoder(Tell)
_TELL_START = msgpack.encode(Tell(b""))[:-2]


def read_message(data: bytes) -> Message:
    """Raises Malformed. Nearly all are a `Tell`, which is flat, and so needs no limits."""
    try:
        if data.startswith(_TELL_START):
            return _TELL.decode(data)
    except DecodeError:
        pass  # the long way says what is wrong
    return cast(Message, decode(data, Message))
