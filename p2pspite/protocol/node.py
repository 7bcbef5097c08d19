"""The only way into the protocol: commands, bytes and the time go in, and events come out."""

from collections.abc import Sequence
from typing import NamedTuple

from p2pspite.common.packing import Malformed, kind_of
from p2pspite.common.shapes import encode
from p2pspite.crypto.group import BadProof
from p2pspite.crypto.identity import Identity
from p2pspite.protocol import commands as do
from p2pspite.protocol.events import (
    Changed,
    Fed,
    NodeEvent,
    Recorded,
    Refuse,
    Send,
    Sighted,
    Store,
    Worked,
)
from p2pspite.protocol.log.stand_ins import MoveTally
from p2pspite.protocol.log.tree import NotYet
from p2pspite.protocol.player.closer import Closer, result_to_accept
from p2pspite.protocol.player.mover import Mover
from p2pspite.protocol.player.signer import Signer, new_secret
from p2pspite.protocol.player.voter import Voter
from p2pspite.protocol.records.summary import record_of
from p2pspite.protocol.replica.feed import Feed
from p2pspite.protocol.replica.gossip import Gossip
from p2pspite.protocol.replica.replica import Replica
from p2pspite.protocol.replica.sighting import sighting_of
from p2pspite.protocol.replica.waiting import Review, Waiting
from p2pspite.protocol.reporter import Reporter
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.journalled import MUST_SURVIVE, Journalled, Left, MadeMove, NewSecret
from p2pspite.protocol.wire.messages import MAX_PARTS, read_message
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.payloads import ChatPayload
from p2pspite.protocol.wire.statements import MAX_ROUND, Cheat, Say

WAIT_TO_LEAVE = 10.0

_IN_THE_GAME = (Status.PLAYING, Status.HALTED, Status.STOPPED)


class _Roles(NamedTuple):
    signer: Signer
    mover: Mover
    voter: Voter
    closer: Closer


def first_records(seed: bytes) -> list[Journalled]:
    """What a player's journal starts with. So one that lacks a key has surely lost it."""
    return [new_secret(0, seed)]


