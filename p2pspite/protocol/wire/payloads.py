"""What the statements outside ordinary play carry."""

from typing import Annotated, NamedTuple, TypeVar

from msgspec import Meta, structs

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, shaped
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.statements import IN_TURN, Hash, Round, Say, Statement
from p2pspite.rules.ruleset import MAX_SEATS

Peers = Annotated[tuple[Annotated[int, Meta(ge=0, lt=MAX_SEATS)], ...], Meta(max_length=MAX_SEATS)]
Statements = Annotated[tuple[bytes, ...], Meta(max_length=MAX_SEATS)]
Count = Annotated[int, Meta(ge=0)]

# These are quoted in other statements, so they must be small.
MAX_VOTE_SIZE = 256
MAX_LEAVE_SIZE = 512
MAX_BOT_SIZE = 40  # bytes of a stand-in's name, so that a leave has room for one at every seat


class StandIn(NamedTuple):
    seat: Annotated[int, Meta(ge=0, lt=MAX_SEATS)]  # a person's, in joining order
    bot: Annotated[str, Meta(min_length=1, max_length=MAX_BOT_SIZE)]


StandIns = Annotated[tuple[StandIn, ...], Meta(max_length=MAX_SEATS)]


class ChatPayload(Shape, frozen=True):
    count: Count  # rises, so that a relay cannot say someone's old words again
    text: str


class VotePayload(Shape, frozen=True):
    """A vote to go on without any set of peers that has all of `least` and is within `most`."""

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
    stand_ins: StandIns = ()


class ResultPayload(Shape, frozen=True):
    cheats: Peers
    follows: bytes | None = None  # the countersignature that brought its author to this result
    stand_ins: StandIns = ()


class SealPayload(Shape, frozen=True):
    cheats: Peers


_Closing = TypeVar("_Closing", LeavePayload, ResultPayload)


def as_signed(opening: Opening, says: LeavePayload | ResultPayload) -> object:
    """In the form that the game's version has, so that signing again gives the same bytes."""
    if opening.version == 1:
        return says.key if isinstance(says, LeavePayload) else None
    return says if opening.names_stand_ins else structs.astuple(says)[:-1]


def read_leave(opening: Opening, leave: Statement) -> LeavePayload:
    if opening.version == 1:
        return LeavePayload(leave.payload if type(leave.payload) is bytes else None, ())
    if len(leave.data) > (MAX_LEAVE_SIZE if opening.names_stand_ins else MAX_VOTE_SIZE):
        raise Malformed("a leave that is too long")
    return _closing(opening, leave, LeavePayload)


def read_result(opening: Opening, result: Statement) -> ResultPayload:
    return ResultPayload(()) if opening.version == 1 else _closing(opening, result, ResultPayload)


def read_closing(opening: Opening, closing: Statement) -> LeavePayload | ResultPayload:
    return (read_leave if closing.kind is Say.LEAVE else read_result)(opening, closing)


def _closing(opening: Opening, closing: Statement, kind: type[_Closing]) -> _Closing:
    says = shaped(closing.payload, kind)
    if says.stand_ins and not opening.names_stand_ins:
        raise Malformed("a closing of a later version")
    return says


def cheats_named(opening: Opening, statement: Statement) -> tuple[int, ...]:
    """Those against whom its author says that it holds proof."""
    if opening.version == 1 or statement.kind in IN_TURN:
        return ()
    match statement.kind:
        case Say.LEAVE | Say.RESULT:
            return read_closing(opening, statement).cheats
        case Say.RESTART:
            return shaped(statement.payload, RestartPayload).cheats
        case Say.SEAL:
            return shaped(statement.payload, SealPayload).cheats
    return ()
