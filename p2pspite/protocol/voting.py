"""One peer's part in votes to go on without someone.

A peer that has voted is frozen: it signs nothing else in that epoch until the ballot is complete
or a voter vetoes it. While frozen it votes only for ballots of the same or fewer voters, and then
waits for those. So, while voters keep these rules, of two complete ballots one has a subset of the
other's voters, and only the smaller group can go on: the rest are not a majority of anything.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from p2pspite.protocol.ballots import MAX_ATTEMPTS, Ballot, voters_without
from p2pspite.protocol.evidence import check_consistent
from p2pspite.protocol.ledger import Entry, Ledger
from p2pspite.protocol.statements import Say, Statement

MAX_PER_PEER = 100  # ballots that one peer can make another keep


class _Tally(NamedTuple):
    votes: dict[int, Statement]
    vetoes: dict[int, Statement]


class BallotBox:
    def __init__(self, me: int) -> None:
        self._me = me
        self._tallies: dict[Ballot, _Tally] = {}
        self._opened: Counter[int] = Counter()
        self._leavers: set[tuple[int, int]] = set()  # (epoch, peer)

    def add(self, statement: Statement, ledger: Ledger) -> bool:
        """Keep a vote or a veto. False if it is not new, not a voter's, or over the limit."""
        ballot, author = Ballot.named_by(statement), statement.author
        members = ledger.members_at(ballot.position)
        if author in ballot.removed or (members and author not in ballot.voters(members)):
            return False
        if ballot not in self._tallies:
            if self._opened[author] >= MAX_PER_PEER and author != self._me:
                return False
            self._opened[author] += 1
            self._tallies[ballot] = _Tally({}, {})
        tally = self._tallies[ballot]
        cast = tally.votes if statement.kind is Say.VOTE else tally.vetoes
        is_new = author not in cast
        cast.setdefault(author, statement)
        return is_new

    def check_consistent(self, statement: Statement) -> None:
        """Raise Cheat if the author of a kept statement has both voted and vetoed."""
        tally, author = self._tallies[Ballot.named_by(statement)], statement.author
        if author in tally.votes and author in tally.vetoes:
            check_consistent(tally.votes[author], tally.vetoes[author])

    def note_leave(self, leave: Statement) -> None:
        """A peer leaves only when it is not frozen, so its leave is a veto of every ballot."""
        self._leavers.add((leave.position.epoch, leave.author))

    def statements(self, ledger: Ledger) -> Iterator[Statement]:
        """What others may still need to hear."""
        for ballot, tally in self._tallies.items():
            yield from tally.vetoes.values()
            if not self._opposed(ballot, ledger):
                yield from tally.votes.values()

    def binding(self, ledger: Ledger) -> list[Ballot]:
        """The ballots that freeze this peer."""
        return [
            ballot
            for ballot, tally in self._tallies.items()
            if self._me in tally.votes
            and ballot.position.epoch == ledger.position.epoch
            and not self._opposed(ballot, ledger)
        ]

    def silent(self, ballot: Ballot, ledger: Ledger) -> list[int]:
        votes = self._tallies[ballot].votes
        return [voter for voter in _voters(ballot, ledger) if voter not in votes]

    def fresh_ballot(self, ledger: Ledger, wish: tuple[int, ...]) -> Ballot | None:
        """The ballot that every peer with this wish and this head would draw up."""
        if self._me not in voters_without(ledger.table.members, wish):
            return None
        attempts = (Ballot(ledger.position, wish, n) for n in range(MAX_ATTEMPTS))
        ballot = next((b for b in attempts if not self._opposed(b, ledger)), None)
        return ballot if ballot and self._may_vote(ballot, ledger) else None

    def answers(self, ledger: Ledger, wish: tuple[int, ...]) -> Iterator[tuple[Say, Ballot]]:
        """This peer's vote or veto for each ballot that waits for one."""
        for ballot, tally in self._tallies.items():
            waits = self._me not in tally.votes and self._me in _likely_voters(ballot, ledger)
            if not waits or self._opposed(ballot, ledger):
                continue
            if ballot.position[:2] > ledger.position[:2]:
                continue  # catch up first
            wanted = (ballot.position, ballot.removed) == (ledger.position, wish)
            yield (Say.VOTE if wanted and self._may_vote(ballot, ledger) else Say.VETO), ballot

    def certificate(self, ledger: Ledger) -> Entry | None:
        """A complete ballot that this peer should go on from."""
        for ballot, tally in self._tallies.items():
            voters = _voters(ballot, ledger)
            if voters and not self.silent(ballot, ledger) and self._may_adopt(ballot, ledger):
                return tuple(tally.votes[voter] for voter in voters)
        return None

    def _opposed(self, ballot: Ballot, ledger: Ledger) -> set[int]:
        """The voters who have vetoed it, or left."""
        vetoes = self._tallies[ballot].vetoes if ballot in self._tallies else {}
        return {
            voter
            for voter in _likely_voters(ballot, ledger)
            if voter in vetoes or (ballot.position.epoch, voter) in self._leavers
        }

    def _may_vote(self, ballot: Ballot, ledger: Ledger) -> bool:
        """A peer that has seen the result countersigns it instead."""
        return (
            ledger.step is not None
            and self._me in _voters(ballot, ledger)
            and all(_outranks(ballot, earlier, ledger) for earlier in self.binding(ledger))
        )

    def _may_adopt(self, ballot: Ballot, ledger: Ledger) -> bool:
        voters, height = set(_voters(ballot, ledger)), ballot.position.height
        if ballot.position == ledger.position and ledger.step is None:
            return False
        if ballot.position.epoch != ledger.position.epoch:
            # This peer went on from an earlier ballot, but the others have gone on without it.
            after = next(m for m in ledger.marks if m.position.epoch > ballot.position.epoch)
            return self._me in ballot.removed and voters < set(after.members)
        if two_faced := self._opposed(ballot, ledger):
            # It still counts while another voter may have gone on from it. Once they have all
            # played on instead, a late vote must not turn the game back.
            played_on = {said.author for entry in ledger.entries[height + 1 :] for said in entry}
            if voters - two_faced <= played_on:
                return False
        return not any(_outranks(mine, ballot, ledger) for mine in self.binding(ledger))


def _voters(ballot: Ballot, ledger: Ledger) -> tuple[int, ...]:
    return ballot.voters(ledger.members_at(ballot.position) or ())


def _likely_voters(ballot: Ballot, ledger: Ledger) -> set[int]:
    """For a ballot on another branch of the log, go by the members on this one."""
    members = ledger.members_at(ballot.position) or ledger.table.members
    return set(members).difference(ballot.removed)


def _outranks(ballot: Ballot, other: Ballot, ledger: Ledger) -> bool:
    """Fewer voters outrank more; with the same voters, the later head or attempt does."""
    voters, others = _likely_voters(ballot, ledger), _likely_voters(other, ledger)
    return voters < others or (voters == others and ballot > other)
