"""Statements that wait: for the rest of their entry, or for a head or a proof to arrive."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.common.shapes import one_of
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.heads import Entry
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.log.step import Slot
from p2pspite.protocol.log.tree import Tree
from p2pspite.protocol.wire.statements import Say, Statement

MAX_EARLY = 24  # for each author
_WANTED_PER_AUTHOR = 3


class Pool:
    """What has been said at the head of this peer's own log, and found true."""

    def __init__(self, ledger: Ledger, leaves: Mapping[int, Statement]) -> None:
        self.current: dict[Slot, Statement] = {}
        self.ready: Statement | None = None
        self.holds: dict[int, Statement] = {}
        self.is_spoilt = False  # the peers together have made keys that cancel, or the like
        self._ledger = ledger
        self._leaves = leaves

    def statements(self) -> list[Statement]:
        return [*self.current.values(), *filter(None, [self.ready]), *self.holds.values()]

    def add_remark(self, remark: Statement, holds: Counter[tuple[int, int]]) -> bool:
        """Whether a `ready` or a hold is in order, and new. `holds` counts by peer and turn."""
        step, author = self._ledger.step, remark.author
        if not isinstance(step, Act):
            return False
        if remark.kind is Say.READY:
            if is_new := self.ready is None and author == step.slots[-1].peer:
                self.ready = remark
            return is_new
        turn = self._ledger.table.game.turn
        most = self._ledger.opening.members[author].holds
        count = one_of(remark.payload, Annotated[int, Meta(ge=1, le=most)])
        if is_new := count > holds[author, turn]:
            holds[author, turn], self.holds[author] = count, remark
        return is_new

    def drop(self, author: int) -> None:
        self.current = {slot: said for slot, said in self.current.items() if slot.peer != author}

    @property
    def window_ready(self) -> bool:
        """Whether the active player has chosen, so that the other seats may answer."""
        step = self._ledger.step
        return isinstance(step, Act) and bool(self.ready or self.filling(step.slots[-1]))

    def filling(self, slot: Slot) -> Statement | None:
        leave = self._leaves.get(slot.peer)
        if slot not in self.current and leave and self._ledger.stands_in(leave, slot):
            return leave
        return self.current.get(slot)

    def filled(self) -> list[Statement]:
        """The statements for the next entry's slots, as far as they run without a gap."""
        step = self._ledger.step
        statements: list[Statement] = []
        while step and not step.is_whole(statements):
            if not (statement := self.filling(step.slots[len(statements)])):
                break
            statements.append(statement)
        return statements

    def whole_entry(self) -> Entry | None:
        step, statements = self._ledger.step, self.filled()
        is_whole = step and step.is_whole(statements) and not self.is_spoilt
        return tuple(statements) if is_whole else None

    def empty_slots(self) -> list[Slot]:
        step = self._ledger.step
        return [slot for slot in step.slots if not self.filling(slot)] if step else []

    def is_blocked_by_a_leave(self) -> bool:
        """Whether a slot is due from a peer who left without a key that fits this epoch."""
        return bool(self._leaves) and any(map(self._is_left, self.empty_slots()))

    def leaving(self) -> frozenset[int]:
        """The members whom their leave takes out, with no further word from them.

        One whose leave names a later slot may still play, and so owes like anyone. So does one who
        keeps its key where nobody can deal afresh.
        """
        if not self._leaves:
            return frozenset()
        ledger = self._ledger
        owing = {slot.peer for slot in self.empty_slots() if not self._is_left(slot)}
        return frozenset(
            peer
            for peer, leave in self._leaves.items()
            if peer in ledger.head.members
            and peer not in owing
            and leave.position[:2] <= ledger.position[:2]
            and (ledger.opening.allows_restarts or ledger.surrendered_secret(leave))
        )

    def _is_left(self, slot: Slot) -> bool:
        leave = self._leaves.get(slot.peer)
        return leave is not None and self._ledger.has_reached(leave, slot)


class _Waiting(NamedTuple):
    statement: Statement
    head: bytes | None  # None if it waits for a proof


class Early:
    """Statements that cannot be judged yet. One that is pushed out is sent again later."""

    def __init__(self) -> None:
        self._by_author: dict[int, deque[_Waiting]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._by_author.values()))

    def keep(self, statement: Statement, head: bytes | None) -> None:
        queue = self._by_author.setdefault(statement.author, deque(maxlen=MAX_EARLY))
        if (waiting := _Waiting(statement, head)) in queue:
            queue.remove(waiting)
        queue.append(waiting)

    def take_ripe(self, tree: Tree, *, has_new_proof: bool) -> list[Statement]:
        ripe = []
        for queue in self._by_author.values():
            for waiting in list(queue):
                if tree.find(waiting.head) if waiting.head else has_new_proof:
                    queue.remove(waiting)
                    ripe.append(waiting.statement)
        return ripe

    def wanted(self) -> Iterator[bytes]:
        """The heads that each author's newest statements wait for."""
        for queue in self._by_author.values():
            heads = dict.fromkeys(waiting.head for waiting in reversed(queue) if waiting.head)
            yield from list(heads)[:_WANTED_PER_AUTHOR]
