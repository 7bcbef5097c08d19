"""An honest player's way out of a game: a countersignature and then its key, or a leave."""

from p2pspite.crypto.group import encode_scalar
from p2pspite.protocol.heads import Head
from p2pspite.protocol.payloads import CheatsPayload, LeavePayload
from p2pspite.protocol.replica import Replica
from p2pspite.protocol.signer import Signer
from p2pspite.protocol.statements import Say, Statement
from p2pspite.protocol.step import Secret


def result_to_accept(replica: Replica) -> Head | None:
    """A result on this log or at the best head, or one that a member has countersigned.

    Such a member will never play on, so the table can only follow it or vote it off.
    """
    own = replica.ledger.head
    if own.is_over or replica.best.is_over:
        return own if own.is_over else replica.best
    for peer, (_, head) in replica.closings.results.items():
        if peer in own.members and peer not in replica.cheats:
            return head
    return None


def is_settled(replica: Replica) -> bool:
    """Whether the result on this log is confirmed, or has all the signatures that it can get."""
    head, closings = replica.ledger.head, replica.closings
    silent = set(head.members).difference(closings.countersigners(head), closings.leaves)
    return head.is_over and (closings.confirm(head) or silent <= replica.cheats.keys())


class Closer:
    def __init__(self, replica: Replica, signer: Signer) -> None:
        self._replica = replica
        self._signer = signer
        self._has_given_key = False

    def countersign(self, head: Head) -> None:
        self._replica.go_to_result(head)
        self._say(self._signer.countersign(head, self._naming_cheats()))

    def give_key(self) -> bool:
        """It opens the hidden cards for replay, so it waits until nobody could still play on."""
        replica = self._replica
        if self._has_given_key or replica.me in replica.closings.keys or not is_settled(replica):
            return False
        self._has_given_key = True
        if secret := self.key_to_hand_over():
            self._say(self._signer.give_key(replica.ledger.head, secret))
        return True

    def key_to_hand_over(self) -> Secret | None:
        """None until the epoch's keys are agreed."""
        ledger = self._replica.ledger
        return self._signer.secret_in(ledger) if ledger.table.dealer else None

    def leave(self, secret: Secret | None) -> None:
        """With the key, the rest go on with the same hands. Without it, they deal afresh."""
        replica, key = self._replica, encode_scalar(secret.x) if secret else None
        payload = LeavePayload(key, tuple(sorted(replica.cheats)))
        self._say(
            self._signer.leave(replica.ledger.head, payload if replica.opening.version > 1 else key)
        )

    def seal(self) -> Statement:
        return self._signer.remark(Say.SEAL, self._replica.ledger.position, self._naming_cheats())

    def _naming_cheats(self) -> CheatsPayload | None:
        is_old = self._replica.opening.version == 1
        return None if is_old else CheatsPayload(tuple(sorted(self._replica.cheats)))

    def _say(self, statement: Statement) -> None:
        self._replica.hear(statement, trusted=True)
