"""Whether a LAN game has ended for this peer, and how."""

from collections.abc import Set

from p2pspite.common import clock
from p2pspite.common.text import listed
from p2pspite.protocol.replica.waiting import MINORITY_PATIENCES
from p2pspite.protocol.snapshot import Snapshot, Status
from p2pspite.protocol.wire.opening import Opening
from p2pspite.rules import Reason
from p2pspite.session.table import Ending

# How long a result may wait for its countersignatures before it is shown without them.
WAIT_TO_CONFIRM = 5.0
# Time to hear of an epoch that has kept this player, and outranks the one that has not.
WAIT_WHEN_REMOVED = 1.5
# Time to hear of the leave or the proof that pays for a new deal.
WAIT_FOR_A_CAUSE = 10.0
# However short the patience: time to find the others on the network, or their record.
WAIT_TO_REJOIN = 12.0
# How long to stay after the end, for others to hear of it and to hand over their keys.
LINGER = 20.0
LINGER_FOR_LOST = 8.0
LINGER_WITH_PROOF = 1.5


class EndingWatch:
    """Watches for the game's end. It decides once, when it has waited long enough to be sure."""

    def __init__(self, opening: Opening, *, is_unattended: bool) -> None:
        self.ending: Ending | None = None
        self._opening = opening
        self._is_unattended = is_unattended
        self._status: Status | None = None
        self._since = 0.0

    def give_up(self, now: Snapshot) -> None:
        """With nothing signed: a leave would hand the game to whoever is keeping it waiting."""
        words = "You left the game, as all the others had."
        if names := [self._opening.name_of(peer) for peer in sorted(holding_up(now))]:
            words = f"You gave up on {listed(names)}. The game counts for nobody."
        self.ending = Ending(None, Reason.LEFT, words, now.position.parent.hex())

    def see(self, now: Snapshot) -> None:
        opening, is_unattended = self._opening, self._is_unattended
        if now.status is not self._status:
            self._status, self._since = now.status, clock.now()
        waited = clock.now() - self._since
        if not self.ending and waited >= _time_to_be_sure(opening, now, is_unattended):
            self.ending = _ending_of(opening, now, is_unattended, waited)


def _ending_of(
    opening: Opening, now: Snapshot, is_unattended: bool, waited: float
) -> Ending | None:
    digest = now.position.parent.hex()
    if now.status is Status.LEFT:
        return Ending(None, Reason.LEFT, "You left the game.", digest)
    if now.status is Status.REMOVED:
        return Ending(None, Reason.REMOVED, "The others voted to go on without you.", digest)
    if now.result:
        return Ending.signed(now.result, digest, now.is_confirmed)
    suspects = [peer for peer in now.cheats if peer in now.members] or list(now.cheats)
    if now.status is Status.DEADLOCKED and not set(suspects) & set(now.members):
        words = "Some players have forced a new deal with no cause, so the game cannot go on."
        return Ending(None, Reason.ABANDONED, words, digest)
    stuck = is_unattended and now.despaired_of and not now.can_go_on_without(now.despaired_of)
    if now.status is Status.DEADLOCKED or (stuck and now.cheats.keys() & set(now.members)):
        words = f"{now.cheats[suspects[0]]} The game cannot go on."
        return Ending(None, Reason.CHEAT, words, digest, culprit=now.own_seat(suspects[0]))
    missing = now.despaired_of
    if is_unattended and now.status is Status.CATCHING_UP:
        # It signs nothing until it has heard from somebody, even if the table owes it nothing.
        patience = opening.terms.patience * (1 if stuck else MINORITY_PATIENCES)
        stuck, missing = now.lost and waited > max(patience, WAIT_TO_REJOIN), now.lost
    if stuck:
        names = listed([opening.name_of(peer) for peer in sorted(missing)])
        words = f"Gave up waiting for {names}. If they come back, run `p2pspite resume`."
        return Ending(None, Reason.ABANDONED, words, digest)
    return None


def _time_to_be_sure(opening: Opening, now: Snapshot, is_unattended: bool) -> float:
    """How long to wait before showing the end.

    A screen can add a confirmation later. A `result` event cannot, so it waits longer.
    """
    if now.status is Status.REMOVED:
        return WAIT_WHEN_REMOVED
    if now.status is Status.DEADLOCKED and not now.cheats.keys() & set(now.members):
        return WAIT_FOR_A_CAUSE
    if not now.result or now.is_settled:
        return 0.0
    return max(WAIT_TO_CONFIRM, opening.terms.patience if is_unattended else 0.0)


def is_alone(now: Snapshot, me: int) -> bool:
    """Whether every other player is missing, keeping the table waiting, or on the way out."""
    others = set(now.members) - {me}
    return bool(others) and me in now.members and others <= holding_up(now) | now.leaving


def holding_up(now: Snapshot) -> frozenset[int]:
    return (now.awaited | now.lost | now.slow_to_vote) - now.leaving


def time_to_linger(now: Snapshot, gone_home: Set[int]) -> float:
    if now.status is not Status.OVER:
        return LINGER_WITH_PROOF if now.status is Status.DEADLOCKED else 0.0
    owing = set(now.members) - now.keys_from - now.leaving - now.cheats.keys() - gone_home
    return LINGER if owing - now.lost else LINGER_FOR_LOST if owing else 0.0
