"""The votes and restarts that a peer holds, and what they ask of the table."""

from collections.abc import Collection, Iterator
from typing import NamedTuple
from weakref import WeakValueDictionary

from p2pspite.protocol.log.heads import Entry, Head
from p2pspite.protocol.log.restarts import Grounded, Plan, Restart, Vote, stayers
from p2pspite.protocol.wire.statements import Statement

MAX_RESTARTS = 4  # for each author


class Outlook(NamedTuple):
    """How things stand at the best head. Peers that have heard the same work out the same."""

    head: Head
    round: int  # the newest that anyone has signed for
    cheats: frozenset[int]  # proven, and still members
    left: tuple[int, ...]  # members whose leave is held
    is_halted: bool  # only a restart can get play going again
    called_out: tuple[int, ...] = ()  # whom the newest round's votes would go on without
    plan: Plan | None = None  # the restart to sign, if those votes are enough
    first: Restart | None = None  # its grounds

    def stayers(self, out: Collection[int]) -> tuple[int, ...]:
        return stayers(self.head.members, out, self.left)


class Dropouts:
    """Holds the votes and restarts that have been heard, and works out what they call for.

    It keeps one vote and a few restarts from each peer, so nobody can fill another's room.
    """

    def __init__(self) -> None:
        self.votes: dict[int, Vote] = {}
        self._restarts: dict[int, dict[Plan, Grounded]] = {}
        self._tallest: dict[int, dict[int, Grounded]] = {}  # by author, then by round
        self._epochs: WeakValueDictionary[Plan, Head] = WeakValueDictionary()  # their first heads

    def add_vote(self, vote: Vote) -> bool:
        before = self.votes.get(author := vote.statement.author)
        if is_new := before is None or _age(vote) > _age(before):
            self.votes[author] = vote
        return is_new

    def add_restart(self, checked: Grounded, current: Plan | None) -> bool:
        """Whether it is new and kept. One for the `current` plan is never pushed out."""
        plan, held = checked.restart.plan, self._restarts.setdefault(checked.restart.author, {})
        if plan in held:
            return False
        held[plan] = checked
        is_tallest = self._note_tallest(checked)
        if len(held) > MAX_RESTARTS:
            del held[
                min(held.keys() - {current} if current else held, key=lambda p: _rank(held[p]))
            ]
        return is_tallest or plan in held

    def _note_tallest(self, checked: Grounded) -> bool:
        """Kept apart, so that every peer ends up with the same one whatever else it is sent."""
        plan, tallest = checked.restart.plan, self._tallest.setdefault(checked.restart.author, {})
        before = tallest.get(plan.round)
        if before and _stature(before.restart.plan) >= _stature(plan):
            return False
        tallest[plan.round] = checked
        if len(tallest) > MAX_RESTARTS:
            del tallest[min(tallest)]
        return plan.round in tallest

    def note_epoch(self, plan: Plan, first_head: Head) -> None:
        self._epochs.setdefault(plan, first_head)

    def signed_by(self, author: int, above: int) -> Iterator[Statement]:
        """Its restarts of a higher round, its tallest of that one, and either inside entries."""
        if author not in self._tallest and author not in self._restarts and not self._epochs:
            return
        yield from (each.restart.statement for each in self.restarts_by(author, above))
        if tallest := self._tallest.get(author, {}).get(above):
            yield tallest.restart.statement
        for head in list(self._epochs.values()):
            if head.round >= above:
                yield from (statement for statement in head.entry if statement.author == author)

    def forget(self, author: int) -> None:
        self.votes.pop(author, None)
        self._restarts.pop(author, None)
        self._tallest.pop(author, None)

    def restarts_by(self, author: int, above: int) -> Iterator[Grounded]:
        """Those of a higher round."""
        held = self._restarts.get(author, {})
        return (checked for plan, checked in held.items() if plan.round > above)

    def yet_to_restart(self, plan: Plan, head: Head) -> list[int]:
        return [peer for peer in plan.stayers(head) if plan not in self._restarts.get(peer, ())]

    def entry_for(self, plan: Plan, head: Head) -> Entry | None:
        if self.yet_to_restart(plan, head):
            return None
        return tuple(self._restarts[peer][plan].restart.statement for peer in plan.stayers(head))

    def yet_to_vote(self, now: Outlook, out: Collection[int]) -> list[int]:
        return [
            peer
            for peer in now.stayers(out)
            if not (
                (vote := self.votes.get(peer)) and vote.is_for(now.head.position, now.round, out)
            )
        ]

    def statements(self, best: Head) -> Iterator[Statement]:
        """A vote that has lapsed is passed on too: its author needs its count after a crash."""
        yield from (vote.statement for vote in self.votes.values())
        for author in self._restarts:
            yield from (each.restart.statement for each in self.restarts_by(author, best.round))
            tallest = self._tallest.get(author, {})
            yield from (each.restart.statement for n, each in tallest.items() if n > best.round)
        yield from (twin.restart.statement for twin in self.taller_twins(best))

    def taller_twins(self, head: Head) -> list[Grounded]:
        """For an epoch's first head: its members' restarts of that round from further on.

        Their entry could be kept back until after the deal, and would then outbid it.
        """
        if not head.is_restart:
            return []
        tallest = (self._tallest.get(member, {}).get(head.round) for member in head.members)
        return [t for t in tallest if t and t.restart.plan.position.height >= head.height]

    def outlook(
        self, best: Head, proven: Collection[int], leavers: Collection[int], is_stuck: bool
    ) -> Outlook:
        """`is_stuck` says that a member can never fill its slots at the best head."""
        if not (proven or leavers or self._restarts):
            return Outlook(best, best.round, frozenset(), (), is_stuck)
        cheats = frozenset(peer for peer in proven if peer in best.members)
        left = tuple(sorted(peer for peer in leavers if peer in best.members))
        live = [
            checked
            for author in self._restarts
            if author in best.members
            for checked in self.restarts_by(author, best.round)
        ]
        newest = max([best.round, *(checked.restart.plan.round for checked in live)])
        now = Outlook(best, newest, cheats, left, bool(cheats or live or is_stuck))
        usable = [
            checked
            for checked in live
            if checked.restart.plan.round == newest
            and checked.first.author in best.members
            and checked.first.author not in cheats
        ]
        if not usable:
            return now
        first = max(usable, key=_rank).first
        # Those who were voted off stay off, unless the rest now need them for a majority.
        out = tuple(peer for peer in first.plan.out if peer in best.members)
        out = out if now.stayers(out) else ()
        if not cheats <= set(out) or best.is_over or not now.stayers(out):
            return now._replace(called_out=out)
        return now._replace(
            called_out=out, plan=Plan(newest, best.position, out, left), first=first
        )


def _stature(plan: Plan) -> tuple[int, Plan]:
    return plan.position.height, plan


def _age(vote: Vote) -> tuple[int, bytes]:
    return vote.says.count, vote.statement.id


def _rank(checked: Grounded) -> tuple[int, int, tuple[int, ...], Plan]:
    """Of two votes that carry in one round, the one that removes more is followed."""
    called = checked.first.plan
    return called.round, len(called.out), called.out, checked.restart.plan
