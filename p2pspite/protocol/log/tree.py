"""Every head that a peer still has a use for, on any branch."""

from weakref import WeakValueDictionary

from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.wire.opening import Opening


class NotYet(Exception):
    """Something cannot be judged yet: for want of the head with this hash, or with None a proof."""

    def __init__(self, head: bytes | None) -> None:
        super().__init__()
        self.head = head


class Tree:
    """Finds a head by its hash. One stays only while referred to, so dead branches are freed."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self._heads: WeakValueDictionary[bytes, Head] = WeakValueDictionary()

    def add(self, ledger: Ledger) -> Head:
        """Take in the head that a ledger has reached. One object stands for each head."""
        ledger.head = self._heads.setdefault(ledger.head.hash, ledger.head)
        return ledger.head

    def find(self, head: bytes) -> Head | None:
        return self._heads.get(head)

    def get(self, head: bytes) -> Head:
        if (found := self._heads.get(head)) is None:
            raise NotYet(head)
        return found
