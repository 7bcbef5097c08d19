"""What a player asks for when opening, joining or resuming a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from p2pspite.bots.registry import Registry
from p2pspite.net.tcp import TcpTransport
from p2pspite.net.transport import Transport
from p2pspite.protocol.timing import DEFAULT_PACE, DEFAULT_PATIENCE
from p2pspite.rules import Rules, load_rules


@dataclass(frozen=True)
class TableOptions:
    nickname: str
    registry: Registry
    code: str | None = None
    interface: str | None = None
    port: int = 0
    autoplay: str | None = None
    record: Path | None = None
    unattended: bool = False  # nobody is watching: give up on a lost game, and exit at its end
    transport: Callable[[str | None], Transport] = TcpTransport  # given the interface
    # The rest are the host's to choose.
    rules: Rules = field(default_factory=load_rules)
    table: str | None = None
    seats: int | None = None
    bots: Sequence[str] = ()
    pace: float = DEFAULT_PACE
    patience: float = DEFAULT_PATIENCE
    hints: bool = True
    announce: bool = True
