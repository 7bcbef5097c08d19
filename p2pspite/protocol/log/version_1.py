"""The ballots in the logs of stored games of version 1.

No ballot is ever opened or voted for here.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import one_of
from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.log.restarts import stayers
from p2pspite.protocol.wire.payloads import Peers
from p2pspite.protocol.wire.statements import Position, Say, Statement, unsigned

_Vote = tuple[Peers, Annotated[int, Meta(ge=0, le=1000)]]  # whom to remove, and the attempt


class Ballot(NamedTuple):
    """The question that a vote or a veto of version 1 answers."""

    position: Position
    removed: tuple[int, ...]
    attempt: int

    @staticmethod
    def named_by(statement: Statement) -> "Ballot":
        peers, attempt = one_of(statement.payload, _Vote)
        if list(peers) != sorted(set(peers)):
            raise Malformed("a ballot whose peers are not in order")
        # Votes are hashed into the log, so a second form of one would split it.
        text = unsigned(statement.author, statement.kind, statement.position, 0, statement.payload)
        if not statement.has_text(text):
            raise Malformed("a vote that is not in its one form")
        return Ballot(statement.position, peers, attempt)


def removed_by(votes: Sequence[Statement], head: Head) -> tuple[int, ...]:
    """Whom an entry of votes puts out. Raises Malformed unless it carries at that head."""
    ballot = Ballot.named_by(votes[0])
    if (
        ballot.position != head.position
        or head.is_over
        or not ballot.removed
        or not set(ballot.removed) <= set(head.members)
        or tuple(vote.author for vote in votes) != stayers(head.members, ballot.removed, ())
        or any(vote.kind is not Say.VOTE or Ballot.named_by(vote) != ballot for vote in votes)
    ):
        raise Malformed("a vote that lacks a voter or a majority")
    return ballot.removed


def has_lapsed(votes: Sequence[Statement], at: Head, own: Head) -> bool:
    """Whether every voter has played on past the ballot, on the log that ends at `own`.

    Then none of them held it as carried. Whoever brings it now has saved it up, to undo the game.
    """
    played_on = {said.author for head in own.since(at.height) for said in head.entry}
    return all(vote.author in played_on for vote in votes)
