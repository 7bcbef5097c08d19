"""What passes between a tournament's peers. Only the log's entries and the records are signed."""

from typing import Annotated, Any

from msgspec import Meta

from p2pspite.common.shapes import Shape
from p2pspite.protocol.payloads import Hash
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.tournament.entries import (
    MAX_EVER_ENTERED,
    Number,
    RecordClaim,
    RecordClaims,
    Request,
    SignedEntry,
)

ENTRIES_A_MESSAGE = 64

_Count = Annotated[int, Meta(ge=0, le=2**31)]


class Have(Shape, frozen=True, tag="have"):
    length: _Count
    head: Hash
    has_evidence: bool
    records: RecordClaims


class LogPart(Shape, frozen=True, tag="entries"):
    entries: Annotated[tuple[SignedEntry, ...], Meta(min_length=1, max_length=ENTRIES_A_MESSAGE)]


class Fetch(Shape, frozen=True, tag="fetch"):
    record: RecordClaim
    start: _Count


class Piece(Shape, frozen=True, tag="piece"):
    """A short one is the last."""

    asked: Fetch
    data: bytes


class Complaint(Shape, frozen=True, tag="complaint"):
    """To the organiser: whom the sender's table is waiting for. It may name the sender."""

    round: _Count
    against: Annotated[tuple[Number, ...], Meta(max_length=MAX_SEATS)]
    is_out: bool  # of that table's game


class Whereabouts(Shape, frozen=True, tag="whereabouts"):
    addresses: Annotated[tuple[Any, ...], Meta(max_length=MAX_EVER_ENTERED)]  # by entrant


class Denied(Shape, frozen=True, tag="denied"):
    why: str


Other = Request | Complaint | Whereabouts | Denied
TournamentMessage = Have | LogPart | Fetch | Piece | Other
