"""Statements: what one peer says, signed over its exact bytes."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from p2pspite.common.packing import Malformed, unpack
from p2pspite.common.shapes import Shape, encode, shaped, sized
from p2pspite.crypto.identity import SIGNATURE_SIZE, Identity, is_signed
from p2pspite.protocol.wire.opening import Opening
from p2pspite.rules.ruleset import MAX_SEATS

MAX_SIZE = 128 * 1024
MAX_HEIGHT = 2**32
MAX_ROUND = 255
HASH_SIZE = 32

Hash = Annotated[bytes, sized(HASH_SIZE)]
Height = Annotated[int, Meta(ge=0, le=MAX_HEIGHT)]
Round = Annotated[int, Meta(ge=0, le=MAX_ROUND)]

_PURPOSE = "statement"


class Say(StrEnum):
    """The kinds of statement."""

    AGREE = "agree"
    COMMIT = "commit"
    REVEAL = "reveal"
    SHUFFLE = "shuffle"
    SHARES = "shares"
    ACT = "act"  # a move or a pass
    LEAVE = "leave"
    VOTE = "vote"
    VETO = "veto"
    STUCK = "stuck"
    RESTART = "restart"
    SEAL = "seal"
    RESULT = "result"
    KEY = "key"
    READY = "ready"
    HOLD = "hold"
    CHAT = "chat"


# The kinds that fill a slot of the log. A peer never signs two different ones for one slot.
IN_TURN = frozenset({Say.AGREE, Say.COMMIT, Say.REVEAL, Say.SHUFFLE, Say.SHARES, Say.ACT})
CLOSINGS = frozenset({Say.RESULT, Say.LEAVE})

_ONLY_IN_VERSION_1 = frozenset({Say.VETO})
_NOT_IN_VERSION_1 = frozenset({Say.STUCK, Say.RESTART, Say.SEAL})


class _Body(Shape, frozen=True):
    kind: Say
    epoch: Round
    height: Height
    parent: Hash
    rank: Annotated[int, Meta(ge=0, le=MAX_SEATS)]
    payload: Any


class Position(NamedTuple):
    """A point in the log: `height` entries lie before it, and `parent` is their hash.

    `epoch` is the round of the restart that began its epoch. The greater position is the better.
    """

    epoch: int
    height: int
    parent: bytes


@dataclass(frozen=True, slots=True)
class Statement:
    """One signed thing that a peer says.

    `data` is the author's number in one byte, the msgpack body, then the signature.
    """

    data: bytes = field(compare=False, repr=False)
    id: bytes  # leaves the signature out, as a signer can make many for one body
    author: int
    kind: Say
    position: Position
    rank: int  # the author's place in the Spite window; otherwise 0
    payload: Any = field(compare=False, repr=False)

    @property
    def signature(self) -> bytes:
        return self.data[-SIGNATURE_SIZE:]

    @property
    def place(self) -> tuple[int, int, int]:
        """Its slot, whatever the branch. An honest peer's in-turn statements rise in this order."""
        return self.position.epoch, self.position.height, self.rank

    @property
    def is_move(self) -> bool:
        return self.kind is Say.ACT and self.payload is not None

    @property
    def reach(self) -> tuple[int, int]:
        """The epoch and height that its author has seen. A move completes its own entry."""
        return self.position.epoch, self.position.height + self.is_move

    def has_text(self, text: bytes) -> bool:
        return self.data[:-SIGNATURE_SIZE] == text


class Cheat(Exception):
    """A peer signed what no honest peer would. `proof` is the signed bytes that show it."""

    def __init__(self, culprit: int, deed: str, *proof: bytes) -> None:
        super().__init__(deed)
        self.culprit = culprit
        self.deed = deed
        self.proof = proof

    def accusation(self, opening: Opening) -> str:
        return f"{opening.name_of(self.culprit)} cheated: they {self.deed}."


def unsigned(author: int, kind: Say, position: Position, rank: int, payload: object) -> bytes:
    return bytes([author]) + encode([kind.value, *position, rank, payload])


def sign(opening: Opening, identity: Identity, text: bytes) -> bytes:
    return text + identity.sign(_PURPOSE, opening.game_id + text)


def id_of(data: bytes) -> bytes:
    return hashlib.sha256(data[:-SIGNATURE_SIZE]).digest()


def read(opening: Opening, data: bytes, *, trusted: bool = False) -> Statement:
    """Malformed if it is not signed by its author, which blames nobody; Cheat if it is nonsense."""
    if not SIGNATURE_SIZE < len(data) <= MAX_SIZE or data[0] >= len(opening.members):
        raise Malformed("a statement by nobody at this table")
    author, text, signature = data[0], data[:-SIGNATURE_SIZE], data[-SIGNATURE_SIZE:]
    key = opening.members[author].key
    if not trusted and not is_signed(key, _PURPOSE, opening.game_id + text, signature):
        raise Malformed("a statement whose signature does not hold")
    try:
        body, is_old = shaped(unpack(text[1:]), _Body), opening.version == 1
        unknown = _NOT_IN_VERSION_1 if is_old else _ONLY_IN_VERSION_1
        if body.kind in unknown or (is_old and body.epoch > MAX_SEATS):
            raise Malformed("a statement of another version")
        position = Position(body.epoch, body.height, body.parent)
        return Statement(data, id_of(data), author, body.kind, position, body.rank, body.payload)
    except Malformed:
        raise Cheat(author, "signed a statement that cannot be read", data) from None


def read_quoted(opening: Opening, data: bytes, kind: Say) -> Statement:
    """A statement that another quotes. Whatever is wrong with it is the quoter's fault."""
    try:
        statement = read(opening, data)
    except Cheat:
        raise Malformed("it quotes a statement that cannot be read") from None
    if statement.kind is not kind:
        raise Malformed(f"it quotes `{statement.kind}` in place of `{kind}`")
    return statement
