"""Finding tables and players by mDNS. A table is listed only once it answers over TCP."""

import asyncio
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Self

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import MAX_TABLE_NAME, clean, folded
from p2pspite.crypto.identity import fingerprint
from p2pspite.net.addresses import IP, MAX_ADDRESSES, Address, parse_ip
from p2pspite.net.dial import CONNECT_TIME, over_tcp, probe
from p2pspite.net.link import Refused
from p2pspite.net.mdns import SERVICE, MdnsService
from p2pspite.net.table_info import Listed, TableInfo

if TYPE_CHECKING:
    from zeroconf import ServiceInfo, Zeroconf

MAX_ADVERTISEMENTS = 64
"""Past this many, a new advertisement replaces the oldest that is not an answering table."""

_MAX_FIRST_PROBES = 12
_FIRST_PROBE_TIME = 1.5
_PROBE_EVERY = 2.0
_LONGEST_REST = 16.0
_RESOLVE_MILLISECONDS = 3000
_SHORTEST_REST = 0.3
_FINGERPRINT = re.compile(r"[a-z2-7]{4}(-[a-z2-7]{4}){2}")


@dataclass(frozen=True)
class FoundTable:
    """A table that has answered, at `address`. That one comes first in `addresses`."""

    info: TableInfo
    address: Address
    addresses: tuple[Address, ...]
    fingerprint: str


