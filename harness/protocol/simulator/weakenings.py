"""Ways to take a safeguard out of the product, to show that the schedules notice.

Each is a list of edits to source: (what holds the function, its name, old text, new text).
"""

import inspect
import sys
import textwrap
from contextlib import ExitStack, contextmanager

from p2pspite.protocol.log import evidence, restarts
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.node import Node
from p2pspite.protocol.player.signer import Signer
from p2pspite.protocol.replica.best import Best
from p2pspite.protocol.replica.replica import Replica

_ANY_BRANCH = [
    (Signer, "_continues_chain", "if last is None or", "if True or"),
    (Replica, "_take_best", "is_way_on := best.round != own.round", "is_way_on := True"),
    (Best, "has_a_member_elsewhere", "claim.head.round == self.head.round", "False"),
]
_WHEN_OVER = "return seat.closer.give_key()"
_COUNTERSIGNS_AGAIN = """best = self._replica.best
        if best.is_over and best.position != seat.signer.closing.position:
            seat.signer.closing = None
            seat.closer.countersign(result_to_accept(self._replica)._replace(head=best))
        return seat.closer.give_key()"""
_LEAVES_AFTER_ALL = """if self._leave_by:
            seat.signer.closing = self._leave_by = None
            seat.closer.leave(None)
        return seat.closer.give_key()"""

WEAKENINGS = {
    "one-chain": _ANY_BRANCH,
    # Then nothing but a card that leaks can show it.
    "one-chain-unblamed": [
        *_ANY_BRANCH,
        (evidence, "check_one_branch", "opening.version > 1", "False"),
        (
            evidence,
            "_contradiction",
            "one.place == other.place",
            "(one.position, one.rank) == (other.position, other.rank)",
        ),
    ],
    "one-result": [(Node, "_work", _WHEN_OVER, _COUNTERSIGNS_AGAIN)],
    "no-leave-after-a-result": [(Node, "_work", _WHEN_OVER, _LEAVES_AFTER_ALL)],
    "a-majority-stays": [(restarts, "stayers", "2 * len(staying) > len(counted)", "True")],
    "the-signer-stays": [
        (restarts, "_check_signer", "restart.author not in restart.plan.stayers(head)", "False")
    ],
    "every-vote-is-quoted": [(restarts, "_check_carried", "!= plan.stayers(head)", "is None")],
    "the-votes-fit": [(restarts, "_check_carried", "if not all(", "if False and all(")],
    "it-follows-its-own-round": [
        (restarts, "_check_follows", "first.plan.round != restart.plan.round", "False")
    ],
    "it-follows-a-member": [
        (restarts, "_check_follows", "first.author not in head.members", "False")
    ],
    "its-leaves-are-not-later": [(restarts, "counts_at", "return leave", "return True or leave")],
    "its-epoch-takes-a-member": [(Best, "_may_lead", "fork.round == end.round", "True")],
    "its-signer-has-stopped": [
        (evidence, "_contradiction", "other.reach > plan.position[:2]", "False")
    ],
    # The cap on deals stands behind a proof, and is needed only where that proof is not held.
    "a-deal-costs-a-seat": [
        (Signer, "may_deal_among", "return len", "return True or len"),
        (evidence, "_contradiction", "other.position.epoch == plan.round", "False"),
    ],
    "all-who-stay-sign": [(Ledger, "_restart", "!= plan.stayers(self.head)", "is None")],
    "all-sign-the-same": [(Ledger, "_restart", "restart.plan != plan", "False")],
}


def weakened(name):
    return edited(WEAKENINGS[name])


@contextmanager
def edited(edits):
    """Each function can be edited once."""
    with ExitStack() as stack:
        for owner, function, old, new in edits:
            original = getattr(owner, function)
            source = textwrap.dedent(inspect.getsource(original))
            assert source.count(old) == 1, f"{function} no longer has `{old}`"
            made = {}
            exec(source.replace(old, new), vars(sys.modules[original.__module__]), made)
            # Swapping the code reaches those who have imported the function by name.
            stack.callback(setattr, original, "__code__", original.__code__)
            original.__code__ = made[function].__code__
        yield
