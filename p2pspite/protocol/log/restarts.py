"""Votes and restarts: how they are read, when votes carry, and when a restart has grounds."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import shaped
from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.payloads import MAX_VOTE_SIZE, RestartPayload, VotePayload, read_leave
from p2pspite.protocol.wire.statements import Cheat, Position, Say, Statement, read_quoted

MAX_FIRST_SIZE = 4096  # of a restart that others must be able to quote
MAX_RESTART_SIZE = 2 * MAX_FIRST_SIZE


def stayers(members: Iterable[int], out: Collection[int], left: Collection[int]) -> tuple[int, ...]:
    """Who would go on, if they are more than half of the members who have not left."""
    counted = [peer for peer in members if peer not in left]
    staying = tuple(peer for peer in counted if peer not in out)
    return staying if 2 * len(staying) > len(counted) else ()


def counts_at(leave: Statement, position: Position) -> bool:
    """Otherwise those who were voted off could go back and be a majority, once others leave."""
    return leave.position.epoch <= position.epoch


class Vote(NamedTuple):
    """A peer's offer to go on without some others, and the statement that makes it."""

    statement: Statement
    says: VotePayload

    @staticmethod
    def read(statement: Statement) -> "Vote":
        if len(statement.data) > MAX_VOTE_SIZE:
            raise Malformed("a vote that is too long")
        return Vote(statement, shaped(statement.payload, VotePayload))

    def is_open(self, position: Position, round: int) -> bool:
        """A vote lapses when the head moves or a newer restart is seen."""
        here = (self.statement.position, self.says.round) == (position, round)
        return here and self.says.least is not None

    def is_for(self, position: Position, round: int, out: Collection[int]) -> bool:
        least, most = set(self.says.least or ()), set(self.says.most)
        return self.is_open(position, round) and least <= set(out) <= most


class Plan(NamedTuple):
    """What all who stay must sign alike, to start a new epoch."""

    round: int
    position: Position
    out: tuple[int, ...]
    left: tuple[int, ...]

    def stayers(self, head: Head) -> tuple[int, ...]:
        """Empty if the plan cannot start an epoch from that head."""
        fits = self.position == head.position and self.round > head.round and not head.is_over
        if not fits or not {*self.out, *self.left} <= set(head.members):
            return ()
        return stayers(head.members, self.out, self.left)


@dataclass(frozen=True)
class Restart:
    """A signed call for a new epoch, read but not yet checked for grounds."""

    statement: Statement
    plan: Plan
    says: RestartPayload
    leaves: tuple[Statement, ...]

    @staticmethod
    def read(opening: Opening, statement: Statement) -> "Restart":
        """Raises Malformed. Its grounds are not looked at."""
        if statement.kind is not Say.RESTART or not opening.allows_restarts:
            raise Malformed("a restart where there can be none")
        if len(statement.data) > MAX_RESTART_SIZE:
            raise Malformed("a restart that is too long")
        says = shaped(statement.payload, RestartPayload)
        leaves = tuple(read_quoted(opening, data, Say.LEAVE) for data in says.leaves)
        for leave in leaves:
            read_leave(opening, leave)
            if not counts_at(leave, statement.position):
                raise Malformed("a restart that counts a leave of a later epoch")
        left = tuple(leave.author for leave in leaves)
        if any(list(peers) != sorted(set(peers)) for peers in (says.out, left)):
            raise Malformed("a restart whose peers are not in order")
        return Restart(
            statement, Plan(says.round, statement.position, says.out, left), says, leaves
        )

    @property
    def author(self) -> int:
        return self.statement.author


class Grounded(NamedTuple):
    """A restart that has been checked. `first` is the one that quotes the votes: maybe itself."""

    restart: Restart
    first: Restart
    heads: tuple[Head, ...]  # held, so that other peers can ask for them


def grounded(opening: Opening, statement: Statement, head_of: Callable[[bytes], Head]) -> Grounded:
    """Raises Cheat for a restart without grounds, and whatever `head_of` raises."""
    with blaming(statement):
        restart = Restart.read(opening, statement)
        first = _quoted_restart(opening, restart) or restart
        heads = head_of(statement.position.parent), head_of(first.plan.position.parent)
        _check_signer(restart, heads[0])
        if first is not restart:
            _check_follows(restart, first, heads[0])
            _check_signer(first, heads[1])
        _check_carried(opening, first, heads[1])
    return Grounded(restart, first, heads)


@contextmanager
def blaming(restart: Statement) -> Iterator[None]:
    """A restart stops the table, so whatever is wrong with one is a cheat."""
    try:
        yield
    except Malformed as fault:
        deed = f"called for a new deal without grounds ({fault})"
        raise Cheat(restart.author, deed, restart.data) from None


def _quoted_restart(opening: Opening, restart: Restart) -> Restart | None:
    match restart.says.grounds:
        case [data] if len(data) <= MAX_FIRST_SIZE:
            try:
                quoted = read_quoted(opening, data, Say.RESTART)
            except Malformed:
                return None
            return Restart.read(opening, quoted)
    return None


def _check_signer(restart: Restart, head: Head) -> None:
    if restart.author not in restart.plan.stayers(head):
        raise Malformed("its signer is not one of a majority that could go on from there")


def _check_follows(restart: Restart, first: Restart, head: Head) -> None:
    """Otherwise an old restart could be spent at any later time, at no cost to anyone."""
    if first.plan.round != restart.plan.round:
        raise Malformed("it follows a restart of another round")
    if first.author not in head.members:
        raise Malformed("it follows a player who is no longer at the table")


def _check_carried(opening: Opening, first: Restart, head: Head) -> None:
    plan = first.plan
    if len(first.statement.data) > MAX_FIRST_SIZE:
        raise Malformed("it is too long to quote")
    votes = [Vote.read(read_quoted(opening, data, Say.VOTE)) for data in first.says.grounds]
    if tuple(vote.statement.author for vote in votes) != plan.stayers(head):
        raise Malformed("it lacks the vote of a player who would stay")
    if not all(vote.is_for(plan.position, plan.round - 1, plan.out) for vote in votes):
        raise Malformed("it quotes a vote for something else")
