"""One peer's part in votes to go on without someone.

A peer that has voted is frozen: it signs nothing else in that epoch until the ballot is complete
or a voter vetoes it. While frozen it votes only for ballots of the same or fewer voters, and then
waits for those. So of two complete ballots one has a subset of the other's voters, and only the
smaller group can go on: the rest are not a majority of anything.
"""

from collections import Counter
from collections.abc import Iterator

from p2pspite.protocol.ballots import MAX_ATTEMPTS, Ballot, voters_without
from p2pspite.protocol.evidence import check_consistent
from p2pspite.protocol.ledger import Entry, Ledger
from p2pspite.protocol.statements import Say, Statement

MAX_PER_PEER = 256


class BallotBox:
    def __init__(self, me: int) -> None:
        self._me = me
        self._cast: dict[Ballot, dict[int, Statement]] = {}  # votes and vetoes, by author
        self._counts: Counter[int] = Counter()
        self._leavers: set[tuple[int, int]] = set()  # (epoch, peer)

    def add(self, statement: Statement) -> bool:
        """Keep a vote or a veto. False if it is not new, or is over its author's limit."""
        ballot, author = Ballot.named_by(statement), statement.author
        if earlier := self._cast.get(ballot, {}).get(author):
            check_consistent(earlier, statement)
            return False
        if self._counts[author] >= MAX_PER_PEER and not self._touches_me(ballot, author):
            return False
        self._counts[author] += 1
        self._cast.setdefault(ballot, {})[author] = statement
        return True

    def note_leave(self, leave: Statement) -> None:
        """A peer leaves only when it is not frozen, so its leave is a veto of every ballot."""
        self._leavers.add((leave.position.epoch, leave.author))

    def statements(self, ledger: Ledger) -> Iterator[Statement]:
        """What others may still need to hear."""
        for ballot, cast in self._cast.items():
            dead = self._is_dead(ballot, ledger)
            yield from (s for s in cast.values() if s.kind is Say.VETO or not dead)

    def binding(self, ledger: Ledger) -> list[Ballot]:
        """The ballots that freeze this peer."""
        return [
            ballot
            for ballot, cast in self._cast.items()
            if self._me in cast
            and ballot.position.epoch == ledger.position.epoch
            and not self._is_dead(ballot, ledger)
        ]

    def silent(self, ballot: Ballot, ledger: Ledger) -> list[int]:
        return [voter for voter in _voters(ballot, ledger) if voter not in self._cast[ballot]]

    def fresh_ballot(self, ledger: Ledger, wish: tuple[int, ...]) -> Ballot | None:
        """The ballot that every peer with this wish and this head would draw up."""
        if self._me not in voters_without(ledger.table.members, wish):
            return None
        attempts = (Ballot(ledger.position, wish, n) for n in range(MAX_ATTEMPTS))
        ballot = next((b for b in attempts if not self._is_dead(b, ledger)), None)
        return ballot if ballot and self._may_vote(ballot, ledger) else None

    def answers(self, ledger: Ledger, wish: tuple[int, ...]) -> Iterator[tuple[Say, Ballot]]:
        """This peer's vote or veto for each ballot that waits for one."""
        for ballot, cast in list(self._cast.items()):
            waits = self._me not in cast and self._me not in ballot.removed
            if not waits or self._is_dead(ballot, ledger):
                continue
            epoch, height, _ = ballot.position
            if (epoch, height) > ledger.position[:2]:
                continue  # catch up first
            wanted = (ballot.position, ballot.removed) == (ledger.position, wish)
            yield (Say.VOTE if wanted and self._may_vote(ballot, ledger) else Say.VETO), ballot

    def certificate(self, ledger: Ledger) -> Entry | None:
        """A complete ballot that this peer should go on from."""
        for ballot, cast in self._cast.items():
            voters = _voters(ballot, ledger)
            complete = voters and all(voter in cast for voter in voters)
            if complete and not self._is_dead(ballot, ledger) and self._may_adopt(ballot, ledger):
                return tuple(cast[voter] for voter in voters)
        return None

    def _touches_me(self, ballot: Ballot, author: int) -> bool:
        return author == self._me or self._me in self._cast.get(ballot, {})

    def _is_dead(self, ballot: Ballot, ledger: Ledger) -> bool:
        cast, epoch = self._cast.get(ballot, {}), ballot.position.epoch
        members = ledger.members_at(ballot.position) or ledger.table.members
        return any(
            (voter in cast and cast[voter].kind is Say.VETO) or (epoch, voter) in self._leavers
            for voter in {*ballot.voters(members), self._me} - set(ballot.removed)
        )

    def _may_vote(self, ballot: Ballot, ledger: Ledger) -> bool:
        """A peer that has seen the result countersigns it instead."""
        return (
            ledger.step is not None
            and self._me in _voters(ballot, ledger)
            and all(_outranks(ballot, earlier, ledger) for earlier in self.binding(ledger))
        )

    def _may_adopt(self, ballot: Ballot, ledger: Ledger) -> bool:
        if ballot.position.epoch == ledger.position.epoch:
            return not any(_outranks(mine, ballot, ledger) for mine in self.binding(ledger))
        # This peer went on from an earlier ballot, but the others have gone on without it.
        after = next(m for m in ledger.marks if m.position.epoch > ballot.position.epoch)
        return self._me in ballot.removed and set(_voters(ballot, ledger)) < set(after.members)


def _voters(ballot: Ballot, ledger: Ledger) -> tuple[int, ...]:
    return ballot.voters(ledger.members_at(ballot.position) or ())


def _outranks(ballot: Ballot, other: Ballot, ledger: Ledger) -> bool:
    """Fewer voters outrank more; with the same voters, the later head or attempt does."""
    voters, others = (
        set(b.voters(ledger.members_at(b.position) or ledger.table.members))
        for b in (ballot, other)
    )
    return voters < others or (voters == others and ballot > other)
