"""Who the table is waiting for, and for how long."""

from p2pspite.lan.snapshot import Snapshot

NOTICE_AFTER = 1.0
IDLE_AFTER = 60.0
IDLE_FOR_GOOD = 600.0


class Absences:
    def __init__(self, me: int, patience: float) -> None:
        self._me = me
        self._patience = patience
        self._lost_since: dict[int, float] = {}
        self._idle_since: dict[int, float] = {}
        self._waiting_for: object = None

    def update(self, now: Snapshot, clock: float) -> None:
        lost = set(now.members) - now.reachable - now.leaving
        self._lost_since = {peer: self._lost_since.get(peer, clock) for peer in lost}
        if self._waiting_for != (now.position, now.waiting_on, lost):
            self._waiting_for = (now.position, now.waiting_on, lost)
            # While someone is lost, the others may be waiting for them too.
            self._idle_since = {} if lost else dict.fromkeys(now.waiting_on, clock)

    def lost(self, clock: float, seconds: float = NOTICE_AFTER) -> set[int]:
        return {peer for peer, since in self._lost_since.items() if clock - since >= seconds}

    def idle(self, clock: float, seconds: float = 0.0) -> set[int]:
        return self._slow(clock, seconds) - {self._me}

    def is_overdue(self, clock: float) -> bool:
        """Whether the others see this player as idle."""
        return self._me in self._slow(clock, 0.0)

    def _slow(self, clock: float, seconds: float) -> set[int]:
        wait = max(seconds, IDLE_AFTER)
        return {peer for peer, since in self._idle_since.items() if clock - since >= wait}

    def given_up_on(self, now: Snapshot, clock: float, patiences: int = 1) -> set[int]:
        """Whom a seat with no person at it would go on without.

        Someone who is there but slow to decide may be thinking, so a bot follows a person's vote
        on that, and otherwise waits much longer.
        """
        wait = max(self._patience * patiences, NOTICE_AFTER)
        others = {peer for who, wish in now.wishes.items() if who != self._me for peer in wish}
        slow = self.idle(clock, wait)
        if now.choosing:
            slow = (slow & others) | self.idle(clock, max(wait, IDLE_FOR_GOOD))
        return self.lost(clock, wait) | slow