class Node:
    """One peer's part in one game, with no I/O and no clock. Its status says what it may sign."""

    status: Status

    def __init__(
        self,
        opening: Opening,
        identity: Identity | None = None,
        records: Sequence[Journalled] = (),
        *,
        is_resumed: bool = False,
    ) -> None:
        """With no identity it has no seat. Raises Malformed if the records cannot be a journal."""
        self._journal: list[Journalled] = []
        self._seat: _Roles | None = None
        self._tally = MoveTally()
        signer = Signer(opening, identity, self._journal) if identity else None
        own = (signer.me, signer.note) if signer else ()
        self._replica = replica = Replica(opening, self._journal, *own)
        self._waiting = Waiting(replica)
        if signer:
            mover = Mover(replica, signer, self._note_move)
            closer = Closer(replica, signer, self._tally)
            self._seat = _Roles(signer, mover, Voter(replica, signer, self._waiting), closer)
        self._gossip = Gossip(replica)
        self._feed = Feed(replica)
        self._reporter = Reporter(replica, self._seat.mover if self._seat else None)
        self._review = Review()
        self._now = 0.0
        self._last_tick_at = replica.ledger.position
        self._leave_by: float | None = None
        self._must_catch_up = is_resumed
        self.status = Status.PLAYING
        self._restore(records)
        self._update_status()

    def command(self, command: do.Command, now: float) -> list[NodeEvent]:
        """Raises IllegalMove, and changes nothing, for a `Decide` that the rules refuse."""
        self._now = now
        match command:
            case do.Work():
                return [*self._events(), Worked()] if self._work() else self._first_events()
            case do.MakeRecord():
                seat = None if self.status is Status.KEY_LOST else self._seat
                is_sealed = seat and self._replica.opening.version > 1
                seal = seat.closer.seal() if seat and is_sealed else None
                return [*self._events(), Recorded(*record_of(self._replica, seal))]
            case do.FeedWatchers():
                return [Fed(self._feed.news())]
            case do.Sight():
                return [Sighted(sighting_of(self._replica))]
            case do.Compare(link):
                self._gossip.compare(link)
            case do.LinkUp(link):
                self._gossip.link_up(link)
            case do.LinkDown(link):
                self._gossip.link_down(link)
            case do.Tick():
                # While the log grows nothing is missing, so there is no need to compare logs.
                if self._last_tick_at == self._replica.ledger.position:
                    self._gossip.beat()
                self._last_tick_at = self._replica.ledger.position
            case _ if self._seat:
                self._obey(self._seat, command)
        is_routine = isinstance(command, do.Ready | do.Decide | do.Compare)
        return self._events(always_report=not is_routine)

    def receive(self, link: int, data: bytes, now: float) -> list[NodeEvent]:
        self._now = now
        try:
            self._gossip.receive(link, read_message(data), now)
        except Malformed as fault:
            return [*self._events(), Refuse(link, str(fault))]
        return self._events()

    def is_quick(self, data: bytes | None = None) -> bool:
        """Whether those bytes, or else any command but `MakeRecord`, will take only a moment."""
        step = self._replica.ledger.step
        in_play = step is not None and step.kind in (Say.ACT, Say.SHARES)
        is_calm = self.status is Status.PLAYING and not self._review.choices
        return in_play and is_calm and (data is None or kind_of(data) in ("say", "status"))

    def _restore(self, records: Sequence[Journalled]) -> None:
        secrets = [record for record in records if isinstance(record, NewSecret)]
        try:
            if self._seat:
                for secret in secrets:
                    self._seat.signer.keep(secret)
                # Version 1 made its first key only when it was needed.
                self._seat.signer.has_lost_key = self._replica.opening.version > 1 and not any(
                    secret.round == 0 for secret in secrets
                )
            self._replica.restore(records)
        except (BadProof, Cheat, NotYet) as fault:
            raise Malformed("records that no node wrote") from fault
        for record in records:
            if isinstance(record, MadeMove):
                self._tally.add(record)
        if Left() in records:
            self.status = Status.LEFT

    def _note_move(self, move: MadeMove) -> None:
        self._journal.append(move)
        self._tally.add(move)

    def _update_status(self) -> None:
        replica, seat = self._replica, self._seat
        if seat is None:
            # It signs no closing, so it stays with a result only once that is confirmed.
            if result := replica.closings.confirmed():
                replica.end_at(result)
            self.status = Status.OVER if replica.ledger.head.is_over else Status.WATCHING
        elif seat.signer.has_lost_key:
            self.status = Status.KEY_LOST
        elif closing := seat.signer.closing:
            self.status = Status.OVER if closing.kind is Say.RESULT else Status.LEFT
        elif self.status is Status.LEFT:
            pass
        elif seat.signer.me not in replica.best.members:
            self.status = Status.REMOVED
        elif self._is_catching_up():
            self.status = Status.CATCHING_UP
        elif self._is_deadlocked() or self._has_no_deal_left(seat.signer):
            self.status = Status.DEADLOCKED
        elif seat.signer.has_stopped(replica.best):
            self.status = Status.STOPPED
        elif replica.outlook.is_halted or not seat.signer.may_sign_at(replica.ledger.head):
            self.status = Status.HALTED
        else:
            self.status = Status.PLAYING

    def _is_catching_up(self) -> bool:
        """A disk that lies about syncing can lose a statement that the others have."""
        if self._must_catch_up:
            replica = self._replica
            others = set(replica.best.members).difference(replica.outlook.left, replica.cheats)
            is_moot = replica.ledger.head.is_over or others <= {replica.me}
            self._must_catch_up = not (is_moot or self._gossip.has_caught_up())
        return self._must_catch_up

    def _is_deadlocked(self) -> bool:
        replica, outlook = self._replica, self._replica.outlook
        if not outlook.cheats:
            return False
        # After a host has handed out two openings, its guests are not even in one game.
        host = replica.cheats.get(0)
        is_split = host is not None and len(host.proof) == MAX_PARTS and outlook.head.height == 0
        can_vote = replica.opening.allows_restarts and outlook.stayers(outlook.cheats)
        return is_split or not can_vote or replica.me in outlook.cheats

    def _has_no_deal_left(self, signer: Signer) -> bool:
        now = self._replica.outlook
        if not now.is_halted or now.head.is_over or not self._replica.opening.allows_restarts:
            return False
        stayers = now.stayers({*now.cheats, *now.called_out})
        return (now.round == MAX_ROUND and now.plan is None) or not signer.may_deal_among(stayers)

    def _obey(self, seat: _Roles, command: do.Command) -> None:
        is_playing, position = self.status is Status.PLAYING, self._replica.ledger.position
        match command:
            case do.Ready(at) if is_playing and at == position:
                seat.mover.ready()
            case do.Decide(at, number, move, bot) if is_playing and at == position:
                seat.mover.decide(number, move, bot)
            case do.Hold() if is_playing:
                seat.mover.hold()
            case do.SendChat(count, text) if self.status is not Status.KEY_LOST:
                chat = seat.signer.remark(Say.CHAT, position, ChatPayload(count, text))
                self._replica.hear(chat, trusted=True)
            case do.VoteAgainst(peers):
                self._waiting.wish = peers & self._look_around().awaited
            case do.VoteByItself(is_on):
                self._waiting.is_automatic = is_on
            case do.RuleOut(peers) if self._waiting.ruled_out is not None:
                self._waiting.ruled_out = peers
            case do.Leave() if self._leave_by is None:
                self._leave_by = self._now + WAIT_TO_LEAVE

    def _work(self) -> bool:
        seat, status = self._seat, self.status
        if seat is None or status in (Status.KEY_LOST, Status.LEFT, Status.REMOVED):
            return False
        if status is Status.OVER:
            return seat.closer.give_key()
        if status is not Status.CATCHING_UP and (result := result_to_accept(self._replica)):
            seat.closer.countersign(result)
            return True
        if self._leave_by is not None and self._try_to_leave(seat, self._leave_by):
            return True
        if status not in _IN_THE_GAME:
            return False
        if status is Status.PLAYING and seat.mover.work():
            return True
        is_stalled = status is not Status.PLAYING or self._review.choices
        if self._replica.opening.allows_restarts and (is_stalled or seat.voter.has_open_vote()):
            if status is not Status.PLAYING and seat.mover.release_passes():
                return True
            return seat.voter.work(self._look_around())
        return False

    def _try_to_leave(self, seat: _Roles, deadline: float) -> bool:
        """Where nobody can be voted off, a leave is no use without a key, so it waits for one."""
        if self.status is not Status.CATCHING_UP and seat.mover.release_passes():
            return True
        key = seat.closer.key_to_hand_over() if self.status is Status.PLAYING else None
        is_in_game = self.status in _IN_THE_GAME
        can_sign = key or (is_in_game and self._replica.opening.allows_restarts)
        is_linked = self.status is Status.PLAYING and not self._gossip.is_alone
        may_yet = is_linked or self.status is Status.CATCHING_UP
        if not can_sign and may_yet and self._now < deadline:
            return False
        self._journal.append(Left())  # first, so that no torn journal plays on after it
        self.status = Status.LEFT
        if can_sign:
            seat.closer.leave(key)
        return True

    def _look_around(self) -> Review:
        self._review = self._waiting.review(self._gossip.reachable(), self._now)
        return self._review

    def _first_events(self) -> list[NodeEvent]:
        """With no work to do, only a node that has just been made has anything to tell."""
        return [] if self._reporter.has_reported else self._events()

    def _events(self, *, always_report: bool = False) -> list[NodeEvent]:
        self._update_status()
        fresh, self._replica.fresh = self._replica.fresh, []
        self._reporter.overhear(fresh)
        events: list[NodeEvent] = []
        if records := tuple(self._journal):
            self._journal.clear()
            events.append(Store(records, any(isinstance(r, MUST_SURVIVE) for r in records)))
        events += [Send(link, encode(message)) for link, message in self._gossip.outgoing(fresh)]
        if always_report or self._reporter.has_news(self.status):
            review = self._look_around()
            events.append(
                Changed(self._reporter.snapshot(self.status, review, self._waiting.lost()))
            )
        return events
