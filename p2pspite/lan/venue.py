"""What lasts from the lobby through every rematch: the port, the links, and the screen's state."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from p2pspite.common.errors import SpiteError
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.identity import Identity, fingerprint
from p2pspite.lan.options import TableOptions
from p2pspite.net.addresses import format_address, local_hosts
from p2pspite.net.announcer import Announcer
from p2pspite.net.discovery import Browser
from p2pspite.net.handshake import Admission
from p2pspite.net.listener import Listener
from p2pspite.net.mesh import Mesh
from p2pspite.net.table_info import TableInfo
from p2pspite.protocol.opening import Member, Seat
from p2pspite.session.base import Notice, Presence, SeatState, Session
from p2pspite.storage.identities import KnownPlayers

_MAX_WARNINGS = 64


class Occasion(Protocol):
    """What is going on at the venue: a lobby or a game."""

    def describe(self) -> TableInfo | None: ...

    def admit(self, key: bytes) -> Admission: ...

    def link_changed(self, key: bytes, up: bool) -> None: ...

    async def receive(self, key: bytes, data: bytes) -> None: ...


class Venue:
    occasion: Occasion

    def __init__(self, session: Session, identity: Identity, options: TableOptions) -> None:
        self.session = session
        self.options = options
        self.key = identity.key
        self.may_announce = options.announce
        self.mesh = Mesh(identity, options.interface, self)
        self.wins: Counter[tuple[bytes, str]] = Counter()
        self.removed: set[bytes] = set()  # whom this player, as host, has sent away for good
        self._listener = Listener(
            identity,
            describe=lambda: self.occasion.describe(),
            admit=lambda key: self.occasion.admit(key),
            on_link=self.mesh.accept,
            code=options.code,
        )
        self._announcer = Announcer(options.interface)
        self._listed = False
        self._browser: Browser | None = None
        self._warnings: dict[tuple[str, bytes], str] = {}

    async def open(self, port: int) -> None:
        self.mesh.port = await self._listener.start(self.options.interface, port)

    async def close(self) -> None:
        browsing = [self._browser.close()] if self._browser else []
        await self._listener.close()
        await asyncio.gather(self.mesh.close(), self._announcer.close(), *browsing)

    def link_changed(self, key: bytes, up: bool) -> None:
        self.occasion.link_changed(key, up)

    async def receive(self, key: bytes, data: bytes) -> None:
        await self.occasion.receive(key, data)

    async def announce(self, info: TableInfo | None) -> str | None:
        """Gives the reason, if mDNS does not work."""
        if self.may_announce:
            self._listed = info is not None
            await self._announcer.announce(self.mesh.port, self.key, info)
        return self._announcer.problem

    async def stop_listing(self) -> None:
        if self._listed:
            await self.announce(None)

    def address_to_type(self) -> str:
        try:
            hosts = local_hosts(self.options.interface)
        except SpiteError:
            hosts = local_hosts(None)  # the chosen interface has gone, for now
        address = format_address((hosts[0], self.mesh.port))
        # Double quotes are the ones that every system's shell takes.
        return f'"{address}"' if "[" in address else address

    async def look_for_the_lost(self) -> None:
        """Both sides of a lost link do this, so they meet again even if both have moved."""
        if self.may_announce and self._browser is None:
            self._browser = await Browser(self.options.interface).__aenter__()
            self.mesh.search = self._browser.addresses_of
            await self.announce(None)

    def outdated(self, members: Sequence[Member]) -> tuple[int, ...]:
        """Those whose links have shown that they speak only an older protocol."""
        return tuple(n for n, each in enumerate(members) if self.mesh.version_of(each.key) < NEWEST)

    def seats(
        self,
        members: Sequence[Member],
        seats: Sequence[Seat],
        presence: Mapping[int, Presence] | None = None,
    ) -> tuple[SeatState, ...]:
        return tuple(
            SeatState(
                name,
                bot=bot is not None,
                you=bot is None and members[peer].key == self.key,
                fingerprint="" if bot else fingerprint(members[peer].key),
                warning="" if bot else self._warning(members[peer]),
                presence=(presence or {}).get(peer, Presence.HERE),
                wins=self.wins[members[peer].key, name],
            )
            for peer, name, bot in seats
        )

    def remember(self, members: Sequence[Member]) -> None:
        with suppress(SpiteError):  # `_warning` says if the file is unreadable
            for member in members:
                if member.key != self.key:
                    KnownPlayers().remember(member.nickname, member.key)

    def _warning(self, member: Member) -> str:
        who = (member.nickname, member.key)
        if who not in self._warnings and member.key != self.key:
            if len(self._warnings) >= _MAX_WARNINGS:
                self._warnings.clear()
            try:
                self._warnings[who] = KnownPlayers().warning(*who) or ""
            except SpiteError as error:
                self._warnings[who] = str(error)
            if self._warnings[who]:
                self.session.publish(Notice(self._warnings[who]))
        return self._warnings.get(who, "")
