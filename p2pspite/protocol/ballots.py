"""A ballot to go on without some peers. The votes of all the others make its certificate."""

from typing import NamedTuple

from p2pspite.packing import Malformed, fields, number, several
from p2pspite.protocol.statements import Position, Statement, unsigned
from p2pspite.rules.ruleset import MAX_SEATS

MAX_ATTEMPTS = 1000


class Ballot(NamedTuple):
    position: Position  # the head that the new epoch starts from
    removed: tuple[int, ...]
    attempt: int  # a vetoed ballot is dead for good, so the same wish needs a new one

    @staticmethod
    def named_by(statement: Statement) -> "Ballot":
        removed, attempt = fields(statement.payload, 2)
        peers = [number(peer, 0, MAX_SEATS - 1) for peer in several(removed, MAX_SEATS)]
        if peers != sorted(set(peers)):
            raise Malformed("a ballot whose peers are not in order")
        # Votes are hashed into the log, so a second form of one would split it.
        text = unsigned(statement.author, statement.kind, statement.position, 0, statement.payload)
        if not statement.has_text(text):
            raise Malformed("a vote that is not in its one form")
        return Ballot(statement.position, tuple(peers), number(attempt, 0, MAX_ATTEMPTS))

    def voters(self, members: tuple[int, ...]) -> tuple[int, ...]:
        """Who must sign it; nobody, if it could not be valid."""
        return voters_without(members, self.removed)


def voters_without(members: tuple[int, ...], removed: tuple[int, ...]) -> tuple[int, ...]:
    """The members who stay, if they are a strict majority and someone does go."""
    voters = tuple(peer for peer in members if peer not in removed)
    possible = removed and set(removed) <= set(members) and 2 * len(voters) > len(members)
    return voters if possible else ()
