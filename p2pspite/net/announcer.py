"""Telling the LAN that a table, or a player of a game in progress, is here."""

import asyncio
import secrets
from typing import TYPE_CHECKING

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_TABLE_NAME
from p2pspite.common.versions import PROTOCOL
from p2pspite.crypto.identity import fingerprint
from p2pspite.net.addresses import local_hosts
from p2pspite.net.mdns import SERVICE, MdnsService
from p2pspite.net.table_info import TableInfo

if TYPE_CHECKING:
    from zeroconf import Zeroconf


class Announcer(MdnsService):
    """Advertises this player, and any table that it lists, by mDNS."""

    def __init__(self, interface: str | None) -> None:
        super().__init__(interface)
        self._port = 0
        self._text: dict[str, str] = {}
        self._changed = asyncio.Event()

    def announce(self, port: int, key: bytes, info: TableInfo | None) -> None:
        """Start or update the advertisement, in the background.

        With no `info` it lists no table, but lets the holder of `key` be found on any address.
        """
        text = {"version": str(PROTOCOL), "fingerprint": fingerprint(key)}
        if info is not None:
            text |= {
                info.kind.value: info.table[:MAX_TABLE_NAME],
                "seats": str(info.seats),
                "taken": str(info.taken),
                "rules": info.rules[:MAX_TABLE_NAME],
            }
        if (port, text) != (self._port, self._text):
            self._port, self._text = port, text
            self._changed.set()
        self._start()

    async def _serve(self, zeroconf: "Zeroconf") -> None:
        from zeroconf import ServiceInfo

        try:
            hosts = local_hosts(self._interface)
        except UsageError:
            return
        name = f"p2pspite-{secrets.token_hex(8)}"

        def current() -> ServiceInfo:
            self._changed.clear()
            return ServiceInfo(
                SERVICE,
                f"{name}.{SERVICE}",
                port=self._port,
                properties={key: text.encode(errors="replace") for key, text in self._text.items()},
                server=f"{name}.local.",
                parsed_addresses=hosts,
            )

        # A random name cannot clash, so the second of probing for a clash is skipped.
        await (await zeroconf.async_register_service(current(), cooperating_responders=True))
        while True:
            await self._changed.wait()
            await (await zeroconf.async_update_service(current()))
