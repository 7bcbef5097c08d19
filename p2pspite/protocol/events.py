"""What a node gives back. Events must be carried out in order."""

from msgspec import Struct

from p2pspite.protocol.records.summary import GameSummary
from p2pspite.protocol.replica.sighting import Sighting
from p2pspite.protocol.snapshot import Snapshot
from p2pspite.protocol.wire.journalled import Journalled


class Store(Struct, frozen=True):
    """Add these to the journal. With `must_survive`, sync them before the next event."""

    records: tuple[Journalled, ...]
    must_survive: bool


class Send(Struct, frozen=True):
    link: int
    data: bytes


class Refuse(Struct, frozen=True):
    """The link sent what no honest peer sends. Cut it."""

    link: int
    why: str


class Changed(Struct, frozen=True):
    now: Snapshot


class Recorded(Struct, frozen=True):
    data: bytes
    summary: GameSummary | None


class Fed(Struct, frozen=True):
    messages: tuple[bytes, ...]


class Sighted(Struct, frozen=True):
    seen: Sighting


class Worked(Struct, frozen=True):
    """`Work` found something to do, so there may be more."""


NodeEvent = Store | Send | Refuse | Changed | Recorded | Fed | Sighted | Worked
