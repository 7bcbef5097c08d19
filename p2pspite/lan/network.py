"""This player's port and links. They last from the first lobby through every rematch."""

import asyncio
from collections.abc import Callable

from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import Activity
from p2pspite.lan.archive import Archive
from p2pspite.net.listener import Listener
from p2pspite.net.mesh import Mesh
from p2pspite.net.transport import Transport
from p2pspite.session.news import Notice, Report

LOOK_EVERY = 1.0


class Network:
    """Whatever arrives goes to the activity in progress."""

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
        self._activity = activity
        self._listener = Listener(
            identity,
            describe=lambda: activity().listing(),
            admit=lambda key: activity().admit(key),
            on_link=self.mesh.accept,
            code=code,
            games=self,
        )

    async def listen(self, port: int) -> None:
        self.mesh.port = await self.transport.listen(self._listener, port)

    async def close(self) -> None:
        await self._listener.close()
        await asyncio.gather(self.mesh.close(), self.transport.close())

    def advertise(self) -> None:
        """A player who lists no table can still be found, by someone whose link is lost."""
        if (activity := self._activity()).may_announce and self.mesh.port:
            self.transport.advertise(self.mesh.port, self.mesh.identity.key, activity.listing())

    async def keep_up(self, report: Report) -> None:
        """Follow this machine's addresses, and search for whoever is missing."""
        transport, told = self.transport, None
        while True:
            await asyncio.sleep(LOOK_EVERY)
            moved = await transport.follow_addresses()
            news = [Notice(moved)] if moved else []
            activity = self._activity()
            if activity.listing() and (problem := transport.search_problem) not in (None, told):
                told = problem
                news.append(Notice(f"{problem} Others can still join by address."))
            report(*news)
            await transport.browse(activity.may_announce and activity.misses_someone)

    def link_changed(self, key: bytes, up: bool) -> None:
        self._activity().link_changed(key, up)

    async def receive(self, key: bytes, data: bytes) -> None:
        await self._activity().receive(key, data)

    def is_playing(self, game: bytes) -> bool:
        return self._activity().is_playing(game)

    def record_part(self, game: bytes, player: bytes, start: int) -> bytes:
        return self.archive.part(game, player, start)
