"""Links to every other player, kept up for as long as the table lasts.

Either side dials when a link is missing, since either may have moved. The dialler opens with
["here", run, port, hosts], and the listener answers alike. `run` is random for each start of the
program, which tells a second copy of a player from that player coming back.
"""

import asyncio
import secrets
from collections.abc import Iterable, KeysView
from typing import Annotated, Any, Protocol

from msgspec import Meta

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, kind_of
from p2pspite.common.shapes import Shape, encode, one_of
from p2pspite.crypto.identity import Identity
from p2pspite.net.addresses import MAX_ADDRESSES, MAX_PORT, Address, parse_ip
from p2pspite.net.dial import dial
from p2pspite.net.link import SILENCE, Link, LinkError, Refused, Role
from p2pspite.net.transport import Transport

MAX_KEPT_ADDRESSES = 12
MAX_GREETING = 16
_FIRST_REDIAL, _LAST_REDIAL = 0.1, 1.0
_HEAD_START = 0.3  # for the lower key, so that two players seldom dial each other at once

_Port = Annotated[int, Meta(ge=1, le=MAX_PORT)]
_Addresses = Annotated[list[tuple[str, Any]], Meta(max_length=MAX_KEPT_ADDRESSES + MAX_ADDRESSES)]


class Handler(Protocol):
    """Whoever a mesh tells of its links and their messages."""

    def link_changed(self, key: bytes, up: bool) -> None:
        """It is also called when the reason for a link's being down changes."""

    async def receive(self, key: bytes, data: bytes) -> None:
        """May raise Malformed, which cuts the link."""


