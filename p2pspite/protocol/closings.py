"""The closings that have been heard, and whether they confirm a result."""

from collections.abc import Collection, Iterator

from p2pspite.protocol.heads import Head
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.statements import Statement


def is_confirmed(opening: Opening, countersigners: Collection[int], left: Collection[int]) -> bool:
    """Two sets that both pass this share a peer, or one has a peer who also signed a leave."""
    peers = len(opening.members)
    return peers <= 2 or 2 * len(set(countersigners) - set(left)) > peers - len(left)


class Closings:
    def __init__(self, opening: Opening) -> None:
        self.leaves: dict[int, Statement] = {}
        self.results: dict[int, tuple[Statement, Head]] = {}
        self.keys: dict[int, Statement] = {}  # for the result on this peer's own log
        self._opening = opening

    def by(self, author: int) -> Iterator[Statement]:
        if author in self.leaves:
            yield self.leaves[author]
        if author in self.results:
            yield self.results[author][0]

    def countersigners(self, head: Head) -> set[int]:
        return {peer for peer, (_, at) in self.results.items() if at.hash == head.hash}

    def confirm(self, head: Head) -> bool:
        return head.is_over and is_confirmed(self._opening, self.countersigners(head), self.leaves)

    def statements(self) -> list[Statement]:
        results = (statement for statement, _ in self.results.values())
        return [*self.leaves.values(), *results, *self.keys.values()]
