"""Taking connections, and keeping strangers from using them all up."""

import asyncio
import socket
import ssl
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, cast

from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.packing import Malformed
from p2pspite.crypto.identity import Identity
from p2pspite.net import tls
from p2pspite.net.addresses import MAX_PORT, own_addresses
from p2pspite.net.handshake import HANDSHAKE_TIME, Admission, Doorkeeper, Games
from p2pspite.net.link import Link, LinkError, Refused, Role
from p2pspite.net.table_info import TableInfo
from p2pspite.system import sockets

MAX_PENDING = 64
MAX_PENDING_PER_HOST = 16
"""Connections still in their handshake. Past either limit the busiest address loses its oldest."""

IS_A_TOURNAMENT = "That is a tournament."
_WRONG_DOOR = {
    Role.PLAYER: f"{IS_A_TOURNAMENT} Enter it with `p2pspite tournament join`.",
    Role.WATCHER: f"{IS_A_TOURNAMENT} Follow it with `p2pspite tournament standings`.",
    Role.ENTRANT: "That is a table, and no tournament. Sit down with `p2pspite join`.",
}


class PortTaken(SpiteError):
    """The chosen port cannot be listened on."""


class Door(NamedTuple):
    """The way in for diallers of one role.

    `admit(key)` is asked once a dialler has proven its key, and may raise Refused. The code is
    checked after that, so a place is taken only in `on_link`.
    """

    admit: Callable[[bytes], Admission]
    on_link: Callable[[Link], None]


class Listener:
    """Answers probes with `describe()`, and sends each dialler to the door for its role."""

    def __init__(
        self,
        identity: Identity,
        *,
        describe: Callable[[], TableInfo | None],
        doors: Mapping[Role, Door],
        code: str | None = None,
        games: Games | None = None,
    ) -> None:
        self._identity = identity
        self._context: ssl.SSLContext | None = None
        self._is_closed = False
        self._doorkeeper = Doorkeeper(identity.key, describe, self._admit, code, games)
        self._doors = doors
        self._server: asyncio.Server | None = None
        self._pending: dict[Link, asyncio.Task[None]] = {}

    async def start(self, interface: str | None, port: int) -> int:
        """Listen on one address, or on all, in place of any earlier one.

        Gives the port, which is a free one if 0 was asked.
        """
        self._context = self._context or tls.listening_context(self._identity)
        bound, earlier = _bind(interface, port), self._server
        self._server = await asyncio.get_running_loop().create_server(
            partial(_Caller, self.greet), sock=bound
        )
        if earlier:
            earlier.close()
        return int(bound.getsockname()[1])

    async def close(self) -> None:
        """Stop listening. Links that were handed over stay open."""
        self._is_closed = True
        if self._server is not None:
            self._server.close()
            self._server = None
        greetings = list(self._pending.values())
        for link in list(self._pending):
            self._evict(link)
        await asyncio.gather(*greetings, return_exceptions=True)

    def greet(self, link: Link) -> None:
        """Take a new connection."""
        if self._is_closed:
            link.abort()
            return
        self._pending[link] = asyncio.create_task(self._answer(link))
        busiest, count = Counter(each.host for each in self._pending).most_common(1)[0]
        if count > MAX_PENDING_PER_HOST or len(self._pending) > MAX_PENDING:
            self._evict(next(each for each in self._pending if each.host == busiest))

    def _admit(self, role: Role, key: bytes) -> Admission:
        if role not in self._doors:
            raise Refused(_WRONG_DOOR[role])
        return self._doors[role].admit(key)

    def _evict(self, link: Link) -> None:
        self._pending.pop(link).cancel()
        link.abort()

    async def _answer(self, link: Link) -> None:
        key = None
        try:
            async with asyncio.timeout(HANDSHAKE_TIME):
                await link.secure(cast(ssl.SSLContext, self._context))
                key = await self._doorkeeper.answer(link)
            if key is None:
                link.close()
                await link.wait_closed()
        except (OSError, LinkError, Malformed):
            return
        finally:
            self._pending.pop(link, None)
            if key is None:
                link.abort()
        if key is not None:
            link.open(key)
            self._doors[link.role].on_link(link)


class _Caller(Link):
    """A link that reports its own arrival."""

    def __init__(self, arrived: Callable[[Link], None]) -> None:
        super().__init__()
        self._arrived = arrived

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._arrived(self)


def _bind(interface: str | None, port: int) -> socket.socket:
    if not 0 <= port <= MAX_PORT:
        raise UsageError(f"{port} is not a port. Use 1 to {MAX_PORT}, or 0 for any free one.")
    if interface is not None:
        host = own_addresses(interface)[0].scoped
    else:
        host = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
    family, kind, _, _, where = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    bound = sockets.Listening(family, kind, socket.IPPROTO_TCP)
    try:
        sockets.allow_quick_rebind(bound)
        if host == "::":
            bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        bound.bind(where)
        bound.listen()
    except OSError as error:
        bound.close()
        why = "another program is using it" if sockets.is_port_taken(error) else error.strerror
        raise PortTaken(
            f"Cannot listen on port {port}: {why}. Choose another, or --port 0 for any free one."
        ) from error
    return bound
