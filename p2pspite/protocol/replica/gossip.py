"""Passing statements on, comparing heads, and catching up.

A new statement goes straight to each linked peer. Whatever is lost, to a cut link or to a peer
that tells only some, is made good when statuses are exchanged.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from p2pspite.protocol.log.heads import Head, data_of
from p2pspite.protocol.log.step import Slot
from p2pspite.protocol.log.tree import NotYet
from p2pspite.protocol.replica.replica import Replica
from p2pspite.protocol.wire.messages import (
    MAX_ENTRIES,
    MAX_HELD,
    MAX_WANTED,
    Branch,
    Message,
    Proof,
    Rival,
    Standing,
    Tell,
    Want,
)
from p2pspite.protocol.wire.statements import Cheat, Statement

MAX_CHUNK_BYTES = 256 * 1024
ORGANISER = 255  # the link to a tournament's, which passes statements on as a peer does
_SHORT_ID = 8
_HEADS_PER_ANSWER = 2


@dataclass
class _Link:
    """All of it is unsigned, so it steers traffic and never the game."""

    standing: Standing | None = None
    unheard: set[bytes] = field(default_factory=set)  # what its last status held and this lacks
    unjudged: dict[int, tuple[Sequence[bytes], bytes]] = field(default_factory=dict)  # by culprit
    may_ask: bool = False  # one `want` is answered for each status
    asked: int = 0


class Gossip:
    """Decides what each link is told, and hands what it says to the replica.

    A link's number is its peer's, or any higher one for a watcher.
    """

    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._peers = range(len(replica.opening.members))
        self._links: dict[int, _Link] = {}
        self._outbox: list[tuple[int, Message]] = []
        self._announced: tuple[int, ...] = ()
        self._recent: deque[bytes] = deque(maxlen=512)

    @property
    def is_alone(self) -> bool:
        return not any(other in self._peers for other in self._links)

    def link_up(self, other: int) -> None:
        self._links[other] = _Link()
        self.beat()

    def link_down(self, other: int) -> None:
        self._links.pop(other, None)
        self.beat()

    def reachable(self) -> set[int]:
        """The peers that this one is linked to, directly or through another."""
        direct = {other: link for other, link in self._links.items() if self._relays(other)}
        me = [] if self._replica.me is None else [self._replica.me]
        return {*me, *direct}.union(*(x.standing.links for x in direct.values() if x.standing))

    def has_caught_up(self) -> bool:
        """Whether some peer has handed over all that its last status said it held."""
        replica = self._replica
        return any(
            self._relays(other)
            and other not in replica.cheats
            and link.standing is not None
            and not link.unheard
            and replica.log.tree.find(link.standing.points[0][1]) is not None
            for other, link in self._links.items()
        )

    def beat(self) -> None:
        """Tell every linked peer where this one stands."""
        self._send_status(sorted(self._links))

    def compare(self, other: int) -> None:
        self._send_status(self._links.keys() & {other})

    def receive(self, sender: int, message: Message, now: float) -> None:
        """Raises Malformed for what no honest peer sends. Being unsigned, that proves nothing."""
        replica = self._replica
        if sender not in self._links or sender in replica.cheats:
            return
        try:
            match message:
                case Tell(data):
                    self._receive_statement(replica.read(data))
                case Standing():
                    self._receive_status(sender, message)
                case Branch(parent, entries):
                    self._receive_entries(sender, replica.log.tree.find(parent), entries, now)
                case Want(heads):
                    self._receive_want(sender, heads)
                case Proof(parts):
                    self._receive_proof(sender, parts, now)
                case Rival(opening, agreements):
                    self._receive_rival(sender, opening, agreements, now)
        except Cheat as cheat:
            replica.hear_cheat(cheat)

    def outgoing(self, fresh: Sequence[Statement]) -> list[tuple[int, Message]]:
        """The messages to send, given the statements that have been accepted since last time."""
        if self._announced != (cheats := tuple(self._replica.cheats)):
            for other in sorted(self._links):
                self._send_proofs(other, self._announced)
            self._announced = cheats
            self.beat()
        for statement in fresh:
            if receivers := self._depending_on_me(statement.author):
                message, next_up = Tell(statement.data), self._next_up()
                receivers.sort(key=lambda other: (other != next_up, other))
                self._outbox += [(other, message) for other in receivers]
        outbox, self._outbox = self._outbox, []
        return outbox

    def _relays(self, other: int) -> bool:
        return other in self._peers or other == ORGANISER

    def _next_up(self) -> int | None:
        """The peer whose slot is next. The table waits for it, so it is told first."""
        step, filled = self._replica.ledger.step, self._replica.pool.filled()
        return None if step is None or step.is_whole(filled) else step.slots[len(filled)].peer

    def _depending_on_me(self, author: int) -> list[int]:
        if author == self._replica.me:
            return list(self._links)
        return [
            other
            for other, link in self._links.items()
            if link.standing and author != other and author not in link.standing.links
        ]

    def _send_status(self, receivers: Iterable[int]) -> None:
        replica = self._replica
        head, points = replica.best, []
        for step in range(head.height.bit_length() + 1):
            points.append((head.height, head.hash))
            head = head.at(max(head.height - (1 << step), 0))
        held = b"".join(statement.id[:_SHORT_ID] for statement in replica.loose())[:MAX_HELD]
        links = tuple(other for other in sorted(self._links) if other in self._peers)
        for other in receivers:
            # A long branch comes in parts, so the sender must hear how far it has got.
            tip = replica.log.branches.last_shown(other)
            shown = [(tip.height, tip.hash)] if tip else []
            cheats = tuple(sorted(replica.cheats))
            self._outbox.append((other, Standing((*points, *shown), held, links, cheats)))
            for_proofs = (head for _, head in self._links[other].unjudged.values())
            wanted = dict.fromkeys([*for_proofs, *replica.early.wanted()])
            heads = tuple(head for head in wanted if not replica.log.tree.find(head))
            if heads:
                self._outbox.append((other, Want(heads[:MAX_WANTED])))

    def _receive_statement(self, statement: Statement) -> None:
        self._recent.append(short := statement.id[:_SHORT_ID])
        for link in self._links.values():
            link.unheard.discard(short)
        self._replica.hear(statement)

    def _receive_status(self, sender: int, theirs: Standing) -> None:
        replica, link = self._replica, self._links[sender]
        if (shared := _shared(theirs, replica.best)) is None:
            self._send_rival(sender)
            return
        held = {theirs.held[at : at + _SHORT_ID] for at in range(0, len(theirs.held), _SHORT_ID)}
        loose = {statement.id[:_SHORT_ID]: statement for statement in replica.loose()}
        link.standing, link.may_ask = theirs, True
        link.unheard = held.difference(loose, self._recent)
        self._send_proofs(sender, theirs.cheats)
        if shared is not replica.best and not self._is_just_ahead(theirs, shared):
            self._send_entries(sender, shared, replica.best)
        self._outbox += [
            (sender, Tell(said.data)) for key, said in loose.items() if key not in held
        ]

    def _is_just_ahead(self, theirs: Standing, shared: Head) -> bool:
        """Whether all that is known is that the other log is longer: then it does the sending."""
        best = self._replica.best
        beyond = all(height > best.height for height, _ in theirs.points if height > shared.height)
        unsettled = self._replica.cheats or shared.round < best.round
        return beyond and theirs.points[0][0] > shared.height and not unsettled

    def _receive_want(self, sender: int, heads: Sequence[bytes]) -> None:
        link = self._links[sender]
        known = [head for head in map(self._replica.log.tree.find, heads) if head]
        if link.may_ask and link.standing and known:
            link.may_ask, link.asked = False, link.asked + _HEADS_PER_ANSWER
            first = link.asked % len(known)  # in turns, so that none is always left out
            for head in (known[first:] + known[:first])[:_HEADS_PER_ANSWER]:
                if shared := _shared(link.standing, head):
                    self._send_entries(sender, shared, head)

    def _send_entries(self, other: int, start: Head, end: Head) -> None:
        chunk, size = [], 0
        for head in end.at(start.height + MAX_ENTRIES).since(start.height):
            chunk.append(data_of(head.entry))
            if (size := size + sum(map(len, chunk[-1]))) > MAX_CHUNK_BYTES:
                break
        self._outbox.append((other, Branch(start.hash, tuple(chunk))))

    def _receive_entries(
        self, sender: int, parent: Head | None, entries: Sequence[Sequence[bytes]], now: float
    ) -> None:
        if parent and self._replica.follow(parent, entries, sender, now):
            for parts, _ in list(self._links[sender].unjudged.values()):
                self._receive_proof(sender, parts, now)
            self._send_status([sender])

    def _send_proofs(self, other: int, known: Sequence[int]) -> None:
        for culprit, cheat in self._replica.cheats.items():
            if culprit not in known:
                self._outbox.append((other, Proof(cheat.proof)))

    def _receive_proof(self, sender: int, parts: Sequence[bytes], now: float) -> None:
        if not parts or not parts[0] or (culprit := parts[0][0]) not in self._peers:
            return
        unjudged = self._links[sender].unjudged
        unjudged.pop(culprit, None)
        try:
            if culprit not in self._replica.cheats:
                self._replica.hear_proof(parts, sender, now)
        except NotYet as missing:  # in any case it comes again, in answer to a status
            if missing.head:
                unjudged[culprit] = parts, missing.head

    def _send_rival(self, other: int) -> None:
        """The other peer is in another game. If this one has not begun, someone may be to blame."""
        replica = self._replica
        if not replica.ledger.head.height:
            agreements = data_of(replica.pool.current.values())
            self._outbox.append((other, Rival(replica.opening.data, agreements)))

    def _receive_rival(
        self, sender: int, opening: bytes, agreements: Sequence[bytes], now: float
    ) -> None:
        replica = self._replica
        for theirs in () if replica.ledger.head.height else filter(None, agreements):
            if ours := replica.pool.current.get(Slot(theirs[0])):
                replica.hear_proof([ours.data, theirs, opening], sender, now)


def _shared(theirs: Standing, head: Head) -> Head | None:
    """The highest head on the way to this one that the other peer is known to have."""
    for height, hashed in sorted(theirs.points, reverse=True):
        if (head := head.at(height)).hash == hashed:
            return head
    return None
