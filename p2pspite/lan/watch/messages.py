"""What passes between a player and those who watch it. Only the game's statements are signed."""

from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from p2pspite.common.shapes import Shape
from p2pspite.lan.between.seat_queue import SeatQueue, Waiter
from p2pspite.lan.lobby.messages import Key, Lobby, Out
from p2pspite.protocol.snapshot import Holdup
from p2pspite.protocol.wire.opening import read_name

MAX_WATCHERS = 32  # at each player
MAX_NAMED = 64  # for the whole table


class Onlooker(NamedTuple):
    key: Key
    name: str
    is_waiting: bool


class Introduction(Shape, frozen=True, tag="watcher"):
    """All that a watcher ever says."""

    name: str
    is_waiting: bool


class Showing(Shape, frozen=True, tag="showing"):
    """A game begins. With `is_fed`, its log follows."""

    opening: bytes
    addresses: Any
    may_announce: bool
    is_fed: bool


class Missing(Shape, frozen=True, tag="missing"):
    holdup: Holdup


class WatcherList(Shape, frozen=True, tag="crowd"):
    """Between players it names the sender's own watchers. To a watcher it names them all."""

    onlookers: Annotated[tuple[Onlooker, ...], Meta(max_length=MAX_NAMED)]
    seat_queue: SeatQueue

    def cleaned(self) -> "WatcherList":
        seat_queue = self.seat_queue
        queue = tuple(Waiter(key, read_name(name)) for key, name in dict(seat_queue.queue).items())
        onlookers = tuple(each._replace(name=read_name(each.name)) for each in self.onlookers)
        return WatcherList(onlookers, SeatQueue(seat_queue.seated, queue))


class Moved(Shape, frozen=True, tag="moved"):
    """That player has opened the table's next lobby."""

    host: Key
    addresses: Any


class Called(Shape, frozen=True, tag="called"):
    """The sender's lobby has a seat for this watcher."""


NOBODY = WatcherList((), SeatQueue())

FromFeeder = Showing | Lobby | Missing | WatcherList | Moved | Called | Out
FEED_KINDS = ("branch", "say", "proof")
