"""Runs the protocol on a thread of its own, so that cryptography never holds up the screen."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from p2pspite.net.journal import Journal
from p2pspite.net.snapshot import Camera, Snapshot
from p2pspite.packing import Malformed
from p2pspite.protocol.gossip import Gossip, Message
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.record import make_record

Job = Callable[[Gossip], object]
Outgoing = list[tuple[int, Message]]


class Driver:
    """Only jobs touch the peer. What they sign is in the journal before `report` sees it."""

    def __init__(
        self, peer: Peer, journal: Journal, report: Callable[[Outgoing, Snapshot], None]
    ) -> None:
        self.may_sign = True
        self._gossip = Gossip(peer)
        self._camera = Camera(self._gossip)
        self._journal = journal
        self._report = report
        self._jobs: list[tuple[Job, asyncio.Future[bool]]] = []
        self._wake = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="protocol")

    def submit(self, job: Job) -> asyncio.Future[bool]:
        """The future says whether the job was free of malformed input."""
        done = asyncio.get_running_loop().create_future()
        self._jobs.append((job, done))
        self._wake.set()
        return done

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._wake.wait()
            self._wake.clear()
            batch, self._jobs = self._jobs, []
            try:
                sound, worked, outgoing, snapshot = await loop.run_in_executor(
                    self._thread, self._crunch, [job for job, _ in batch]
                )
                self._report(outgoing, snapshot)
            except BaseException:
                self._jobs += batch
                raise
            for (_, done), verdict in zip(batch, sound, strict=True):
                if not done.done():
                    done.set_result(verdict)
            if worked:
                self._wake.set()

    async def record(self) -> bytes:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, make_record, self._gossip.peer)

    def close(self) -> None:
        """Waits for the work in hand, so that the journal can be closed after it."""
        self._thread.shutdown()
        for _, done in self._jobs:
            if not done.done():
                done.set_result(True)

    def _crunch(self, jobs: list[Job]) -> tuple[list[bool], bool, Outgoing, Snapshot]:
        gossip, peer = self._gossip, self._gossip.peer
        sound = [False] * len(jobs)
        for index, job in enumerate(jobs):
            with suppress(Malformed):
                job(gossip)
                sound[index] = True
        # One piece of work at a time, so that others can check it while the next is made.
        worked = self.may_sign and peer.work()
        outgoing = gossip.outgoing()
        records, peer.journal = peer.journal, []
        self._journal.append(records)
        return sound, worked, outgoing, self._camera.snapshot()
