"""Whom the table waits for, how long it has waited, and so whom this peer would go on without."""

from collections.abc import Callable, Collection, Hashable
from enum import Enum, auto
from typing import NamedTuple

from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.replica.dropouts import Outlook
from p2pspite.protocol.replica.replica import Replica

LOST_AFTER = 1.0
IDLE_AFTER = 60.0
IDLE_FOR_GOOD = 600.0
BEYOND_THE_CLOCK = 15.0  # where a table has one, nobody is idle until it has run out
# A minority waits longer than the majority, so that it hears of the vote against it.
MINORITY_PATIENCES = 3
# For one decision. Otherwise a staller's friend could come and go for ever.
ABSENCES_EXCUSED = 3


class Owes(Enum):
    """What sort of statement a peer owes, which decides how long it is waited for."""

    A_DECISION = auto()  # a person may be thinking
    A_ROUTINE = auto()  # any honest program does it by itself
    A_LATER_SLOT = auto()  # others come first, so only a lost link counts against it


class Debt(NamedTuple):
    peer: int
    kind: Owes
    what: Hashable


class Review(NamedTuple):
    """Who keeps the table waiting just now, and what this peer may do about it."""

    awaited: frozenset[int] = frozenset()  # whom a person may vote against
    despaired_of: frozenset[int] = frozenset()  # whom a seat with nobody at it waits for no more
    is_overdue: bool = False  # whether the others may vote against this peer
    least: frozenset[int] = frozenset()  # whom this peer's vote insists on
    choices: tuple[frozenset[int], ...] = ()  # whom it would go on without, fewest first
    slow_to_vote: frozenset[int] = frozenset()  # who are here, and owe only an overdue vote


def debts_at(replica: Replica) -> list[Debt]:
    """What must be signed next, going by the statements alone."""
    outlook = replica.outlook
    if plan := outlook.plan:
        owing = replica.dropouts.yet_to_restart(plan, outlook.head)
        return [Debt(peer, Owes.A_ROUTINE, "restart") for peer in owing]
    if outlook.is_halted:
        return []
    pool, step = replica.pool, replica.ledger.step
    slots = pool.empty_slots()
    if not isinstance(step, Act) or not slots:
        return [Debt(slot.peer, Owes.A_ROUTINE, slot) for slot in slots]
    if len(step.slots) == 1 or not pool.window_ready:
        first = Debt(step.slots[-1].peer, Owes.A_DECISION, "ready")
    else:
        first = Debt(slots[0].peer, Owes.A_ROUTINE, slots[0])
    return [first, *(Debt(slot.peer, Owes.A_LATER_SLOT, slot) for slot in slots)]


