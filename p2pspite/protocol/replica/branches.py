"""Checking entries that are not on a peer's own log, at a cost that others cannot drive up."""

from collections import deque

from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.log.tree import NotYet
from p2pspite.protocol.wire.opening import Opening

REPLAYS_AT_ONCE = 4
SECONDS_PER_REPLAY = 2.0
_TIPS_KEPT = 4


class Branches:
    """Keeps a spare ledger for each sender, on which to check its entries off the log.

    Moving one to another branch runs the whole log again, so that is rationed.
    """

    def __init__(self, opening: Opening) -> None:
        self._opening = opening
        self._ledgers: dict[int, Ledger] = {}
        self._tips: dict[int, deque[Head]] = {}
        self._paid_until: dict[int, float] = {}

    def ledger_at(self, head: Head, sender: int, now: float) -> Ledger:
        """Raises NotYet if the sender has asked for too many lately."""
        ledger = self._ledgers.get(sender)
        if ledger and head.holds(ledger.position):
            ledger.catch_up_to(head)
            return ledger
        owed = max(self._paid_until.get(sender, now), now) + SECONDS_PER_REPLAY
        if owed - now > REPLAYS_AT_ONCE * SECONDS_PER_REPLAY:
            raise NotYet(None)
        self._paid_until[sender] = owed
        self._ledgers[sender] = Ledger(self._opening, head)
        return self._ledgers[sender]

    def take(self, head: Head) -> Ledger:
        """A ledger at that head, for the caller to keep."""
        for sender, ledger in self._ledgers.items():
            if ledger.head.hash == head.hash:
                return self._ledgers.pop(sender)
        return Ledger(self._opening, head)

    def shown(self, sender: int, tip: Head) -> None:
        """Keep it a while: the statement or proof that stands on it may come later."""
        tips = self._tips.setdefault(sender, deque(maxlen=_TIPS_KEPT))
        if tip in tips:
            tips.remove(tip)
        tips.append(tip)

    def last_shown(self, sender: int) -> Head | None:
        return self._tips[sender][-1] if sender in self._tips else None

    def tips(self) -> list[Head]:
        return [tip for tips in self._tips.values() for tip in tips]
