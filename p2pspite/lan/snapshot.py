"""What the rest of the program may know of a game that the driver is working on."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass

from p2pspite.protocol.acting import Act
from p2pspite.protocol.ballots import voters_without
from p2pspite.protocol.gossip import Gossip
from p2pspite.protocol.opening import Sitter, own_seat
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.statements import Cheat, Position, Say, Statement
from p2pspite.rules import Event, Result, View
from p2pspite.rules.events import Note, narrate


@dataclass(frozen=True)
class Snapshot:
    position: Position
    sitters: tuple[Sitter, ...]
    members: tuple[int, ...]
    gone: dict[int, str]
    leaving: frozenset[int]  # whose leave waits for their next slot
    views: dict[int, View]  # for this peer's seats, as of the last decision
    history_from: int  # where in the game's history `events` start; lower after a rewind
    events: dict[int, list[Event]]
    window: tuple[int, ...]  # the seats with a say; empty unless a move is due
    answered: int  # how many of them have passed
    window_ready: bool
    may_play: bool
    waiting_on: frozenset[int]
    shuffles_left: int
    reachable: frozenset[int]
    in_step: frozenset[int]  # linked peers whose last status named this very head
    wishes: dict[int, tuple[int, ...]]
    cheats: dict[int, Cheat]
    deadlocked: bool
    has_left: bool
    holds_left: int
    heard: list[Statement]
    ended: bool
    result: Result | None  # set once it is final
    keys_from: frozenset[int]

    @property
    def choosing(self) -> bool:
        """Whether the table waits for the active player to make up their mind."""
        return len(self.window) == 1 or (bool(self.window) and not self.window_ready)

    def can_go_on_without(self, peers: Iterable[int]) -> bool:
        """Whether enough would be left to vote. Those who are leaving cast no vote."""
        return bool(voters_without(self.members, (*peers, *self.leaving & set(self.members))))

    def own_seat(self, peer: int) -> int:
        return own_seat(self.sitters, peer)


class Camera:
    """Takes snapshots. Each has only the events that the ones before did not."""

    def __init__(self, gossip: Gossip) -> None:
        self._gossip = gossip
        self._told: list[Note] = []
        self._views: dict[int, View] = {}
        self._viewed: Position | None = None
        self._ledger = gossip.peer.ledger

    def snapshot(self) -> Snapshot:
        gossip, peer = self._gossip, self._gossip.peer
        ledger, table, step = peer.ledger, peer.ledger.table, peer.ledger.step
        # Until the result is final, a vote could still overrule the last move.
        settled = isinstance(step, Act) or peer.final
        if settled and self._viewed != ledger.position:
            self._viewed = ledger.position
            self._views = {seat: peer.view(seat) for seat in table.seats_of(peer.me)}
        history_from, events = self._news(peer) if settled else (len(self._told), {})
        heard, gossip.heard = gossip.heard, []
        return Snapshot(
            position=ledger.position,
            sitters=table.sitters,
            members=table.members,
            gone=dict(table.gone),
            leaving=frozenset(
                who for who, leave in peer.pool.leaves.items() if ledger.surrendered_secret(leave)
            ),
            views=self._views,
            history_from=history_from,
            events=events,
            window=tuple(step.seats) if isinstance(step, Act) else (),
            answered=len(peer.pool.filled(ledger)),
            window_ready=peer.window_ready,
            may_play=peer.may_play,
            waiting_on=_waiting_on(peer),
            shuffles_left=sum(len(p.waiting) for p in table.dealer.passes) if table.dealer else 0,
            reachable=frozenset(gossip.reachable()),
            in_step=frozenset(
                who for who, said in gossip.reports.items() if said.head == ledger.position.parent
            ),
            wishes=gossip.wishes(),
            cheats=dict(peer.cheats),
            deadlocked=peer.deadlocked,
            has_left=peer.has_left,
            holds_left=peer.holds_left,
            heard=heard,
            ended=step is None,
            result=table.result if peer.final else None,
            keys_from=frozenset(statement.author for statement in peer.pool.of_kind(Say.KEY)),
        )

    def _news(self, peer: Peer) -> tuple[int, dict[int, list[Event]]]:
        table, start = peer.ledger.table, len(self._told)
        if peer.ledger is not self._ledger:
            self._ledger = peer.ledger
            pairs = enumerate(zip(self._told, table.history, strict=False))
            start = next((n for n, (a, b) in pairs if a != b), min(start, len(table.history)))
        self._told[start:] = notes = table.history[start:]
        if not notes:
            return start, {}
        faces = ChainMap(table.faces, peer.own_faces())
        return start, {seat: narrate(notes, seat, faces) for seat in table.seats_of(peer.me)}


def _waiting_on(peer: Peer) -> frozenset[int]:
    """The peers whose word is missing."""
    ledger, step = peer.ledger, peer.ledger.step
    if ballots := peer.box.binding(ledger):
        return frozenset(voter for ballot in ballots for voter in peer.box.silent(ballot, ledger))
    if step is None:
        signed = {statement.author for statement in peer.pool.of_kind(Say.RESULT)}
        return frozenset(ledger.table.members) - signed
    missing = [slot.peer for slot in step.slots if not peer.pool.filling(ledger, slot)]
    if isinstance(step, Act):
        missing = missing[:1] if peer.window_ready else missing[-1:]
    return frozenset(missing)
