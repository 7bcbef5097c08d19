"""What an organiser can sign into a tournament's log."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, structs

from p2pspite.common.shapes import Shape, encode
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import Identity, is_signed
from p2pspite.lan.lobby_messages import Key
from p2pspite.protocol.opening import MAX_TOURNAMENT_ROUNDS
from p2pspite.protocol.payloads import Hash
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS

MIN_ENTRANTS, MAX_ENTRANTS = 3, 32
MAX_EVER_ENTERED = 64
MAX_CLAIMS = 2048
MAX_ENTRY = 128 * 1024  # bytes
NO_PARENT = bytes(32)

Number = Annotated[int, Meta(ge=0, lt=MAX_EVER_ENTERED)]  # an entrant's, in the order of entering
RoundNumber = Annotated[int, Meta(ge=1, le=MAX_TOURNAMENT_ROUNDS)]
TableNumber = Annotated[int, Meta(ge=0, lt=MAX_ENTRANTS // MIN_SEATS)]
Seating = Annotated[tuple[Number, ...], Meta(min_length=MIN_SEATS, max_length=MAX_SEATS)]

_ENTRY, _REQUEST = "tournament entry", "tournament request"


class Fixture(NamedTuple):
    """One table of one round."""

    round: RoundNumber
    table: TableNumber


class RecordClaim(NamedTuple):
    """Names a table's record by what it shows. Two records that show the same are as good."""

    fixture: Fixture
    weight: Annotated[int, Meta(ge=0, le=4 * MAX_SEATS)]  # only a table's heaviest records count
    winner: Number | None
    points: Annotated[int, Meta(ge=0, le=2**31)]

    def is_met_by(self, others: Iterable["RecordClaim"]) -> bool:
        """Whether holding those leaves no use for this one."""
        return any(
            other.weight > self.weight or (other[:3] == self[:3] and other.points >= self.points)
            for other in others
            if other.fixture == self.fixture
        )


RecordClaims = Annotated[tuple[RecordClaim, ...], Meta(max_length=MAX_CLAIMS)]


class Charter(Shape, frozen=True, tag="charter"):
    """The first entry. Its hash is the tournament's id."""

    organiser: Key  # which signs the log, and nothing else
    owner: Key  # the lasting identity from which, with the nonce, that key is derived
    nonce: Hash
    terms: Any  # as in an opening, with the title for the table's name
    players: Annotated[int, Meta(ge=MIN_ENTRANTS, le=MAX_ENTRANTS)]
    rounds: RoundNumber
    table_size: Annotated[int, Meta(ge=MIN_SEATS, le=MAX_SEATS)]


class Request(Shape, frozen=True, tag="request", omit_defaults=True):
    """To enter or to withdraw. `serial` counts that key's moves, so that none is replayed."""

    key: Key
    name: str
    is_bot: bool
    enters: bool
    serial: int
    signature: bytes
    lender: str = ""  # whose program holds the key, if the entrant is a guest

    @staticmethod
    def by(
        entrant: Identity,
        tournament: bytes,
        name: str,
        is_bot: bool,
        enters: bool,
        serial: int,
        lender: str = "",
    ) -> "Request":
        asked = Request(entrant.key, name, is_bot, enters, serial, b"", lender)
        return structs.replace(asked, signature=entrant.sign(_REQUEST, asked._text(tournament)))

    def holds_in(self, tournament: bytes) -> bool:
        return is_signed(self.key, _REQUEST, self._text(tournament), self.signature)

    def _text(self, tournament: bytes) -> bytes:
        lent = [self.lender] if self.lender else []
        return encode([tournament, self.name, self.is_bot, self.enters, self.serial, *lent])


class Dropped(Shape, frozen=True, tag="dropped"):
    """A ruling that an entrant is out. Unless it is for good, they may enter again."""

    entrant: Number
    is_for_good: bool


class Paired(Shape, frozen=True, tag="round"):
    tables: Annotated[tuple[Seating, ...], Meta(min_length=1, max_length=MAX_ENTRANTS // MIN_SEATS)]
    bye: Number | None


class Ruling(Shape, frozen=True, tag="ruling"):
    fixture: Fixture
    winner: Number | None
    why: str


class Finished(Shape, frozen=True, tag="finished"):
    records: RecordClaims  # those that the organiser holds


LogEntry = Charter | Request | Dropped | Paired | Ruling | Finished


class SignedEntry(Shape, frozen=True):
    parent: Hash
    body: Annotated[bytes, Meta(max_length=MAX_ENTRY)]
    signature: Annotated[bytes, Meta(max_length=64)]

    @staticmethod
    def by(organiser: Identity, parent: bytes, entry: LogEntry) -> "SignedEntry":
        body = encode(entry)
        return SignedEntry(parent, body, organiser.sign(_ENTRY, parent + body))

    @property
    def hash(self) -> bytes:
        return digest(_ENTRY, self.parent, self.body)

    def is_by(self, organiser: bytes) -> bool:
        return is_signed(organiser, _ENTRY, self.parent + self.body, self.signature)
