"""Runs the protocol. Whatever is slow goes to a thread, so that it never holds up the screen."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar, cast

from p2pspite.net.journal import Journal, must_sync
from p2pspite.net.snapshot import Camera, Snapshot
from p2pspite.packing import Malformed
from p2pspite.protocol.acting import Act
from p2pspite.protocol.dealing import Shares
from p2pspite.protocol.gossip import Gossip, Message
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.record import make_record

Job = Callable[[Gossip], object]
Outgoing = list[tuple[int, Message]]

_Outcome = TypeVar("_Outcome")


class _Queued(NamedTuple):
    job: Job
    slow: bool
    routine: bool
    done: asyncio.Future[bool]


class Driver:
    """Only jobs touch the peer. What they sign is in the journal before `report` sees it."""

    def __init__(
        self, peer: Peer, journal: Journal, report: Callable[[Outgoing, Snapshot], None]
    ) -> None:
        self.may_sign = not journal.resumed
        self.now: Snapshot | None = None
        self._gossip = Gossip(peer)
        self._camera = Camera(self._gossip)
        self._journal = journal
        self._report = report
        self._queue: list[_Queued] = []
        self._wake = asyncio.Event()
        self._changed = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="protocol")
        self._all_journalled = False

    def submit(
        self, job: Job, *, slow: bool = False, routine: bool = False
    ) -> asyncio.Future[bool]:
        """The future says whether the job was free of malformed input.

        A `routine` job gets no snapshot of its own unless it gives this peer something to do.
        """
        done = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(job, slow, routine, done))
        self._wake.set()
        return done

    async def run(self) -> None:
        await self._call(partial(self._journal.replay, self._gossip.peer.restore), slow=True)
        while True:
            self._wake.clear()
            batch = self._queue.copy()
            sound = await self._round(batch)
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
        await self.submit(lambda gossip: made.append(make_record(gossip.peer)), slow=True)
        return made[0]

    def close(self) -> bytes | None:
        """Gives the record, unless it could hold a signature that the journal does not."""
        self._thread.shutdown()
        for queued in self._queue:
            if not queued.done.done():
                queued.done.set_result(True)
        return make_record(self._gossip.peer) if self._all_journalled else None

    async def _round(self, batch: list[_Queued]) -> list[bool]:
        gossip, peer = self._gossip, self._gossip.peer
        self._all_journalled = False
        slow = any(queued.slow for queued in batch) or self._is_busy()
        sound = await self._call(partial(self._do, batch), slow=slow)
        # One piece of work at a time, so that others can check it while the next is made.
        if self.may_sign and await self._call(peer.work, slow=self._is_busy()):
            self._wake.set()
        outgoing = gossip.outgoing()
        if records := peer.journal:
            peer.journal = []
            await self._call(partial(self._journal.append, records), slow=must_sync(records))
        self._all_journalled = True
        if outgoing or not batch or not all(q.routine for q in batch) or self._has_news():
            self.now = self._camera.snapshot()
            self._report(outgoing, self.now)
            self._changed.set()
        return sound

    def _has_news(self) -> bool:
        """Most statements are others' passes and shares, which can wait for the next heartbeat."""
        peer = self._gossip.peer
        moved = self.now is None or self.now.position != peer.ledger.position
        return moved or self._is_busy() or bool(self._gossip.heard) or peer.asked() is not None

    def _is_busy(self) -> bool:
        """Whether any message may lead to a shuffle, or to a vote that rewinds the log."""
        peer = self._gossip.peer
        return not isinstance(peer.ledger.step, Act | Shares) or bool(
            peer.wanted_out or peer.cheats
        )

    async def _call(self, work: Callable[[], _Outcome], *, slow: bool) -> _Outcome:
        """A move takes less time to check than a thread takes to wake."""
        if slow:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        return work()

    def _do(self, batch: list[_Queued]) -> list[bool]:
        sound = []
        for queued in batch:
            try:
                queued.job(self._gossip)
                sound.append(True)
            except Malformed:
                sound.append(False)
        return sound
