"""What a node can be told to do."""

from dataclasses import dataclass

from p2pspite.protocol.wire.statements import Position
from p2pspite.rules import Move


@dataclass(frozen=True)
class LinkUp:
    """A link has come up. Its number is its peer's in the opening, or any higher for a watcher."""

    link: int


@dataclass(frozen=True)
class LinkDown:
    link: int


@dataclass(frozen=True)
class Tick:
    """Time has passed: half a second. While the log stands still, compare notes with every link."""


@dataclass(frozen=True)
class Work:
    """Sign one thing that is owed. Give it again for as long as it brings events."""


@dataclass(frozen=True)
class Ready:
    """The active seat has chosen. Like `Decide`, it does nothing once the position has passed."""

    position: Position


@dataclass(frozen=True)
class Decide:
    """A seat's pass or move, for good. It is sent when its turn in the window comes."""

    position: Position
    seat: int
    move: Move
    bot: str = ""  # the public name of the one that chose it, if the seat is a person's


@dataclass(frozen=True)
class Hold:
    pass


@dataclass(frozen=True)
class SendChat:
    count: int  # higher each time, across crashes too
    text: str


@dataclass(frozen=True)
class VoteAgainst:
    """Vote to go on without those of these peers who are awaited. None takes a vote back."""

    peers: frozenset[int]


@dataclass(frozen=True)
class VoteByItself:
    """Vote unasked when the table's patience runs out, for a seat with no person at it."""

    is_on: bool


@dataclass(frozen=True)
class RuleOut:
    """Name those whom a tournament's organiser has put out. Only they are voted off."""

    peers: frozenset[int]


@dataclass(frozen=True)
class Compare:
    """Tell that link where this peer stands."""

    link: int


@dataclass(frozen=True)
class Sight:
    """Give what a third party can tell of the game."""


@dataclass(frozen=True)
class Leave:
    pass


@dataclass(frozen=True)
class MakeRecord:
    pass


@dataclass(frozen=True)
class FeedWatchers:
    """Give the messages that take a watcher from where the last ones left it to the present."""


Command = (
    LinkUp
    | LinkDown
    | Tick
    | Work
    | Ready
    | Decide
    | Hold
    | SendChat
    | VoteAgainst
    | VoteByItself
    | RuleOut
    | Compare
    | Sight
    | Leave
    | MakeRecord
    | FeedWatchers
)
