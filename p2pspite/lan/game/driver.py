"""Runs a node. Whatever is slow goes to a thread, so that it never holds up the screen."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar, cast

from p2pspite.common import clock
from p2pspite.common.packing import Malformed, kind_of
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.commands import Command, MakeRecord, Work
from p2pspite.protocol.events import Changed, NodeEvent, Recorded, Refuse, Send, Store, Worked
from p2pspite.protocol.node import Node
from p2pspite.protocol.snapshot import Snapshot, Status
from p2pspite.protocol.wire.opening import Opening
from p2pspite.storage.journal import Aside, Journal

_Outcome = TypeVar("_Outcome")
_WORK, _WORKED = Work(), Worked()


class _Incoming(NamedTuple):
    link: int
    data: bytes


class DiscardJournal:
    """The game is over, and nothing that is said now can be held against this player."""


_Job = Command | _Incoming | Aside | DiscardJournal


class Driver:
    """It takes one job at a time, and stores what comes of it before it sends or shows that."""

    def __init__(
        self,
        make_node: Callable[[], Node],
        journal: Journal | None,
        send: Callable[[int, bytes], None],
        on_snapshot: Callable[[Snapshot], None],
    ) -> None:
        """A watcher has no journal."""
        self.now: Snapshot | None = None
        self._make_node = make_node
        self._journal = journal
        self._send = send
        self._on_snapshot = on_snapshot
        self._node: Node | None = None
        self._queue: list[tuple[_Job, asyncio.Future[Sequence[NodeEvent]]]] = []
        self._unshown: list[Snapshot] = []
        self._wake = asyncio.Event()
        self._changed = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="protocol")
        self._fault: Exception | None = None  # for `run` to raise
        self._is_all_stored = self._is_closed = self._is_idle = False

    def submit(self, job: _Job) -> asyncio.Future[Sequence[NodeEvent]]:
        """The future gives the job's events, once they have been carried out."""
        done = asyncio.get_running_loop().create_future()
        if self._is_closed:
            done.set_result(())
            return done
        self._queue.append((job, done))
        self._rouse()
        return done

    async def hear(self, link: int, data: bytes) -> Sequence[NodeEvent]:
        """What comes of a message, once it is dealt with.

        Waking `run` costs more than a pass does, so a statement that nothing holds up is dealt
        with here. No `await` below then suspends, so no other job can come between.
        """
        job, node = _Incoming(link, data), self._node
        if not (node and kind_of(data) == "say" and self._can_do_at_once(node)):
            return await self.submit(job)
        try:
            events = await self._do(node, job)
            while self._can_do_at_once(node):
                if _WORKED not in await self._do(node, _WORK):
                    self._show()
                    return events
        except Exception as fault:
            self._fault, events = fault, ()
        self._rouse()
        return events

    async def receive(self, link: int, data: bytes) -> None:
        """Returns once the message is dealt with. Raises Malformed if no honest peer sends it."""
        for event in await self.hear(link, data):
            if isinstance(event, Refuse):
                raise Malformed(event.why)

    async def run(self) -> None:
        self._node = node = await self._in_thread(self._make_node)
        while not self._fault:
            self._wake.clear()
            batch = self._queue.copy()
            outcomes = [await self._do(node, job) for job, _ in batch]
            # One piece of work at a time, so that others can check it while the next is made.
            if _WORKED in await self._do(node, _WORK):
                self._wake.set()
            self._show()  # last, as the whole table waits for what is sent
            del self._queue[: len(batch)]
            for (_, done), events in zip(batch, outcomes, strict=True):
                if not done.done():
                    done.set_result(events)
            self._is_idle = not self._wake.is_set()
            try:
                await self._wake.wait()
            finally:
                self._is_idle = False
        raise self._fault

    async def changed(self) -> Snapshot:
        """The next snapshot. One comes at least with each tick."""
        self._changed.clear()
        await self._changed.wait()
        return cast(Snapshot, self.now)

    async def record(self) -> Recorded:
        return _record_in(await self.submit(MakeRecord()))

    def close(self) -> Recorded | None:
        """Gives the record, unless it could hold a signature that the journal does not."""
        self._is_closed, self._is_idle = True, False
        self._thread.shutdown()
        for _, done in self._queue:
            if not done.done():
                done.set_result(())
        node = self._node
        if not node or not self._is_all_stored or node.status is Status.KEY_LOST:
            return None
        return _record_in(node.command(MakeRecord(), clock.now()))

    def _rouse(self) -> None:
        self._is_idle = False
        self._wake.set()

    def _can_do_at_once(self, node: Node) -> bool:
        is_stored_at_once = self._journal is None or self._journal.syncs_quickly
        return self._is_idle and is_stored_at_once and node.is_quick()

    async def _do(self, node: Node, job: _Job) -> Sequence[NodeEvent]:
        if isinstance(job, Aside | DiscardJournal):
            if self._journal and isinstance(job, Aside):
                self._journal.append([job])
            elif self._journal:
                self._journal.discard()
            return ()
        if isinstance(job, _Incoming):
            call, is_quick = partial(node.receive, *job, clock.now()), node.is_quick(job.data)
        else:
            call = partial(node.command, job, clock.now())
            is_quick = node.is_quick() and not isinstance(job, MakeRecord)
        self._is_all_stored = False
        # A move takes less time to check than a thread takes to wake.
        events = call() if is_quick else await self._in_thread(call)
        for event in events:
            if isinstance(event, Send):
                self._send(event.link, event.data)
            elif isinstance(event, Changed):
                self._unshown.append(event.now)
            elif isinstance(event, Store):
                await self._store(event)
        self._is_all_stored = True
        return events

    async def _store(self, event: Store) -> None:
        if self._journal is None:
            return
        if not event.must_survive or self._journal.syncs_quickly:
            self._journal.append(event.records, must_survive=event.must_survive)
        else:
            await self._in_thread(partial(self._journal.append, event.records, must_survive=True))

    def _show(self) -> None:
        unshown, self._unshown = self._unshown, []
        for now in unshown:
            self.now = now
            self._on_snapshot(now)
            self._changed.set()

    async def _in_thread(self, work: Callable[[], _Outcome]) -> _Outcome:
        self._show()
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)


def restore_node(identity: Identity, journal: Journal) -> Node:
    with journal.replaying() as records:
        return Node(Opening(journal.setup.opening), identity, records, is_resumed=journal.resumed)


def _record_in(events: Sequence[NodeEvent]) -> Recorded:
    return next(event for event in events if isinstance(event, Recorded))
