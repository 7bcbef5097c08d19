"""Statements that a peer has heard and that are not, or not yet, in its log."""

from collections import deque
from collections.abc import Iterator

from p2pspite.protocol.evidence import check_consistent
from p2pspite.protocol.ledger import Entry, Ledger
from p2pspite.protocol.statements import Position, Say, Statement
from p2pspite.protocol.step import Slot

MAX_EARLY = 24  # for each author


class Pool:
    def __init__(self) -> None:
        self.current: dict[Slot, Statement] = {}  # checked, for the next entry
        self.asides: dict[tuple[Say, int], Statement] = {}  # by kind and author; for the head
        self.leaves: dict[int, Statement] = {}
        self._early: dict[int, deque[Statement]] = {}
        self._said: dict[tuple[int, Position, Say, int], Statement] = {}
        self._latest: dict[int, Statement] = {}
        self._by_id: dict[bytes, Statement] = {}

    def remember(self, statement: Statement) -> None:
        """Raise Cheat if a statement or a leave contradicts an earlier one."""
        self.compare(statement)
        author = statement.author
        if statement.kind is Say.LEAVE:
            self.leaves[author] = statement
            return
        self._said[_slot_of(statement)] = self._by_id[statement.id] = statement
        self._latest[author] = max(statement, self._latest.get(author, statement), key=_progress)

    def compare(self, statement: Statement) -> None:
        author = statement.author
        rivals = (self._said.get(_slot_of(statement)), self._latest.get(author))
        for earlier in filter(None, (*rivals, self.leaves.get(author))):
            check_consistent(earlier, statement)

    def knows(self, statement_id: bytes) -> Statement | None:
        """A statement that was checked before, so that a duplicate costs no signature check."""
        return self._by_id.get(statement_id)

    def said(self, author: int, position: Position, kind: Say, rank: int) -> Statement | None:
        return self._said.get((author, position, kind, rank))

    def first_unsigned(self, author: int, epoch: int) -> tuple[int, int]:
        """The height and rank just after the last slot that the author signed in that epoch."""
        last = self._latest.get(author)
        if last is None or last.position.epoch != epoch:
            return 0, 0
        return last.position.height, last.rank + 1

    def keep_for_later(self, statement: Statement) -> None:
        waiting = self._early.setdefault(statement.author, deque(maxlen=MAX_EARLY))
        if statement not in waiting:
            waiting.append(statement)

    def move_on(self, position: Position) -> list[Statement]:
        """Forget what was said of the old head, and give what came early for the new one."""
        self.current, self.asides = {}, {}
        self.leaves = {p: s for p, s in self.leaves.items() if s.position.epoch >= position.epoch}
        ripe = []
        for waiting in self._early.values():
            statements = list(waiting)
            waiting.clear()
            for statement in statements:
                if statement.position.parent == position.parent:
                    ripe.append(statement)
                elif statement.position[:2] > position[:2]:
                    waiting.append(statement)
        return ripe

    def of_kind(self, kind: Say) -> Iterator[Statement]:
        return (statement for statement in self.asides.values() if statement.kind is kind)

    def filled(self, ledger: Ledger) -> list[Statement]:
        """The statements for the next entry's slots, as far as they run without a gap."""
        statements: list[Statement] = []
        while ledger.step and not ledger.step.is_whole(statements):
            if not (statement := self.filling(ledger, ledger.step.slots[len(statements)])):
                break
            statements.append(statement)
        return statements

    def filling(self, ledger: Ledger, slot: Slot) -> Statement | None:
        leave = self.leaves.get(slot.peer)
        if slot not in self.current and leave and ledger.stands_in(leave, slot):
            return leave
        return self.current.get(slot)

    def whole_entry(self, ledger: Ledger) -> Entry | None:
        statements = self.filled(ledger)
        return tuple(statements) if ledger.step and ledger.step.is_whole(statements) else None


def _slot_of(statement: Statement) -> tuple[int, Position, Say, int]:
    return statement.author, statement.position, statement.kind, statement.rank


def _progress(statement: Statement) -> tuple[int, int, int]:
    return statement.position.epoch, statement.position.height, statement.rank
