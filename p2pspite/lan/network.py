"""This player's port and links. They last from the first lobby through every rematch."""

import asyncio
from collections.abc import Callable

from p2pspite.common.packing import kind_of
from p2pspite.common.tasks import first_of
from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import Activity
from p2pspite.lan.game.archive import Archive
from p2pspite.lan.watch.quota import WatchQuota
from p2pspite.lan.watch.roster import WatcherRoster
from p2pspite.net.link import Role
from p2pspite.net.listener import Door, Listener
from p2pspite.net.mesh import Mesh
from p2pspite.net.table_info import Listed
from p2pspite.net.transport import Transport
from p2pspite.session.news import Notice, Report

LOOK_EVERY = 1.0


class Network:
    """One peer's listener, mesh and watchers. Whatever arrives goes to the activity in progress."""

    def __init__(
        self,
        identity: Identity,
        transport: Transport,
        code: str | None,
        activity: Callable[[], Activity],
    ) -> None:
        self.transport = transport
        self.mesh = Mesh(identity, transport, self)
        self.archive = Archive(self.mesh, transport)
        self.roster = WatcherRoster(self.mesh)
        self.quota = WatchQuota()
        self.doors = {
            Role.PLAYER: Door(lambda key: activity().admit(key), self.mesh.accept),
            Role.WATCHER: Door(
                lambda k: activity().admit_watcher(k), self.roster.watcher_feed.accept
            ),
        }
        self.is_searching: Callable[[], bool] = lambda: False  # for someone who is at no table
        self.announces: bool | None = None  # whether to use mDNS; None leaves it to each table
        self._activity = activity
        self._listener = Listener(
            identity, describe=lambda: activity().listing(), doors=self.doors, code=code, games=self
        )

    async def listen(self, port: int) -> None:
        self.mesh.port = await self.transport.listen(self._listener, port)

    async def close(self) -> None:
        await self._listener.close()
        watcher_feed = self.roster.watcher_feed
        await asyncio.gather(self.mesh.close(), self.transport.close(), watcher_feed.close())

    def stand_up(self) -> None:
        """Leave the table, and keep the port."""
        self.roster.watcher_feed.clear()
        self.mesh.keep_linked(())
        self.mesh.called_twin.clear()
        for key in list(self.mesh.linked):
            self.mesh.drop(key)

    def advertise(self) -> None:
        """A player who lists no table can still be found, by someone whose link is lost."""
        if self._uses_mdns and self.mesh.port:
            listing = self._activity().listing()
            self.transport.advertise(self.mesh.port, self.mesh.identity.key, listing)

    @property
    def _uses_mdns(self) -> bool:
        return self._activity().may_announce if self.announces is None else self.announces

    async def keep_up(self, report: Report) -> None:
        await first_of(self._look_around(report), self.roster.run(self._activity, report))

    async def _look_around(self, report: Report) -> None:
        """Follow this machine's addresses, and search for whoever is missing."""
        transport, told = self.transport, None
        while True:
            await asyncio.sleep(LOOK_EVERY)
            moved = await transport.follow_addresses()
            news = [Notice(moved)] if moved else []
            activity = self._activity()
            is_open = (listing := activity.listing()) and listing.kind is Listed.OPEN
            if is_open and (problem := transport.search_problem) not in (None, told):
                told = problem
                news.append(Notice(f"{problem} Others can still join by address."))
            report(*news)
            misses_someone = activity.misses_someone or self.is_searching()
            await transport.browse(self._uses_mdns and misses_someone)

    def link_changed(self, key: bytes, up: bool) -> None:
        self.roster.link_changed(key)
        self._activity().link_changed(key, up)

    async def receive(self, key: bytes, data: bytes) -> None:
        if kind_of(data) == "crowd":
            self.roster.receive(key, data)
        else:
            await self._activity().receive(key, data)

    def is_playing(self, game: bytes) -> bool:
        return self._activity().is_playing(game)

    def record_part(self, game: bytes, player: bytes, start: int) -> bytes:
        return self.archive.part(game, player, start)
