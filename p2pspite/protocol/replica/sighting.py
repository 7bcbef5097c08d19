"""What a third party can tell of a game from the signed statements alone."""

from collections.abc import Hashable
from typing import NamedTuple

from p2pspite.protocol.replica.replica import Replica
from p2pspite.protocol.replica.waiting import Owes, debts_at


class Sighting(NamedTuple):
    """How a game stands, for a third party who has only its signed statements."""

    stamp: Hashable  # it changes whenever those who owe are due their time afresh
    members: tuple[int, ...]
    owing: frozenset[int]  # the next statement
    leavers: frozenset[int]  # members who have signed a leave
    cheats: frozenset[int]
    calls: frozenset[tuple[int, int]]  # who has signed for a new deal, and whom it would leave out
    has_begun: bool
    is_halted: bool
    is_over: bool


def sighting_of(replica: Replica) -> Sighting:
    now, head = replica.outlook, replica.best
    debts = frozenset(debt for debt in debts_at(replica) if debt.kind is not Owes.A_LATER_SLOT)
    owing = frozenset(debt.peer for debt in debts)
    # Another's hold keeps the window open, and so an honest move back.
    holds = sum(count for (peer, _), count in replica.holds.items() if peer not in owing)
    restarts = (
        r.restart for p in head.members for r in replica.dropouts.restarts_by(p, head.round)
    )
    return Sighting(
        (head.position, debts, holds),
        head.members,
        owing,
        frozenset(now.left),
        frozenset(replica.cheats),
        frozenset((restart.author, peer) for restart in restarts for peer in restart.plan.out),
        has_begun=head.height > 0,
        is_halted=now.is_halted,
        is_over=head.is_over,
    )
