"""What passes between a tournament's peers. What binds anyone is signed on its own."""

from typing import Annotated, Any

from msgspec import Meta

from p2pspite.common.shapes import Shape, sized
from p2pspite.protocol.wire.opening import MAX_SIZE, NONCE_SIZE
from p2pspite.protocol.wire.statements import Hash
from p2pspite.tournament.log.entries import (
    MAX_EVER_ENTERED,
    Number,
    RecordClaim,
    RecordClaims,
    Request,
    Signature,
    SignedEntry,
)

ENTRIES_A_MESSAGE = 64
MAX_PASSED = 256  # of a game's messages, in one turn

_Count = Annotated[int, Meta(ge=0, le=2**31)]


class Have(Shape, frozen=True, tag="have"):
    """What the sender holds: its log, and its records."""

    length: _Count
    head: Hash
    has_evidence: bool
    records: RecordClaims

    def is_same_log(self, other: "Have") -> bool:
        return (self.head, self.has_evidence) == (other.head, other.has_evidence)


class LogPart(Shape, frozen=True, tag="entries"):
    entries: Annotated[tuple[SignedEntry, ...], Meta(min_length=1, max_length=ENTRIES_A_MESSAGE)]


class Fetch(Shape, frozen=True, tag="fetch"):
    record: RecordClaim
    start: _Count


class Piece(Shape, frozen=True, tag="piece"):
    """A part of a record. A short one is the last."""

    asked: Fetch
    data: bytes


class Seated(Shape, frozen=True, tag="seated"):
    """To the organiser: the sender is ready for a deal in that round, with that nonce."""

    round: _Count
    nonce: Annotated[bytes, sized(NONCE_SIZE)]
    begun: Annotated[bytes, Meta(max_length=MAX_SIZE)] = b""  # in a log of version 1, its opening


class Passed(Shape, frozen=True, tag="passed"):
    """A game's messages, between the organiser and a player. Each answers the other's last."""

    game: Hash
    messages: Annotated[tuple[bytes, ...], Meta(max_length=MAX_PASSED)]


class Endorsement(Shape, frozen=True, tag="endorsement"):
    """To the organiser: a signature on the results as the sender has worked them out."""

    signature: Signature


class Whereabouts(Shape, frozen=True, tag="whereabouts"):
    """From the organiser: where each entrant is, and whom the tables wait for."""

    addresses: Annotated[tuple[Any, ...], Meta(max_length=MAX_EVER_ENTERED)]  # by entrant
    awaited: Annotated[tuple[Number, ...], Meta(max_length=MAX_EVER_ENTERED)] = ()


class Denied(Shape, frozen=True, tag="denied"):
    why: str


Other = Request | Seated | Passed | Endorsement | Whereabouts | Denied
TournamentMessage = Have | LogPart | Fetch | Piece | Other
