"""What a front end is told as it happens, beside the state."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, unique
from typing import Any, Protocol

from p2pspite.rules import Event


@dataclass(frozen=True)
class Chat:
    """A line that somebody has said."""

    name: str
    text: str

    def __str__(self) -> str:
        return f"<{self.name}> {self.text}"


@unique
class Topic(Enum):
    """What can happen at a table besides a move, each with its words."""

    RESUMED = "Your game goes on."
    PRACTICE = "Practice from here, with the hidden cards dealt afresh."
    NEW_DEAL = "A new deal."
    UNDONE = "You take back your last move."

    SAT_DOWN = "{} sits down."
    GOT_UP = "{} is no longer at the table."
    RENAMED = "{} is now {}."
    REMOVED = "You removed {}, who cannot join again."
    WATCHING = "{} is watching."
    IN_LINE = "{} is waiting for a seat."
    TERMS_CHANGED = "The host changed the table. {}"
    LINED_UP = "{}"
    HOUSE_RULE = "House rule: {}"
    SCORE_CLEARED = "The score starts afresh."
    OTHER_SCORE = "The host gives another score than your records do."
    NO_TIME_TO_READ = "The host gave you no time to read. You sign in {} seconds."
    HOST_LOST = "Lost the link to the host. Trying for {} s."
    HOST_BACK = "The link to the host is back."

    SHUFFLED = "The cards are shuffled."
    VERIFIED = "Shuffle verified: {} players shuffled, and every proof holds."
    DEALT_AFRESH = "{}. Every hidden card is dealt afresh."
    HELD = "{} holds the table."
    TIME_RAN_OUT = "Your time ran out, so a safe move is made for you."
    CHEATED = "{} The record has proof."
    NOT_HERE_YET = "{} is not here yet."
    DROPPED = "Lost the link to {}. The game waits for them."
    QUIT = "{} closed the game, and can resume it."
    ELSEWHERE = "{} is at another table."
    CAME_BACK = "{} came back."
    LEFT = "{} gives up their seat."
    HANDED_A_SEAT = "You now play {}'s seat, with its cards."
    DOZES = "{} is away, so a bot plays that seat until they are back."
    GUEST_LEFT = "{} has gone, and a bot plays that seat."

    CONFIRMED = "The result is confirmed."
    WON_WITHOUT_YOU = "The game is over: {} wins."
    WANTS_REMATCH = "{} wants a rematch."
    WENT_HOME = "{} has gone home."
    UNREACHABLE = "{} cannot be reached."
    OPENED_ANOTHER = "{} has opened another table."

    def of(self, *about: object, is_shared: bool = False) -> "Notice":
        return Notice(self.value.format(*about), self, about, is_shared)


@dataclass(frozen=True)
class Notice:
    """One line for the log. With no topic it is a problem, in the words of whatever met it."""

    text: str
    topic: Topic | None = None
    about: tuple[object, ...] = ()
    is_shared: bool = False  # with this program's guests


@dataclass(frozen=True)
class Milestone:
    """A line of `--json` output. Screens ignore these."""

    fields: dict[str, Any]


News = Event | Chat | Notice | Milestone
NewsListener = Callable[[list[News]], None]


class Report(Protocol):
    """Says that something has changed, with any news of it."""

    def __call__(self, *news: News) -> None: ...
