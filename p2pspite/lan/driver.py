"""Runs the protocol. Whatever is slow goes to a thread, so that it never holds up the screen."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from functools import partial
from typing import NamedTuple, TypeVar, cast

from p2pspite.lan.journal import Journal
from p2pspite.lan.snapshot import Camera, Snapshot
from p2pspite.packing import Malformed
from p2pspite.protocol.acting import Act
from p2pspite.protocol.dealing import Shares
from p2pspite.protocol.gossip import Gossip, Message
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.record import make_record

Job = Callable[[Gossip], object]

_Outcome = TypeVar("_Outcome")


class _Weight(Enum):
    ROUTINE = auto()  # gets no snapshot of its own, unless it brings news
    USUAL = auto()
    SLOW = auto()  # always runs in the thread


_MESSAGES = {
    "say": _Weight.ROUTINE,
    "log": _Weight.SLOW,
    "proof": _Weight.SLOW,
    "rival": _Weight.SLOW,
}


class _Queued(NamedTuple):
    job: Job
    weight: _Weight
    done: asyncio.Future[bool]


class Driver:
    """Only jobs touch the peer. What they sign is in the journal before it is sent or reported."""

    def __init__(
        self,
        peer: Peer,
        journal: Journal,
        send: Callable[[int, Message], None],
        report: Callable[[Snapshot], None],
    ) -> None:
        peer.may_sign = not journal.resumed
        self.now: Snapshot | None = None
        self._peer = peer
        self._gossip = Gossip(peer)
        self._camera = Camera(self._gossip)
        self._journal = journal
        self._send = send
        self._report = report
        self._queue: list[_Queued] = []
        self._wake = asyncio.Event()
        self._changed = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="protocol")
        self._all_journalled = False

    @property
    def may_sign(self) -> bool:
        return self._peer.may_sign

    @may_sign.setter
    def may_sign(self, allowed: bool) -> None:
        self._peer.may_sign = allowed

    def submit(self, job: Job, weight: _Weight = _Weight.USUAL) -> asyncio.Future[bool]:
        """The future says whether the job was free of malformed input."""
        done = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(job, weight, done))
        self._wake.set()
        return done

    async def receive(self, sender: int, message: Message) -> None:
        """Returns once the message is dealt with. Raises Malformed if no honest peer sends it."""
        kind = message[0] if message and type(message[0]) is str else ""
        job = partial(Gossip.receive, sender=sender, message=message)
        if not await self.submit(job, _MESSAGES.get(kind, _Weight.USUAL)):
            raise Malformed("a message that no honest peer sends")

    async def run(self) -> None:
        await self._call(partial(self._journal.replay, self._peer.restore), slow=True)
        while True:
            self._wake.clear()
            batch = self._queue.copy()
            sound = [await self._step(partial(self._do, job), weight) for job, weight, _ in batch]
            # One piece of work at a time, so that others can check it while the next is made.
            if await self._step(self._peer.work, _Weight.ROUTINE):
                self._wake.set()
            if any(queued.weight is not _Weight.ROUTINE for queued in batch) or self._has_news():
                self._show()
            del self._queue[: len(batch)]
            for queued, verdict in zip(batch, sound, strict=True):
                if not queued.done.done():
                    queued.done.set_result(verdict)
            await self._wake.wait()

    async def changed(self) -> Snapshot:
        """The next snapshot. One comes at least with each heartbeat."""
        self._changed.clear()
        await self._changed.wait()
        return cast(Snapshot, self.now)

    async def record(self) -> bytes:
        made: list[bytes] = []
        await self.submit(lambda gossip: made.append(make_record(gossip.peer)), _Weight.SLOW)
        return made[0]

    def close(self) -> bytes | None:
        """Gives the record, unless it could hold a signature that the journal does not."""
        self._thread.shutdown()
        for queued in self._queue:
            if not queued.done.done():
                queued.done.set_result(True)
        return make_record(self._peer) if self._all_journalled else None

    async def _step(self, work: Callable[[], bool], weight: _Weight) -> bool:
        """Do one thing, journal it, and send what comes of it before doing the next."""
        self._all_journalled = False
        outcome = await self._call(work, slow=weight is _Weight.SLOW or not self._is_in_play())
        outgoing = self._gossip.outgoing()
        if records := self._peer.journal:
            self._peer.journal = []
            journal = self._journal
            await self._call(partial(journal.append, records), slow=journal.is_slow(records))
        self._all_journalled = True
        for receiver, message in outgoing:
            self._send(receiver, message)
        # A job that comes while play is frozen does nothing, so no freeze may pass unseen.
        if self.now and self.now.may_play != self._peer.may_play:
            self._show()
        return outcome

    def _show(self) -> None:
        self.now = self._camera.snapshot()
        self._report(self.now)
        self._changed.set()

    def _is_in_play(self) -> bool:
        """Otherwise any message may lead to a shuffle, or to a vote that rewinds the log."""
        peer = self._peer
        return isinstance(peer.ledger.step, Act | Shares) and not (peer.wanted_out or peer.cheats)

    def _has_news(self) -> bool:
        """Most statements are passes and shares, which can wait for the next move or heartbeat."""
        peer, shown = self._peer, self.now
        if shown is None or not self._is_in_play():
            return True
        moved = shown.position != peer.ledger.position and isinstance(peer.ledger.step, Act)
        is_asked = peer.window_ready and peer.asked() is not None
        return moved or is_asked or bool(self._gossip.heard)

    async def _call(self, work: Callable[[], _Outcome], *, slow: bool) -> _Outcome:
        """A move takes less time to check than a thread takes to wake."""
        if slow:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        return work()

    def _do(self, job: Job) -> bool:
        try:
            job(self._gossip)
        except Malformed:
            return False
        return True
