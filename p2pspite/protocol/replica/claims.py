"""How far each peer has signed, and on which branch."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from p2pspite.protocol.log.evidence import check_one_branch
from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.log.tree import Tree
from p2pspite.protocol.wire.statements import CLOSINGS, IN_TURN, Say, Statement


class Claim(NamedTuple):
    statement: Statement
    head: Head  # where it was signed; for a move, the head that the move made


class Claims:
    """Tracks how far each peer has signed, and on which branch.

    Only claims at known heads come in, and a peer's lie on one branch. So they are bounded.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._furthest: dict[int, dict[int, Claim]] = {}  # by author, then by epoch
        self._entering: dict[tuple[int, int], Claim] = {}  # which no later claim may hide
        self._by_slot: dict[tuple[int, tuple[int, int, int]], Statement] = {}
        self._by_id: dict[bytes, Statement] = {}

    def knows(self, statement_id: bytes) -> Statement | None:
        """A statement that was checked before, so that a duplicate costs no signature check."""
        return self._by_id.get(statement_id)

    def in_slot(self, author: int, place: tuple[int, int, int]) -> Statement | None:
        return self._by_slot.get((author, place))

    def rivals_of(self, statement: Statement) -> Iterator[Statement]:
        """The author's claims that the statement could contradict."""
        if statement.kind in IN_TURN:
            if earlier := self.in_slot(statement.author, statement.place):
                yield earlier
        elif statement.kind in CLOSINGS or statement.kind is Say.RESTART:
            yield from (c.statement for c in self._furthest.get(statement.author, {}).values())
            yield from (
                c.statement for (n, _), c in self._entering.items() if n == statement.author
            )

    def add(self, statement: Statement, head: Head, *, is_checked: bool) -> bool:
        """Whether it is its author's last, or enters an epoch. Raises Cheat on a second branch."""
        place = statement.place
        if is_checked and (slot := (statement.author, place)) not in self._by_slot:
            self._by_slot[slot] = self._by_id[statement.id] = statement
        by_epoch = self._furthest.setdefault(statement.author, {})
        claim, key = Claim(statement, head), (statement.author, statement.position.epoch)
        if before := by_epoch.get(statement.position.epoch):
            check_one_branch(self._tree.opening, before.statement, statement, self._tree.get)
        is_entering = head.is_restart and self._entering.setdefault(key, claim) is claim
        if before and (head.height, place) <= (before.head.height, before.statement.place):
            return is_entering
        by_epoch[statement.position.epoch] = claim
        return True

    def entering(self, but_for: Collection[int]) -> Iterator[Claim]:
        """Those at an epoch's first head, each of which binds its author to that entry."""
        return (claim for (author, _), claim in self._entering.items() if author not in but_for)

    def furthest(self, but_for: Collection[int]) -> list[Claim]:
        """Each peer's furthest claim in each epoch."""
        by_author = self._furthest.items()
        return [claim for n, own in by_author if n not in but_for for claim in own.values()]
