"""What a player asks for when opening, joining or resuming a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from p2pspite.bots.registry import Registry
from p2pspite.net.tcp import TcpTransport
from p2pspite.net.transport import Transport
from p2pspite.protocol.wire.lineup import NO_LINEUP, Lineup
from p2pspite.protocol.wire.opening import Terms
from p2pspite.protocol.wire.table_settings import TableSettings
from p2pspite.rules import Rules, load_rules


@dataclass(frozen=True)
class TableOptions(TableSettings):
    """A player's choices. The table's settings count only if they host."""

    nickname: str
    registry: Registry
    code: str | None = None
    interface: str | None = None
    port: int = 0
    guest_port: int = 0  # for browsers; with 0, the usual one
    autoplay: str | None = None
    record: Path | None = None
    unattended: bool = False  # nobody is watching: give up on a lost game, and exit at its end
    waits: bool = False  # for a seat, if the table has none
    in_tournament: bool = False
    transport: Callable[[str | None], Transport] = TcpTransport  # given the interface
    # The rest are the host's to choose.
    rules: Rules = field(default_factory=load_rules)
    table: str | None = None
    bots: Sequence[str] = ()
    announce: bool = True
    lineup: Lineup = NO_LINEUP

    def check_autoplay(self) -> None:
        """Not for `resume`, whose journal may bring the bot."""
        if self.autoplay:
            self.registry.admit(self.autoplay, is_public=False)

    def terms(self, table: str) -> Terms:
        return Terms(table, self.rules, lineup=self.lineup, **self.settings)