@dataclass
class Advertisement:
    """What one mDNS name claims, and what came of checking it. `table` is None for a player."""

    fingerprint: str = ""
    addresses: tuple[Address, ...] = ()
    table: str | None = None
    kind: Listed = Listed.OPEN
    found: FoundTable | None = None
    is_closed: bool = False
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class Browser(MdnsService):
    """A live view of the LAN, for use in `async with`. `on_change` is called when it changes."""

    def __init__(self, interface: str | None, kinds: Collection[Listed] = (Listed.OPEN,)) -> None:
        """It lists those kinds alone, since each listing costs its owner a probe."""
        super().__init__(interface)
        self.kinds = kinds
        self.on_change: Callable[[], None] | None = None
        self._heard: dict[str, Advertisement] = {}
        self._watchers: dict[str, asyncio.Task[None]] = {}
        self._first_probes = asyncio.Semaphore(_MAX_FIRST_PROBES)

    async def __aenter__(self) -> Self:
        self._start()
        # One turn of the loop opens the sockets, so that `problem` is known on return.
        await asyncio.sleep(0)
        return self

    async def __aexit__(self, *_: object) -> None:
        self.on_change = None
        await self.close()

    def tables(self) -> list[FoundTable]:
        """Each once, though it may have several names. Copies of one data folder share a key."""
        found: list[FoundTable] = []
        for table in (each.found for each in self._heard.values() if each.found):
            twins = (other for other in found if other.fingerprint == table.fingerprint)
            if not any(table.address in other.addresses for other in twins):
                found.append(table)
        return sorted(
            found,
            key=lambda each: (folded(each.info.table, MAX_TABLE_NAME), each.fingerprint),
        )

    def unanswered(self) -> list[Advertisement]:
        """Tables that are advertised, but have not answered."""
        answered = {table.fingerprint for table in self.tables()}
        return [
            each
            for each in self._heard.values()
            if each.table is not None and not each.is_closed and each.fingerprint not in answered
        ]

    def addresses_of(self, key: bytes) -> list[Address]:
        """Where the holder of `key` is said to be, newest first. Anyone can say so: pin the key."""
        wanted = fingerprint(key)
        claims = [each for each in reversed(self._heard.values()) if each.fingerprint == wanted]
        return list(dict.fromkeys(address for each in claims for address in each.addresses))

    def _report(self, problem: str | None) -> None:
        if problem != self.problem:
            self.problem = problem
            self._tell()

    def _tell(self) -> None:
        if self.on_change is not None:
            self.on_change()

    async def _serve(self, zeroconf: "Zeroconf") -> None:
        from p2pspite.net.querier import Querier

        try:
            await Querier(zeroconf, self._heard, partial(self._hear, zeroconf), self._forget).run()
        finally:
            for name in list(self._heard):
                self._forget(name)

    def _hear(self, zeroconf: "Zeroconf", name: str) -> None:
        if name in self._heard:
            self._heard[name].changed.set()
        elif self._make_room():
            self._heard[name] = Advertisement()
            self._watchers[name] = asyncio.create_task(self._watch(zeroconf, name))

    def _make_room(self) -> bool:
        if len(self._heard) >= MAX_ADVERTISEMENTS:
            self._forget(next((name for name, each in self._heard.items() if not each.found), ""))
        return len(self._heard) < MAX_ADVERTISEMENTS

    def _forget(self, name: str) -> None:
        if name in self._heard:
            self._watchers.pop(name).cancel()
            if self._heard.pop(name).fingerprint:
                self._tell()

    async def _watch(self, zeroconf: "Zeroconf", name: str) -> None:
        from zeroconf import DNSQuestionType, NamePartTooLongException, ServiceInfo

        heard = self._heard[name]
        rest = _PROBE_EVERY / 2
        while True:
            heard.changed.clear()
            service = ServiceInfo(SERVICE, name)
            with suppress(NamePartTooLongException):
                if await service.async_request(zeroconf, _RESOLVE_MILLISECONDS, DNSQuestionType.QM):
                    self._read(service, heard)
            await self._check(heard)
            rest = _PROBE_EVERY if heard.found else min(rest * 1.5, _LONGEST_REST)
            # However often an advertisement changes, it is not probed without a pause.
            await asyncio.sleep(_SHORTEST_REST)
            with suppress(TimeoutError):
                async with asyncio.timeout(rest):
                    await heard.changed.wait()

    def _read(self, service: "ServiceInfo", heard: Advertisement) -> None:
        text = {
            key: (value or b"").decode(errors="replace")
            for key, value in service.properties.items()
        }
        if not _FINGERPRINT.fullmatch(claimed := text.get(b"fingerprint", "")) or not service.port:
            return
        ips = [ip for host in service.parsed_addresses() if (ip := parse_ip(host))]
        nearby = sorted(filter(self._may_dial, dict.fromkeys(ips)), key=self._rank)
        addresses = tuple((str(ip), service.port) for ip in nearby[:MAX_ADDRESSES])
        heard.table = None
        for kind in self.kinds:
            if kind.encode() in text and addresses:
                heard.table, heard.kind = clean(text[kind.encode()], MAX_TABLE_NAME), kind
        if (claimed, addresses) != (heard.fingerprint, heard.addresses):
            heard.fingerprint, heard.addresses = claimed, addresses
            self._tell()

    def _is_beside(self, ip: IP) -> bool:
        return any(own.is_beside(ip) for own in self._owned)

    def _may_dial(self, ip: IP) -> bool:
        """An advertisement cannot send us to the internet, or off the chosen interface."""
        if self._is_beside(ip):
            return True
        return self._interface is None and not (ip.is_global or ip.is_multicast or not int(ip))

    def _rank(self, ip: IP) -> tuple[bool, bool, int]:
        return not self._is_beside(ip), ip.is_link_local, ip.version

    async def _check(self, heard: Advertisement) -> None:
        found, heard.is_closed = None, False
        try:
            if heard.table is not None and heard.found is not None:
                found = await self._probe(heard, (heard.found.address,), CONNECT_TIME / 2)
            elif heard.table is not None:
                async with self._first_probes:
                    found = await self._probe(heard, heard.addresses, _FIRST_PROBE_TIME)
        except SpiteError as error:
            heard.is_closed = isinstance(error, Refused)
        if found != heard.found:
            heard.found = found
            self._tell()

    async def _probe(
        self, heard: Advertisement, addresses: tuple[Address, ...], wait: float
    ) -> FoundTable:
        address, _, info = await probe(
            addresses,
            fingerprint=heard.fingerprint,
            connect=over_tcp(self._interface),
            wait=wait,
            kind=heard.kind,
        )
        if info.kind not in self.kinds:
            raise Refused("It has become something else.")
        answering_first = tuple(dict.fromkeys((address, *heard.addresses)))
        return FoundTable(info, address, answering_first, heard.fingerprint)