class Mesh:
    """A link to each other player, redialled whenever it drops."""

    def __init__(
        self,
        identity: Identity,
        transport: Transport,
        handler: Handler,
        role: Role = Role.PLAYER,
        code: str | None = None,
    ) -> None:
        """It dials in that role. Those who know each other need no code."""
        self._role, self._code = role, code
        self.identity = identity
        self.port = 0
        self.book: dict[bytes, list[Address]] = {}
        self.said_goodbye: set[bytes] = set()
        self.called_twin: set[bytes] = set()  # who says that this player is already connected
        self.refusals: dict[bytes, Refused] = {}  # of those who answer, and will not link
        self._transport = transport
        self._handler = handler
        self._run = secrets.token_bytes(16)
        self._links: dict[bytes, list[Link]] = {}  # at most two; the last is sent on
        self._runs: dict[bytes, bytes] = {}
        self._pings: dict[Link, list[asyncio.Future[bool]]] = {}
        self._unlinked = asyncio.Event()
        self._greeting: list[Link] = []
        self._diallers: dict[bytes, asyncio.Task[None]] = {}
        self._tasks: dict[asyncio.Task[None], None] = {}

    @property
    def linked(self) -> KeysView[bytes]:
        return self._links.keys()

    def send(self, key: bytes, message: Shape | bytes) -> None:
        if key in self._links:
            data = message if isinstance(message, bytes) else encode(message)
            self._links[key][-1].send_frame(data)

    def unsent_to(self, key: bytes) -> int:
        return sum(link.unsent for link in self._links.get(key, []))

    def learn(self, key: bytes, addresses: Iterable[Address]) -> None:
        known = dict.fromkeys([*addresses, *self.book.get(key, [])])
        self.book[key] = list(known)[:MAX_KEPT_ADDRESSES]

    def keep_linked(self, keys: Iterable[bytes], *, eager: bool = False) -> None:
        """From now on, dial exactly these players whenever there is no link to them."""
        wanted = set(keys) - {self.identity.key}
        for key in sorted(self._diallers.keys() - wanted):
            self._diallers.pop(key).cancel()
            self.refusals.pop(key, None)
        for key in sorted(wanted - self._diallers.keys()):
            self._diallers[key] = asyncio.create_task(self._keep_dialling(key, eager))

    def accept(self, link: Link) -> None:
        """Take a link that the listener has let in."""
        self._spawn(link, dialled=False)
        for oldest in self._greeting[:-MAX_GREETING]:
            oldest.abort()

    def adopt(self, link: Link) -> None:
        """Take a link that this side has dialled."""
        self._spawn(link, dialled=True)

    async def _answers(self, key: bytes) -> bool:
        """Whether that player is there."""
        if key not in self._links:
            return False
        link, answer = self._links[key][-1], asyncio.get_running_loop().create_future()
        self._pings.setdefault(link, []).append(answer)
        link.send(["ping"])
        return bool(await answer)

    def drop(self, key: bytes) -> None:
        for link in self._links.get(key, []):
            link.close()

    def forget(self, key: bytes) -> None:
        """So that strangers who come and go take up no memory."""
        self.book.pop(key, None)
        self._runs.pop(key, None)
        self.refusals.pop(key, None)
        self.said_goodbye.discard(key)
        self.called_twin.discard(key)

    async def close(self) -> None:
        links = [link for group in self._links.values() for link in group]
        for link in links:
            link.send(["bye"])
            link.close()
        tasks = [*self._diallers.values(), *self._tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(
            *tasks, *(link.wait_closed() for link in links), return_exceptions=True
        )

    async def _keep_dialling(self, key: bytes, eager: bool) -> None:
        polite = 0.0 if self.identity.key < key else _HEAD_START
        await asyncio.sleep(0.0 if eager else polite)
        rest = _FIRST_REDIAL
        attempts: dict[tuple[Address, ...], asyncio.Task[None]] = {}
        try:
            while True:
                if key in self._links:
                    for task in attempts.values():
                        task.cancel()
                    while key in self._links:
                        self._unlinked.clear()
                        await self._unlinked.wait()
                    rest = _FIRST_REDIAL
                    await asyncio.sleep(polite)
                    continue
                attempts = {tried: task for tried, task in attempts.items() if not task.done()}
                addresses = tuple(
                    dict.fromkeys([*self._transport.addresses_of(key), *self.book.get(key, [])])
                )
                greeting = any(link.key == key for link in self._greeting)
                # A new address is tried at once, while the old ones are still timing out.
                if addresses and addresses not in attempts and not greeting:
                    attempts[addresses] = asyncio.create_task(self._dial(key, addresses))
                await asyncio.sleep(rest := min(rest * 1.5, _LAST_REDIAL))
        finally:
            for task in attempts.values():
                task.cancel()

    async def _dial(self, key: bytes, addresses: tuple[Address, ...]) -> None:
        before = self.refusals.get(key)
        try:
            link = await dial(
                self.identity,
                addresses,
                key=key,
                code=self._code,
                role=self._role,
                connect=self._transport.connect,
            )
        except Refused as refusal:
            self.refusals[key] = refusal
        except SpiteError:
            self.refusals.pop(key, None)
        else:
            self.adopt(link)
        if str(before) != str(self.refusals.get(key)) and key not in self._links:
            self._handler.link_changed(key, up=False)

    def _spawn(self, link: Link, dialled: bool) -> None:
        self._greeting.append(link)
        task = asyncio.create_task(self._serve(link, dialled))
        self._tasks[task] = None
        task.add_done_callback(self._tasks.pop)

    async def _serve(self, link: Link, dialled: bool) -> None:
        key = link.key
        try:
            try:
                async with asyncio.timeout(3 * SILENCE):
                    if not await self._greet(link, dialled):
                        return
            finally:
                self._greeting = [other for other in self._greeting if other is not link]
            group = self._links.setdefault(key, [])
            group.append(link)
            for surplus in group[:-2]:
                surplus.close()
            self.said_goodbye.discard(key)
            self.called_twin.discard(key)
            self.refusals.pop(key, None)
            self._handler.link_changed(key, up=True)
            while True:
                await self._pass_on(link, await link.receive_frame())
        except (LinkError, Malformed, TimeoutError):
            pass
        finally:
            link.close()
            for answer in self._pings.pop(link, []):
                _settle(answer, False)
            if link in (group := self._links.get(key, [])):
                group.remove(link)
            if not group:
                self._links.pop(key, None)
                self._unlinked.set()
                self._handler.link_changed(key, up=False)

    async def _greet(self, link: Link, dialled: bool) -> bool:
        here = ["here", self._run, self.port, self._transport.hosts]
        if dialled:
            link.send(here)
        if (greeting := await link.receive()) == ["twin"]:
            self.called_twin.add(link.key)
            return False
        _, run, port, hosts = one_of(greeting, tuple[Any, bytes, Any, list[Any]])
        if link.key in self._links and run != self._runs.get(link.key):
            if await self._answers(link.key):
                link.send(["twin"])
                return False
            self.drop(link.key)
        if not dialled:
            link.send(here)
        self._runs[link.key] = run
        self.learn(link.key, read_addresses([[h, port] for h in [link.host, *hosts]]))
        return True

    async def _pass_on(self, link: Link, data: bytes) -> None:
        match kind_of(data):
            case "ping":
                link.send(["pong"])
            case "pong":
                if waiting := self._pings.get(link):
                    _settle(waiting.pop(0), True)
            case "bye":
                self.said_goodbye.add(link.key)
            case _:
                await self._handler.receive(link.key, data)


def _settle(answer: asyncio.Future[bool], there: bool) -> None:
    if not answer.done():
        answer.set_result(there)


def read_addresses(value: object) -> list[Address]:
    """Addresses from another player. Only IP addresses count, so that nothing is looked up."""
    return [
        (str(ip), one_of(port, _Port))
        for host, port in one_of(value, _Addresses)
        if (ip := parse_ip(host)) and not (ip.is_multicast or ip.is_unspecified)
    ]
