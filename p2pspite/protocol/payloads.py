"""What the statements outside ordinary play carry."""

from typing import Annotated

from msgspec import Meta

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, shaped
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.statements import HASH_SIZE, IN_TURN, MAX_ROUND, Say, Statement
from p2pspite.rules.ruleset import MAX_SEATS

Peers = Annotated[tuple[Annotated[int, Meta(ge=0, lt=MAX_SEATS)], ...], Meta(max_length=MAX_SEATS)]
Statements = Annotated[tuple[bytes, ...], Meta(max_length=MAX_SEATS)]
Hash = Annotated[bytes, Meta(min_length=HASH_SIZE, max_length=HASH_SIZE)]
Round = Annotated[int, Meta(ge=0, le=MAX_ROUND)]
Count = Annotated[int, Meta(ge=0)]

# These are quoted in other statements, so they must be small.
MAX_VOTE_SIZE = MAX_LEAVE_SIZE = 256


class ChatPayload(Shape, frozen=True):
    count: Count  # rises, so that a relay cannot say someone's old words again
    text: str


class VotePayload(Shape, frozen=True):
    """It is for going on without any set of peers that has all of `least` and is within `most`."""

    count: Count  # only a peer's highest stands
    round: Round
    least: Peers | None  # None takes the vote back
    most: Peers


class RestartPayload(Shape, frozen=True):
    round: Round
    out: Peers
    leaves: Statements
    commitment: Hash
    cheats: Peers
    grounds: Statements  # the votes that carried, or one restart that quotes them


class LeavePayload(Shape, frozen=True):
    key: Hash | None
    cheats: Peers


class ResultPayload(Shape, frozen=True):
    cheats: Peers
    follows: bytes | None = None  # the countersignature that brought its author to this result


class SealPayload(Shape, frozen=True):
    cheats: Peers


def read_leave(opening: Opening, leave: Statement) -> LeavePayload:
    if opening.version == 1:
        return LeavePayload(leave.payload if type(leave.payload) is bytes else None, ())
    if len(leave.data) > MAX_LEAVE_SIZE:
        raise Malformed("a leave that is too long")
    return shaped(leave.payload, LeavePayload)


def cheats_named(opening: Opening, statement: Statement) -> tuple[int, ...]:
    """Those against whom its author says that it holds proof."""
    if opening.version == 1 or statement.kind in IN_TURN:
        return ()
    match statement.kind:
        case Say.LEAVE:
            return read_leave(opening, statement).cheats
        case Say.RESTART:
            return shaped(statement.payload, RestartPayload).cheats
        case Say.RESULT:
            return shaped(statement.payload, ResultPayload).cheats
        case Say.SEAL:
            return shaped(statement.payload, SealPayload).cheats
    return ()
