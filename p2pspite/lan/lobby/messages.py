"""What passes between a lobby's host and those who join it. None of it is signed."""

from typing import Annotated, Any

from msgspec import Meta

from p2pspite.common.shapes import Shape, sized
from p2pspite.crypto.identity import KEY_SIZE
from p2pspite.lan.lending.guests import MAX_GUESTS
from p2pspite.protocol.wire.opening import NONCE_SIZE, Names
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS

Capacity = Annotated[int, Meta(ge=MIN_SEATS, le=MAX_SEATS)] | None
Key = Annotated[bytes, sized(KEY_SIZE)]


class Sit(Shape, frozen=True, tag="sit"):
    nickname: str
    nonce: Annotated[bytes, sized(NONCE_SIZE)]
    is_rematch: bool
    is_attended: bool = True  # whether a person is there, who needs time to read the terms


class Lend(Shape, frozen=True, tag="lend"):
    """Every guest for whom the sender would like a seat."""

    guests: Annotated[tuple[str, ...], Meta(max_length=MAX_GUESTS)]


class Pick(Shape, frozen=True, tag="pick"):
    """The partner of the sender, or of one of its guests. Empty for whomever the shuffle gives."""

    guest: str | None
    partner: str


class Talk(Shape, frozen=True, tag="talk"):
    text: str


class WantsRematch(Shape, frozen=True, tag="rematch"):
    pass


class Lobby(Shape, frozen=True, tag="offer"):
    """`terms` and `members` are as in an opening."""

    terms: Any
    members: list[Any]
    capacity: Capacity
    may_announce: bool
    addresses: Any
    kept_for: Names = ()


class Relayed(Shape, frozen=True, tag="talk"):
    name: str
    text: str


class Start(Shape, frozen=True, tag="start"):
    opening: bytes
    addresses: Any


class Out(Shape, frozen=True, tag="out"):
    why: str


class NoRoom(Shape, frozen=True, tag="no-room"):
    """The joiner has lost its seat to another, and can wait for the next."""


FromJoiner = Sit | Lend | Pick | Talk | WantsRematch
FromHost = Lobby | Relayed | Start | Out | NoRoom

JOINER_KINDS = ("sit", "lend", "pick", "talk", "rematch")
HOST_KINDS = ("offer", "talk", "start", "out", "no-room")
