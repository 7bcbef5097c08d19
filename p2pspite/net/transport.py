"""All that a table needs of a network. `tcp.py` is the real one; the tests have one in memory."""

from collections.abc import Collection, Sequence
from typing import Protocol

from p2pspite.net.addresses import Address
from p2pspite.net.dial import IsWanted, Reached
from p2pspite.net.discovery import FoundTable
from p2pspite.net.listener import Listener
from p2pspite.net.table_info import Listed, TableInfo


class Transport(Protocol):
    """A table's way to listen, dial, advertise and browse."""

    @property
    def hosts(self) -> list[str]:
        """The addresses at which others may reach this machine, best first."""

    @property
    def problem(self) -> str | None:
        """Why this machine can reach no other, with advice."""

    @property
    def search_problem(self) -> str | None:
        """Why advertising or browsing does not work, with advice."""

    async def listen(self, listener: Listener, port: int) -> int:
        """Gives the port, which is a free one if 0 was asked. Raises PortTaken."""

    async def connect(
        self, addresses: Sequence[Address], is_wanted: IsWanted, seconds: float
    ) -> Reached:
        """A private link to a listener that has proven a wanted key. Raises Unreachable."""

    def advertise(self, port: int, key: bytes, info: TableInfo | None) -> None:
        """With no `info` it lists no table, but lets the holder of `key` be found."""

    async def browse(self, is_on: bool, kinds: Collection[Listed] = ()) -> None:
        """While it is on, `addresses_of` follows all advertisements, and `tables` those kinds."""

    def tables(self) -> list[FoundTable]: ...

    def addresses_of(self, key: bytes) -> list[Address]: ...

    async def follow_addresses(self) -> str | None:
        """Call it now and then. Gives words for the player if it has had to move."""

    async def close(self) -> None: ...
