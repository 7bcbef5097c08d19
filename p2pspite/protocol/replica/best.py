"""The best head: where honest peers that have heard the same all vote and restart from."""

from collections.abc import Collection, Iterable

from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.replica.claims import Claims
from p2pspite.protocol.replica.dropouts import Dropouts
from p2pspite.protocol.wire.statements import Say


class Best:
    """Tracks the best head, as branches, proofs and restarts come in."""

    def __init__(
        self,
        root: Head,
        claims: Claims,
        dropouts: Dropouts,
        cheats: Collection[int],
        me: int | None,
    ) -> None:
        self._dropouts = dropouts
        self.head = root
        self._me = me
        self._claims = claims
        self._cheats = cheats
        self._gone_back_to = root.position  # only ever rises, so that going back cannot cycle

    def consider(self, tips: Iterable[Head]) -> None:
        for tip in tips:
            if tip.position > self.head.position:
                head = self._standing_part(tip)
                if head.position > self.head.position and self._may_lead(self.head, head):
                    self.head = head
            elif self._me in tip.members and self._me not in self.head.members:
                # It may have been shown a branch that its own table will never take.
                head = self._standing_part(tip)
                if head.position > self._gone_back_to and not self._may_lead(head, self.head):
                    self.head, self._gone_back_to = head, head.position

    def reconsider(self, tips: Iterable[Head]) -> None:
        """After a new proof or restart, either of which can take the end off a branch."""
        self.head = self._standing_part(self.head)
        self.consider([*tips, *(claim.head for claim in self._claims.furthest(self._cheats))])

    def has_a_member_elsewhere(self) -> bool:
        """Whether one has signed in this epoch on another branch, and so can never sign here."""
        here = (self.head, self.head.before)  # where nearly every claim is
        return any(
            claim.head.round == self.head.round
            and claim.statement.author in self.head.members
            and not self.head.holds(claim.head.position)
            for claim in self._claims.furthest(self._cheats)
            if claim.head not in here
        )

    def is_outbid(self) -> bool:
        """Whether its epoch cannot go on: a member has signed for it from further on."""
        twins = self._dropouts.taller_twins(self.head)
        return bool(twins) and (
            any(twin.restart.author == self._me for twin in twins) or self._is_begun(self.head)
        )

    def _is_begun(self, head: Head) -> bool:
        return any(claim.head is head for claim in self._claims.entering(self._cheats))

    def _standing_part(self, tip: Head) -> Head:
        """What a branch counts as. It depends on what has been heard, and not on the order.

        While the table signs a round from further on, a lower entry of that round gives way.
        Otherwise one member could spend every round, by always completing the lower of two.
        """
        head = self._without_cheats_end(tip)
        twins = self._dropouts.taller_twins(head)
        if not twins or not (base := head.before) or self._is_begun(head):
            return head
        taller = [
            each
            for each in (self._standing_part(twin.heads[0]) for twin in twins)
            if each.height >= head.height
            and each.position > base.position
            and self._may_lead(base, each)
        ]
        return max(taller, key=lambda each: each.position, default=head)

    def _without_cheats_end(self, tip: Head) -> Head:
        """The branch, less any end that has only a proven cheat's word for it.

        A cheat can make such ends without number, and each would send the table to a new head.
        """
        cheats, head, standing = self._cheats, tip, tip
        claimed = {claim.head.hash for claim in self._claims.furthest(cheats)} if cheats else ()
        while cheats and head.before and head.hash not in claimed:
            last = head.entry[-1]
            if last.is_move and last.author not in cheats:
                break
            if any(statement.author in cheats for statement in head.entry):
                standing = head.before
            elif any(statement.kind is not Say.LEAVE for statement in head.entry):
                break  # a leave fits any branch, so it speaks for none
            head = head.before
        return standing

    def _may_lead(self, start: Head, end: Head) -> bool:
        """An epoch is given up only for a branch that one of its own members has gone on to.

        Otherwise those who have left or were voted off could finish an old restart, and so outbid
        the table whenever they liked.
        """
        # A member may have signed several restarts of the epoch's own round, and dropped them.
        fork, round = start.fork_with(end), min(end.round, start.round + 1)
        return fork.round == end.round or any(
            each.round >= round
            and statement.kind in (Say.RESTART, Say.VOTE)
            and statement.author in start.members
            and statement.author not in self._cheats
            for each in end.since(fork.height)
            for statement in each.entry
        )
