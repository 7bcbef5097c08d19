"""Keeping zeroconf running on whatever addresses this machine has at the moment."""

import asyncio
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from p2pspite.common.errors import UsageError
from p2pspite.net.addresses import OwnAddress, own_addresses
from p2pspite.system import sockets

if TYPE_CHECKING:
    from zeroconf import Zeroconf
    from zeroconf.asyncio import AsyncZeroconf

SERVICE = "_p2pspite._tcp.local."
PORT = 5353
NO_NETWORK = (
    "This machine is not on a network, so only players on it can meet. "
    "Connect to the same Wi-Fi or switch as the others."
)

_LOOK_EVERY = 1.0


class MdnsService(ABC):
    """A background mDNS job, whose `_serve` starts afresh whenever the addresses change.

    `problem` says, with advice, why mDNS is not working. Nothing is raised.
    """

    def __init__(self, interface: str | None) -> None:
        self.problem: str | None = None
        self._interface = interface
        self._owned: list[OwnAddress] = []
        self._task: asyncio.Task[None] | None = None

    async def close(self) -> None:
        if (task := self._task) is not None:
            self._task = None
            task.cancel()
            await asyncio.wait([task])

    @abstractmethod
    async def _serve(self, zeroconf: "Zeroconf") -> None:
        """Use `zeroconf` until cancelled."""

    def _report(self, problem: str | None) -> None:
        self.problem = problem

    def _start(self) -> None:
        if self._task is None:
            self._task = asyncio.create_task(self._follow_addresses())

    async def _follow_addresses(self) -> None:
        while True:
            if (running := self._open()) is None:
                await asyncio.sleep(_LOOK_EVERY)
                continue
            serving = asyncio.create_task(self._serve(running.zeroconf))
            try:
                while self._addresses_are_unchanged():
                    await asyncio.sleep(_LOOK_EVERY)
            finally:
                serving.cancel()
                await asyncio.shield(_shut(running, serving))

    def _open(self) -> "AsyncZeroconf | None":
        from zeroconf.asyncio import AsyncZeroconf

        try:
            self._owned = own_addresses(self._interface)
            running = AsyncZeroconf(_multicast_hosts(self._owned)) if self._owned else None
        except UsageError as error:
            self._report(str(error))
            return None
        except (OSError, RuntimeError) as error:
            why = f"mDNS cannot start ({error})"
            if isinstance(error, OSError) and sockets.is_port_taken(error):
                why = f"Another program keeps UDP port {PORT} to itself"
            self._report(f"{why}, so tables cannot be found by name. Join by address instead.")
            return None
        alone = self._interface is None and all(own.ip.is_loopback for own in self._owned)
        self._report(NO_NETWORK if alone else None)
        return running

    def _addresses_are_unchanged(self) -> bool:
        try:
            return own_addresses(self._interface) == self._owned
        except (UsageError, OSError):
            return False


async def _shut(running: "AsyncZeroconf", serving: asyncio.Task[None]) -> None:
    await asyncio.wait([serving])
    await running.async_close()


def _multicast_hosts(owned: list[OwnAddress]) -> list[str]:
    """One address for each adapter and IP version."""
    chosen: dict[tuple[str, int], OwnAddress] = {}
    for own in owned:
        chosen.setdefault((own.adapter, own.ip.version), own)
    # IPv6 has no multicast on loopback.
    usable = [own for own in chosen.values() if own.ip.version == 4 or not own.ip.is_loopback]
    if not sockets.MIXES_MULTICAST:
        versions = {own.ip.version for own in usable if not own.ip.is_loopback}
        usable = [own for own in usable if own.ip.version == min(versions, default=4)]
    return [str(own.ip) for own in usable]
