"""The real network: TLS over TCP, and mDNS."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress

from p2pspite.common.errors import UsageError
from p2pspite.net.addresses import Address, OwnAddress, is_loopback, local_hosts, own_addresses
from p2pspite.net.announcer import Announcer
from p2pspite.net.dial import IsWanted, Reached, over_tcp
from p2pspite.net.discovery import Browser, FoundTable
from p2pspite.net.listener import Listener, PortTaken
from p2pspite.net.mdns import NO_NETWORK
from p2pspite.net.table_info import Listed, TableInfo


class TcpTransport:
    """The transport of a real network: TLS over TCP, and mDNS.

    With an `interface` it uses that address alone, or else the next that its adapter gets.
    """

    def __init__(self, interface: str | None) -> None:
        self.hosts: list[str] = []
        self.problem: str | None = None
        self._interface = interface
        self._chosen = own_addresses(interface)[0] if interface else None
        self._listening: tuple[Listener, int] | None = None
        self._announcer = Announcer(interface)
        self._advertised: tuple[int, bytes, TableInfo | None] | None = None
        self._browser: Browser | None = None
        self._look_at_addresses()

    @property
    def search_problem(self) -> str | None:
        return self._announcer.problem or (self._browser.problem if self._browser else None)

    async def listen(self, listener: Listener, port: int) -> int:
        port = await listener.start(self._interface, port)
        self._listening = listener, port
        return port

    async def connect(
        self, addresses: Sequence[Address], is_wanted: IsWanted, seconds: float
    ) -> Reached:
        return await over_tcp(self._interface)(addresses, is_wanted, seconds)

    def advertise(self, port: int, key: bytes, info: TableInfo | None) -> None:
        if self._advertised != (port, key, info):
            self._advertised = port, key, info
            self._announcer.announce(port, key, info)

    async def browse(self, is_on: bool, kinds: Collection[Listed] = ()) -> None:
        if (browser := self._browser) and not (is_on and browser.kinds == kinds):
            self._browser = None
            await browser.close()
        if is_on and not self._browser:
            self._browser = Browser(self._interface, kinds)
            await self._browser.__aenter__()

    def tables(self) -> list[FoundTable]:
        return self._browser.tables() if self._browser else []

    def addresses_of(self, key: bytes) -> list[Address]:
        return self._browser.addresses_of(key) if self._browser else []

    async def follow_addresses(self) -> str | None:
        if self._look_at_addresses() or not (old := self._chosen):
            return None
        for new in own_addresses():
            if _may_replace(old, new):
                with suppress(PortTaken, UsageError):
                    await self._move_to(new)
                    return f"Your address has changed from {old.ip} to {new.ip}."
        return None

    async def close(self) -> None:
        await asyncio.gather(self._announcer.close(), self.browse(False))

    def _look_at_addresses(self) -> bool:
        """False if the chosen one has gone."""
        try:
            self.hosts = local_hosts(self._interface)
        except UsageError:
            self.problem = (
                f"This machine no longer has {self._interface}, the address given with "
                "--interface. Connect to that network again, or `quit` and start without it."
            )
            return False
        is_alone = not self._interface and is_loopback(self.hosts[0])
        self.problem = NO_NETWORK if is_alone else None
        return True

    async def _move_to(self, new: OwnAddress) -> None:
        if self._listening:
            listener, port = self._listening
            await listener.start(str(new.ip), port)
        browser, stale = self._browser, self._announcer
        self._chosen, self._interface = new, str(new.ip)
        self._announcer = Announcer(self._interface)
        if self._advertised:
            self._announcer.announce(*self._advertised)
        self._look_at_addresses()
        await asyncio.gather(stale.close(), self.browse(False))
        await self.browse(browser is not None, browser.kinds if browser else ())


def _may_replace(old: OwnAddress, new: OwnAddress) -> bool:
    is_alike = (new.adapter, new.ip.version) == (old.adapter, old.ip.version)
    return is_alike and new.ip.is_link_local == old.ip.is_link_local
