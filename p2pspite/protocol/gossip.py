"""The messages between peers: passing statements on, comparing heads, and catching up.

A new statement goes straight to each linked peer. Whatever is lost, to a cut link or to a peer
that tells only some, is made good when statuses are exchanged.
"""

from typing import Any, NamedTuple

from p2pspite.packing import Malformed, blob, fields, number, several, typed
from p2pspite.protocol.ballots import voters_without
from p2pspite.protocol.evidence import MAX_PARTS
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.statements import HASH_SIZE, MAX_HEIGHT, Cheat, Say, Statement, id_of, read
from p2pspite.protocol.step import Slot
from p2pspite.rules.ruleset import MAX_SEATS

Message = list[Any]

MAX_CHUNK_BYTES = 256 * 1024
MAX_CHUNK_ENTRIES = 200
_SHORT_ID = 8


class Report(NamedTuple):
    """A linked peer's last status. Unsigned, so it steers traffic and never the game."""

    head: bytes
    links: tuple[int, ...]
    wishes: dict[int, tuple[int, ...]]  # its own, and those of the peers it is linked to


class Gossip:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.links: set[int] = set()
        self.reports: dict[int, Report] = {}
        self.heard: list[Statement] = []  # chat and holds, for whoever shows them
        self._outbox: list[tuple[int, Message]] = []
        self._distrusted: set[int] = set()  # those whose costly claims have proved false
        self._announced: tuple[object, ...] = ()

    def link_up(self, other: int) -> None:
        self.links.add(other)
        self.beat()

    def link_down(self, other: int) -> None:
        self.links.discard(other)
        self.reports.pop(other, None)
        self.beat()

    def reachable(self) -> set[int]:
        """The peers that this one is linked to, directly or through another."""
        return {self.peer.me}.union(self.links, *(r.links for r in self.reports.values()))

    def wishes(self) -> dict[int, tuple[int, ...]]:
        second_hand = {p: wish for r in self.reports.values() for p, wish in r.wishes.items()}
        return second_hand | self._first_hand_wishes()

    def beat(self) -> None:
        """Tell every linked peer where this one stands."""
        self._announced = self._standing()
        status = self._status()
        self._outbox += [(other, status) for other in sorted(self.links)]

    def receive(self, sender: int, message: Message) -> None:
        """Raises Malformed for what no honest peer sends. Being unsigned, that proves nothing."""
        try:
            match message:
                case ["say", bytes(data)]:
                    self._receive_statement(data)
                case ["status", locator, have, links, wishes, cheats]:
                    self._receive_status(sender, locator, have, links, wishes, cheats)
                case ["log", start, entries]:
                    self._receive_log(sender, number(start, 0, MAX_HEIGHT), entries)
                case ["proof", proof]:
                    self._receive_proof(sender, _blobs(proof, MAX_PARTS))
                case ["rival", bytes(opening), agreements]:
                    self._receive_rival(opening, _blobs(agreements, MAX_SEATS))
                case _:
                    raise Malformed("an unknown message")
        except Cheat as cheat:
            self.peer.convict(cheat)

    def outgoing(self) -> list[tuple[int, Message]]:
        """The messages to send, once `peer.journal` is on disk."""
        peer = self.peer
        next_up = self._next_up() if peer.fresh else None
        for statement in peer.fresh:
            if statement.kind in (Say.CHAT, Say.HOLD):
                self.heard.append(statement)
            self._outbox += [
                (other, ["say", statement.data])
                for other in sorted(self.links, key=lambda link: (link != next_up, link))
                if self._depends_on_me(other, statement.author)
            ]
        peer.fresh.clear()
        if self._announced != self._standing():
            for other in sorted(self.links):
                self._send_proofs(other, ())
            self.beat()
        outbox, self._outbox = self._outbox, []
        return outbox

    def _next_up(self) -> int | None:
        """The peer whose slot is next. The table waits for it, so it is told first."""
        step, filled = self.peer.ledger.step, self.peer.pool.filled(self.peer.ledger)
        return None if step is None or step.is_whole(filled) else step.slots[len(filled)].peer

    def _standing(self) -> tuple[object, ...]:
        """What is worth telling at once when it changes."""
        return self.peer.wish, tuple(self.peer.cheats)

    def _depends_on_me(self, other: int, author: int) -> bool:
        report = self.reports.get(other)
        cut_off = report is not None and author != other and author not in report.links
        return author == self.peer.me or cut_off

    def _first_hand_wishes(self) -> dict[int, tuple[int, ...]]:
        linked = {other: report.wishes.get(other, ()) for other, report in self.reports.items()}
        return linked | {self.peer.me: self.peer.wish}

    def _status(self) -> Message:
        """The locator names ever sparser points of the log, to find where two logs part."""
        marks = self.peer.ledger.marks
        top = len(marks) - 1
        heights = [top - (1 << n) + 1 for n in range(top.bit_length())] + [0]
        return [
            "status",
            [[height, marks[height].position.parent] for height in heights],
            b"".join(statement.id[:_SHORT_ID] for statement in self.peer.loose()),
            sorted(self.links),
            [[peer, list(wish)] for peer, wish in self._first_hand_wishes().items()],
            sorted(self.peer.cheats),
        ]

    def _receive_statement(self, data: bytes) -> None:
        self.peer.hear(self._read(data))

    def _read(self, data: bytes) -> Statement:
        return self.peer.pool.knows(id_of(data)) or read(self.peer.opening, data)

    def _receive_status(
        self, sender: int, locator: Any, have: Any, links: Any, wishes: Any, cheats: Any
    ) -> None:
        points = [fields(point, 2) for point in several(locator, 34)]
        points = [[number(height, 0, MAX_HEIGHT), blob(head, HASH_SIZE)] for height, head in points]
        pairs = [fields(pair, 2) for pair in several(wishes, MAX_SEATS)]
        wished = {self._peers([peer])[0]: self._peers(wish) for peer, wish in pairs}
        marks = self.peer.ledger.marks
        shared = [h for h, head in points if h < len(marks) and marks[h].position.parent == head]
        if not shared:
            self._send_rival(sender)
            return
        self.reports[sender] = Report(points[0][1], self._peers(links), wished)
        if shared[0] < len(marks) - 1 and not self._is_just_ahead(points, shared[0]):
            self._send_log(sender, shared[0])
        have = typed(have, bytes)
        known = {have[start : start + _SHORT_ID] for start in range(0, len(have), _SHORT_ID)}
        for statement in self.peer.loose():
            if statement.id[:_SHORT_ID] not in known:
                self._outbox.append((sender, ["say", statement.data]))
        self._send_proofs(sender, self._peers(cheats))
        self._propose_if_all_agree()

    def _is_just_ahead(self, points: list[list[Any]], shared: int) -> bool:
        """Whether all that is known is that the other log is longer: then it does the sending."""
        ledger = self.peer.ledger
        beyond = all(height > ledger.position.height for height, _ in points if height > shared)
        unsettled = self.peer.cheats or ledger.marks[shared].position.epoch < ledger.position.epoch
        return beyond and points[0][0] > shared and not unsettled

    def _send_log(self, other: int, start: int) -> None:
        chunk, size = [], 0
        for entry in self.peer.ledger.entries[start : start + MAX_CHUNK_ENTRIES]:
            chunk.append([statement.data for statement in entry])
            if (size := size + sum(map(len, chunk[-1]))) > MAX_CHUNK_BYTES:
                break
        self._outbox.append((other, ["log", start, chunk]))

    def _receive_log(self, sender: int, start: int, chunk: Any) -> None:
        peer = self.peer
        entries = [
            tuple(map(self._read, _blobs(entry, MAX_SEATS)))
            for entry in several(chunk, MAX_CHUNK_ENTRIES)
        ]
        before = peer.ledger.position
        trusted = sender not in self._distrusted and sender not in peer.cheats
        try:
            peer.follow(start, entries, may_switch=trusted)
        except Malformed:
            self._distrusted.add(sender)
            raise
        if peer.ledger.position != before:
            self._outbox.append((sender, self._status()))

    def _send_proofs(self, other: int, known: tuple[int, ...]) -> None:
        for culprit, cheat in self.peer.cheats.items():
            if culprit not in known:
                self._outbox.append((other, ["proof", list(cheat.proof)]))

    def _receive_proof(self, sender: int, proof: list[bytes]) -> None:
        peer = self.peer
        if not proof or not proof[0] or proof[0][0] in peer.cheats or sender in self._distrusted:
            return
        # A lone statement can be judged only once its parent is reached; it will be sent again.
        can_judge = len(proof) > 1 or peer.ledger.find(read(peer.opening, proof[0]).position.parent)
        if can_judge and not peer.hear_proof(proof):
            self._distrusted.add(sender)

    def _send_rival(self, other: int) -> None:
        """The other peer is in another game. If this one has not begun, someone may be to blame."""
        if not self.peer.ledger.entries:
            agreements = [statement.data for statement in self.peer.pool.current.values()]
            self._outbox.append((other, ["rival", self.peer.opening.data, agreements]))

    def _receive_rival(self, opening: bytes, agreements: list[bytes]) -> None:
        if not self.peer.ledger.entries:
            for theirs in filter(None, agreements):
                if ours := self.peer.pool.current.get(Slot(theirs[0])):
                    self.peer.hear_proof([ours.data, theirs, opening])

    def _propose_if_all_agree(self) -> None:
        peer, wishes = self.peer, self.wishes()
        voters = voters_without(peer.ledger.table.members, peer.wish)
        heads = {self.reports[voter].head for voter in voters if voter in self.reports}
        same_wish = all(wishes.get(voter) == peer.wish for voter in voters)
        if voters and same_wish and heads <= {peer.ledger.position.parent}:
            peer.propose()

    def _peers(self, value: object) -> tuple[int, ...]:
        last = len(self.peer.opening.members) - 1
        return tuple(number(peer, 0, last) for peer in several(value, MAX_SEATS))


def _blobs(value: object, most: int) -> list[bytes]:
    return [typed(data, bytes) for data in several(value, most)]
