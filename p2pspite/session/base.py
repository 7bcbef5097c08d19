"""What a front end needs of a game, whether it is on this machine or on the LAN.

A front end runs `Session.run` as a task, draws `Session.state` whenever a listener is called,
and calls the session's methods. They return at once, or raise a SpiteError that says why not.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NoReturn

from p2pspite.common.errors import SpiteError
from p2pspite.protocol.timing import DEFAULT_PACE, DEFAULT_PATIENCE
from p2pspite.rules import Event, Move, Reason, Rules, View

HOLD_SECONDS = 5.0
NO_VOTES = "Nobody can be voted off a table that has an older p2pspite at it."
UNCONFIRMED = "It is not confirmed: too few of the players have countersigned it."


class Stage(StrEnum):
    CONNECTING = "connecting"
    LOBBY = "lobby"
    DEALING = "dealing"
    PLAYING = "playing"
    OVER = "over"


class Presence(StrEnum):
    HERE = "here"
    DROPPED = "dropped"  # the link is dead
    QUIT = "quit"  # they closed the program, and can resume
    GONE = "gone"  # they left the game
    VOTED_OFF = "voted off"


@dataclass(frozen=True)
class SeatState:
    """Who sits somewhere. All text is already cleaned."""

    name: str
    bot: bool = False
    you: bool = False
    fingerprint: str = ""
    warning: str = ""  # for instance, that a known nickname comes with a new key
    presence: Presence = Presence.HERE
    wins: int = 0  # the running score over rematches


@dataclass(frozen=True)
class Ending:
    winner: int | None
    reason: Reason
    message: str = ""  # plain words, where the reason is not one of the rules'
    digest: str | None = None
    culprit: int | None = None
    record: Path | None = None
    confirmed: bool = False  # whether enough of a LAN table has countersigned the result

    @property
    def allows_rematch(self) -> bool:
        return self.reason.is_by_the_rules


@dataclass(frozen=True)
class TableState:
    stage: Stage
    rules: Rules
    table: str = ""
    seats: tuple[SeatState, ...] = ()  # in joining order in the lobby, then in seat order
    capacity: int | None = None  # the table deals by itself when this many are seated
    hosting: bool = False  # whether this player can change the lobby
    networked: bool = False
    join_command: str = ""
    pace: float = DEFAULT_PACE
    patience: float = DEFAULT_PATIENCE
    hints: bool = True
    caveat: str = ""  # what the table lacks because of an older program, and who should upgrade
    deals_soon: bool = False  # the deal waits only for guests to see the last change
    allows_votes: bool = True
    view: View | None = None  # `view.legal` is empty unless `choose` would take a move now
    progress: tuple[int, int] | None = None  # shuffle steps done, and in all
    window_closes: float | None = None  # by time.monotonic(), while the Spite window counts down
    holds_left: int = 0
    awaited: tuple[int, ...] = ()  # seats that are absent or idle, and can be voted off
    votes: tuple[tuple[int, tuple[int, ...]], ...] = ()  # (a seat, the seats it wants removed)
    overdue: bool = False  # this player has been idle for long enough to be voted off
    waiting_for: tuple[str, ...] = ()  # who has yet to open a rematch, or to sit down for it
    autoplay: str | None = None  # the bot that is playing this player's seat
    can_undo: bool = False
    coach: str = ""  # in the tutorial, what to do next and why
    ending: Ending | None = None


@dataclass(frozen=True)
class Chat:
    name: str
    text: str


@dataclass(frozen=True)
class Notice:
    """One line for the log."""

    text: str


@dataclass(frozen=True)
class Milestone:
    """A line of `--json` output. Screens ignore these."""

    fields: dict[str, Any]


News = Event | Chat | Notice | Milestone


class Session(ABC):
    def __init__(self, state: TableState) -> None:
        self.state = state
        self._listeners: list[Callable[[list[News]], None]] = []

    def listen(self, listener: Callable[[list[News]], None]) -> None:
        """Call `listener` on the event loop after each change of `state`, with any news."""
        self._listeners.append(listener)

    def publish(self, *news: News, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        for listener in self._listeners:
            listener(list(news))

    @abstractmethod
    async def run(self) -> None:
        """Play until `close`. A finished game stays in Stage.OVER, ready for a rematch."""

    @abstractmethod
    def close(self) -> None:
        """Make `run` return soon. An unfinished game can be resumed."""

    @abstractmethod
    def choose(self, move: Move) -> None:
        """Make one of `state.view.legal`, or raise IllegalMove.

        On another player's turn `legal` is `pass` and this player's Spites, if they hold one that
        can be played. A Spite chosen then is played when the window closes, and a window that
        closes with no choice made is a pass.
        """

    @abstractmethod
    def hold(self) -> None:
        """Keep the Spite window open for HOLD_SECONDS more."""

    @abstractmethod
    def autoplay(self, bot: str | None) -> None:
        """Hand this seat to a bot, or with None take it back."""

    @abstractmethod
    def leave(self) -> None:
        """Give up the seat for good, and close."""

    @abstractmethod
    def rematch(self) -> None:
        """Play again at the same table, once the game is over."""

    def undo(self) -> None:
        _refuse("Moves can be taken back only in a game against bots.")

    def say(self, text: str) -> None:
        _refuse("There is nobody to chat with in a game against bots.")

    def vote(self, seats: tuple[int, ...]) -> None:
        """Vote to go on without these seats. No seats withdraws the vote."""
        _refuse("There is nobody to vote off in a game against bots.")

    def add_bot(self, name: str) -> None:
        _refuse(_HOST_ONLY)

    def remove(self, seated: int) -> None:
        _refuse(_HOST_ONLY)

    def configure(
        self, rules: Rules | None = None, pace: float | None = None, hints: bool | None = None
    ) -> None:
        _refuse(_HOST_ONLY)

    def deal(self) -> None:
        _refuse(_HOST_ONLY)


_HOST_ONLY = "Only the host of a table can do that, before the deal."


def _refuse(why: str) -> NoReturn:
    raise SpiteError(why)
