"""What an organiser can sign into a tournament's log."""

from typing import Annotated, Any, NamedTuple

from msgspec import Meta, structs

from p2pspite.common.shapes import Shape, encode
from p2pspite.crypto.group import digest
from p2pspite.crypto.identity import SIGNATURE_SIZE, Identity, is_signed
from p2pspite.lan.lobby.messages import Key
from p2pspite.protocol.wire.opening import MAX_SIZE, MAX_TOURNAMENT_ROUNDS
from p2pspite.protocol.wire.statements import Hash
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS
from p2pspite.session.standings import MIN_ENTRANTS

MAX_ENTRANTS = 32
MAX_EVER_ENTERED = 64
MAX_ROUNDS = 31  # the rest of the numbers that an opening takes are for a play-off
MAX_CLAIMS = 2048
MAX_ENTRY = 128 * 1024  # bytes
NO_PARENT = bytes(32)
ENDED_EARLY = "the organiser ended the tournament"  # a ruling's reason

Number = Annotated[int, Meta(ge=0, lt=MAX_EVER_ENTERED)]  # an entrant's, in the order of entering
RoundNumber = Annotated[int, Meta(ge=1, le=MAX_TOURNAMENT_ROUNDS)]
TableNumber = Annotated[int, Meta(ge=0, lt=MAX_ENTRANTS // MIN_SEATS)]
Seating = Annotated[tuple[Number, ...], Meta(min_length=MIN_SEATS, max_length=MAX_SEATS)]

Signature = Annotated[bytes, Meta(max_length=SIGNATURE_SIZE)]

_ENTRY, _REQUEST = "tournament entry", "tournament request"


class Fixture(NamedTuple):
    """One table of one round."""

    round: RoundNumber
    table: TableNumber


class RecordClaim(NamedTuple):
    """Names a table's record by what it shows. Two records that show the same are as good."""

    fixture: Fixture
    mark: Hash


RecordClaims = Annotated[tuple[RecordClaim, ...], Meta(max_length=MAX_CLAIMS)]


class Charter(Shape, frozen=True, tag="charter"):
    """The first entry. Its hash is the tournament's id."""

    organiser: Key  # which signs the log, and nothing else
    owner: Key  # the lasting identity from which, with the nonce, that key is derived
    nonce: Hash
    terms: Any  # as in an opening, with the title for the table's name
    players: Annotated[int, Meta(ge=MIN_ENTRANTS, le=MAX_ENTRANTS)]
    rounds: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)]
    table_size: Annotated[int, Meta(ge=MIN_SEATS, le=MAX_SEATS)]
    plays_off: bool | None = None  # a tie for first place; None in a log begun as version 1


class Request(Shape, frozen=True, tag="request", omit_defaults=True):
    """A player's signed wish to enter or withdraw. `serial` stops it being replayed."""

    key: Key
    name: str
    is_bot: bool
    enters: bool
    serial: int
    signature: Signature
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
    """A round. One beyond the charter's is a play-off, among the leaders alone."""

    tables: Annotated[tuple[Seating, ...], Meta(min_length=1, max_length=MAX_ENTRANTS // MIN_SEATS)]
    bye: Number | None


class Dealt(Shape, frozen=True, tag="deal"):
    """The one game that counts at a table. Another can follow only among fewer players."""

    fixture: Fixture
    opening: Annotated[bytes, Meta(max_length=MAX_SIZE)]


class Ousted(Shape, frozen=True, tag="ousted"):
    """A ruling that an entrant has lost at that table. The rest go on without them."""

    fixture: Fixture
    entrant: Number
    why: str  # words that follow their name


class Ruling(Shape, frozen=True, tag="ruling"):
    """The organiser's word on who has won a table that has no signed result."""

    fixture: Fixture
    winner: Number | None
    why: str


class Finished(Shape, frozen=True, tag="end"):
    """The records that the organiser counts, and the entrants who have signed the same results."""

    records: RecordClaims
    endorsed: Annotated[tuple[tuple[Number, Signature], ...], Meta(max_length=MAX_EVER_ENTERED)]


class FinishedAsVersion1(Shape, frozen=True, tag="finished"):
    """An older log's end. It names each record by table, weight, winner and points."""

    records: Annotated[
        tuple[tuple[Fixture, int, Number | None, int], ...], Meta(max_length=MAX_CLAIMS)
    ]


LogEntry = (
    Charter | Request | Dropped | Paired | Dealt | Ousted | Ruling | Finished | FinishedAsVersion1
)


class SignedEntry(Shape, frozen=True):
    """One entry of the log, with the organiser's signature."""

    parent: Hash
    body: Annotated[bytes, Meta(max_length=MAX_ENTRY)]
    signature: Signature

    @staticmethod
    def by(organiser: Identity, parent: bytes, entry: LogEntry) -> "SignedEntry":
        body = encode(entry)
        return SignedEntry(parent, body, organiser.sign(_ENTRY, parent + body))

    @property
    def hash(self) -> bytes:
        return digest(_ENTRY, self.parent, self.body)

    def is_by(self, organiser: bytes) -> bool:
        return is_signed(organiser, _ENTRY, self.parent + self.body, self.signature)
