"""Who watches a table and who waits for a seat, as its players tell each other.

Each player names its own watchers. The keeper's seat queue is the one that counts, and the others
hold a copy, so that it outlasts the keeper.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Sequence

from msgspec import structs

from p2pspite.common import clock
from p2pspite.common.shapes import decode
from p2pspite.common.tasks import Wakeup
from p2pspite.lan.activity import Activity
from p2pspite.lan.between.seat_queue import MAX_QUEUE, SeatQueue, Waiter, key_of, people_at
from p2pspite.lan.watch.feed import WatcherFeed
from p2pspite.lan.watch.messages import MAX_NAMED, NOBODY, Moved, Onlooker, WatcherList
from p2pspite.net.mesh import Mesh
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.protocol.wire.opening import Opening
from p2pspite.session.news import Notice, Report, Topic
from p2pspite.session.states import Stage

PLACE_KEPT_FOR = 5.0  # time for a waiter to move from one player to another

_REST = 0.2  # so that watchers who come and go fast cannot keep the table busy


class WatcherRoster:
    """Everyone who watches a table or waits for a seat, kept alike among its players."""

    def __init__(self, mesh: Mesh) -> None:
        self.watcher_feed = WatcherFeed(self.look_again)
        self.seat_queue = SeatQueue()
        self.barred: Collection[bytes] = ()  # whom this player, as host, has removed
        self.guests: Sequence[str] = ()  # this player's, who wait in the line like anyone
        self._mesh = mesh
        self._onlookers: tuple[Onlooker, ...] = ()
        self._heard: dict[bytes, WatcherList] = {}
        self._told: dict[bytes, WatcherList] = {}
        self._waited_at: dict[bytes, float] = {}
        self._announced = deque[Onlooker](maxlen=2 * MAX_NAMED)
        self._notices = TokenBucket(1 / 10, 8)
        self._changed = Wakeup()

    @property
    def watcher_list(self) -> WatcherList:
        return WatcherList(self._onlookers, self.seat_queue)

    def look_again(self) -> None:
        self._changed.wake()

    def note_deal(self, opening: Opening) -> None:
        self.seat_queue = self.seat_queue.after_deal(opening)
        self.look_again()

    def link_changed(self, key: bytes) -> None:
        self._told.pop(key, None)
        if key not in self._mesh.linked:
            self._heard.pop(key, None)
        self.look_again()

    def receive(self, key: bytes, data: bytes) -> None:
        self._heard[key] = decode(data, WatcherList).cleaned()
        self.look_again()

    async def run(self, activity: Callable[[], Activity], report: Report) -> None:
        while True:
            await self._changed.wait(1.0 if self.seat_queue.queue or self._onlookers else None)
            self._update(activity())
            activity().watchers_changed()
            report(*self._arrivals())
            await asyncio.sleep(_REST)

    def _update(self, activity: Activity) -> None:
        mesh, keeper, own = self._mesh, activity.keeper, self.watcher_feed.onlookers
        members = [member.key for member in activity.members]
        me, known = mesh.identity.key, dict.fromkeys([*members, *self.seat_queue.seated])
        here = (each for each in activity.members if each.key in mesh.linked or each.key == me)
        seated = [key for member in here for key in people_at(member)]
        guests = (Onlooker(key_of(me, name), name, True) for name in self.guests if me in members)
        own += tuple(each for each in guests if each.key not in seated)
        reported = (o for key in known for o in self._heard.get(key, NOBODY).onlookers)
        everyone = {each.key: each for each in (*own, *reported) if each.key not in seated}
        self._onlookers = tuple(everyone.values())[:MAX_NAMED]
        copies = [self._heard[key].seat_queue for key in members if key in self._heard]
        if keeper in self._heard and (
            self._heard[keeper].seat_queue.seated or not self.seat_queue.seated
        ):
            self.seat_queue, self._waited_at = self._heard[keeper].seat_queue, {}
        else:
            if not self.seat_queue.seated and activity.stage is not Stage.LOBBY:
                # After `resume`, the others know better.
                self.seat_queue = next(
                    (seat_queue for seat_queue in copies if seat_queue.seated), self.seat_queue
                )
            waiting = [Waiter(o.key, o.name) for o in everyone.values() if o.is_waiting]
            self.seat_queue = structs.replace(
                self.seat_queue, queue=self._queue(waiting, [*seated, *self.barred])
            )
        mine = WatcherList(own, self.seat_queue)
        for key in mesh.linked:  # with those who are still at the last game's result
            if self._told.get(key, NOBODY) != mine:
                self._told[key] = mine
                mesh.send(key, mine)
        self.watcher_feed.pin(self.watcher_list)
        if host := activity.next_host:
            self.watcher_feed.tell(Moved(host, mesh.book.get(host, [])))

    def _queue(self, waiting: Sequence[Waiter], out: Sequence[bytes]) -> tuple[Waiter, ...]:
        now, names = clock.now(), dict([*self.seat_queue.queue, *waiting])
        seen = {key: self._waited_at.get(key, now) for key in names if key not in out}
        seen |= {waiter.key: now for waiter in waiting if waiter.key not in out}
        self._waited_at = {key: at for key, at in seen.items() if now - at < PLACE_KEPT_FOR}
        return tuple(Waiter(key, names[key]) for key in self._waited_at)[:MAX_QUEUE]

    def _arrivals(self) -> list[Notice]:
        """Each once, though a watcher may move from one player to another."""
        fresh = [each for each in self._onlookers if each not in self._announced]
        self._announced += fresh
        return [
            (Topic.IN_LINE if is_waiting else Topic.WATCHING).of(name)
            for _, name, is_waiting in fresh
            if self._notices.take()
        ]