class Waiting:
    """Times what each peer owes, and so finds whom this one would go on without.

    Each debt is timed from when it fell due at this head, whatever its debtor's links do. While
    another player is missing, the table waits for that one and not for the next move.
    """

    def __init__(self, replica: Replica) -> None:
        self.wish: frozenset[int] = frozenset()  # whom the person at this peer has voted against
        self.is_automatic = False  # whether it votes by itself when the table's patience runs out
        # In a tournament, whom its organiser has put out. It then gives up on nobody else.
        self.ruled_out = frozenset[int]() if replica.opening.terms.tournament else None
        self._replica = replica
        self._patience = replica.opening.terms.patience
        self._now = 0.0
        self._timed_at: object = None
        self._due_since: dict[Debt, float] = {}
        self._lost_since: dict[int, float] = {}
        self._is_held_up = False
        self._absences = 0  # how often it has been held up at this head
        # It outlasts the vote, or two peers could echo each other's withdrawals for ever.
        self._protested: set[Debt] = set()  # overdue while another's vote stood against its peer

    def lost(self) -> frozenset[int]:
        return frozenset(peer for peer in self._lost_since if self._is_lost(peer, LOST_AFTER))

    def may_go_on_without(self, peers: Collection[int]) -> bool:
        """In a tournament it takes a proof or a ruling, or two could vote a third off to win."""
        return self.ruled_out is None or {*peers} <= {*self.ruled_out, *self._replica.cheats}

    def review(self, reachable: Collection[int], now: float) -> Review:
        outlook, me = self._replica.outlook, self._replica.me
        self._start_clocks(outlook, reachable, now)
        debts = self._timed(self._excused(self._debts()))
        is_recent = now - min(self._due_since.values(), default=now) < IDLE_AFTER
        # A game that not all have signed could never count, so the organiser deals another.
        in_play = outlook.head.members if outlook.head.height else ()
        ruled_out = frozenset(self.ruled_out or ()).intersection(in_play) - {me}
        if is_recent and not (self._lost_since or outlook.is_halted or ruled_out):
            self.wish = frozenset()
            return Review()
        # Peers differ on who is lost, so a vote insists only on those whose turn it is, if it can.
        due = [debt for debt in debts if debt.kind is not Owes.A_LATER_SLOT]
        given_up = self._peers(due, self._has_given_up) or self._peers(debts, self._has_given_up)
        given_up |= ruled_out
        least, choices = outlook.cheats | given_up, []
        owing, awaited = least, self._peers(debts, self._may_be_voted_on)
        # Those who were voted off stay off, and those who withhold their vote join them.
        while given_up or (outlook.is_halted and not outlook.plan):
            out = owing.union(outlook.called_out)
            if not outlook.stayers(out := out if outlook.stayers(out) else owing):
                break
            choices.append(out)
            kind = Owes.A_DECISION if given_up and self._is_a_choice(debts) else Owes.A_ROUTINE
            silent = self._replica.dropouts.yet_to_vote(outlook, out)
            debts += (votes := self._timed([Debt(p, kind, out) for p in silent if p != me]))
            if (late := self._peers(votes, self._has_given_up)) <= owing:
                break
            owing |= late
        unvoted = self._peers(debts, self._may_be_voted_on) - awaited
        slow = unvoted - self.lost()
        awaited |= unvoted - (slow - self.wish)
        # To name those who could not be spared would only spoil the vote that they owe.
        if not awaited or outlook.stayers(least | awaited | slow | self.lost()):
            awaited |= slow
        # A vote cannot carry without the lost, so they may be named in it at once.
        awaited |= self.lost().difference(outlook.left, outlook.cheats) if awaited else frozenset()
        self.wish &= awaited | self.lost()
        overdue = any(debt.peer == me and self._is_idle(debt, IDLE_AFTER) for debt in debts)
        despaired_of = self._peers(debts, self._has_despaired)
        return Review(awaited, despaired_of, overdue, least, (*choices,), slow)

    def _start_clocks(self, outlook: Outlook, reachable: Collection[int], now: float) -> None:
        self._now = now
        if self._timed_at != (timed_at := (outlook.head.hash, outlook.round)):
            self._timed_at, self._due_since, self._protested = timed_at, {}, set()
            self._is_held_up, self._absences = False, 0
        members = () if self._replica.me is None else outlook.head.members  # a watcher has no links
        lost = (peer for peer in members if peer not in reachable)
        self._lost_since = {peer: self._lost_since.get(peer, now) for peer in lost}

    def _debts(self) -> list[Debt]:
        """Even one with no say in this move is needed for the next card."""
        debts = debts_at(self._replica)
        is_a_move = any(debt.kind is Owes.A_LATER_SLOT for debt in debts)
        long_lost = (p for p in self._missing() if is_a_move and self._is_lost(p, IDLE_AFTER))
        return [*debts, *(Debt(peer, Owes.A_LATER_SLOT, "shares") for peer in long_lost)]

    def _missing(self) -> frozenset[int]:
        return self.lost() - self._replica.pool.leaving() if self._lost_since else frozenset()

    def _excused(self, debts: list[Debt]) -> list[Debt]:
        """The time for a move starts afresh once every other player is back."""
        move = next((debt for debt in debts if debt.what == "ready"), None)
        was_held_up = self._is_held_up
        self._is_held_up = move is not None and bool(self._missing() - {move.peer})
        self._absences += self._is_held_up and not was_held_up
        if move and (was_held_up or self._is_held_up) and self._absences <= ABSENCES_EXCUSED:
            self._due_since[move] = self._now
        return debts

    def _timed(self, debts: list[Debt]) -> list[Debt]:
        for debt in debts:
            self._due_since.setdefault(debt, self._now)
            if self._is_idle(debt, self._patience) and self._is_voted_against(debt.peer):
                self._protested.add(debt)
        return debts

    def _peers(self, debts: list[Debt], test: Callable[[Debt], bool]) -> frozenset[int]:
        return frozenset(d.peer for d in debts if d.peer != self._replica.me and test(d))

    def _is_a_choice(self, debts: list[Debt]) -> bool:
        """Whether others may fairly think that the one who owes a decision deserves more time."""
        return any(debt.what == "ready" and self._has_given_up(debt) for debt in debts) and not any(
            self._is_lost(debt.peer, LOST_AFTER) for debt in debts
        )

    def _is_lost(self, peer: int, seconds: float) -> bool:
        return peer in self._lost_since and self._now - self._lost_since[peer] >= seconds

    def _is_idle(self, debt: Debt, seconds: float) -> bool:
        waited = self._now - self._due_since[debt]
        if debt.kind is Owes.A_DECISION:
            seconds = max(seconds, self._replica.opening.terms.clock + BEYOND_THE_CLOCK)
        return debt.kind is not Owes.A_LATER_SLOT and waited >= max(seconds, IDLE_AFTER)

    def _may_be_voted_on(self, debt: Debt) -> bool:
        return self._is_lost(debt.peer, LOST_AFTER) or self._is_idle(debt, IDLE_AFTER)

    def _has_given_up(self, debt: Debt) -> bool:
        if self.ruled_out is not None:
            return False
        if debt.peer in self.wish:
            return self._may_be_voted_on(debt)
        return self.is_automatic and self._has_waited(debt, self._patience)

    def _has_despaired(self, debt: Debt) -> bool:
        is_crowd = len(self._replica.best.members) > 2
        return self._has_waited(debt, self._patience * (MINORITY_PATIENCES if is_crowd else 1))

    def _has_waited(self, debt: Debt, seconds: float) -> bool:
        """One who is there but slow to decide is given much longer, unless another has voted."""
        if self._is_lost(debt.peer, max(seconds, LOST_AFTER)):
            return True
        if debt.kind is Owes.A_DECISION and debt not in self._protested:
            seconds = max(seconds, IDLE_FOR_GOOD)
        return self._is_idle(debt, seconds)

    def _is_voted_against(self, peer: int) -> bool:
        replica = self._replica
        return any(
            voter != replica.me
            and voter in replica.best.members
            and peer in vote.says.most
            and vote.is_open(replica.best.position, replica.outlook.round)
            for voter, vote in replica.dropouts.votes.items()
        )
