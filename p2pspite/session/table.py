"""The parts that a session's states are made of. All text in them is already cleaned."""

from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from p2pspite.protocol.wire.lineup import NO_LINEUP, Lineup
from p2pspite.protocol.wire.table_settings import USUAL, TableSettings
from p2pspite.rules import Move, Reason, Result, Rules
from p2pspite.rules.result import in_order

UNCONFIRMED = "It is not confirmed: too few of the players have countersigned it."


class Presence(StrEnum):
    HERE = "here"
    DROPPED = "dropped"  # the link is dead
    QUIT = "quit"  # they closed the program, and can resume
    ELSEWHERE = "elsewhere"  # their program answers, and is at another table
    AWAY = "away"  # their program is here, and their browser is asleep or closed
    GONE = "gone"  # they left the game
    VOTED_OFF = "left behind"  # the others voted to go on without them


@dataclass(frozen=True)
class SeatState:
    """Who has a seat."""

    name: str
    bot: bool = False
    you: bool = False
    fingerprint: str = ""
    warning: str = ""  # for instance, that a known nickname comes with a new key
    presence: Presence = Presence.HERE
    points: int = 0  # the running score over rematches
    lender: str = ""  # whose machine holds the seat, if it is a lent one
    guest: str = ""  # the name under which this player's own program lends it, if it does


@dataclass(frozen=True)
class ScoreRow:
    """One line of a score, or of the standings."""

    name: str
    points: int
    games: int = 0  # these two are not kept against bots
    wins: int = 0
    you: bool = False
    note: str = ""
    place: int = 0  # in a tournament, from 1; those who are level share one
    faults: int = 0  # the games of a tournament that a bot has lost by one


class Table(NamedTuple):
    """What no move changes: the terms, and who is there."""

    name: str
    rules: Rules
    settings: TableSettings = USUAL
    seats: tuple[SeatState, ...] = ()  # in joining order in the lobby, then in seat order
    score: tuple[ScoreRow, ...] = ()  # best first, with those who no longer have a seat
    champion: str = ""  # who has won the match
    watchers: tuple[str, ...] = ()
    queue: tuple[str, ...] = ()  # who waits for a seat, first in line first
    place: int = 0  # in that line, from 1, of the guest who is shown it
    lineup: Lineup = NO_LINEUP


class Setup(StrEnum):
    """What kind of game it is."""

    BOTS = "bots"
    PRACTICE = "practice"  # nothing is saved, and nothing lost by leaving
    TUTORIAL = "tutorial"
    LAN = "LAN"


class Own(NamedTuple):
    """What this person keeps from one stage to the next."""

    setup: Setup
    autoplay: str | None = None  # the bot or the guest who is playing their seat
    guests: tuple[str, ...] = ()  # theirs, whether or not they have a seat yet
    lending_id: str = ""  # of the game or tournament to which those guests can come back
    lender: str = ""  # whose program this is, if they are a guest at it
    is_shared: bool = False  # several people play at this screen


class Holdup(NamedTuple):
    """Whom a game waits for, and how the vote to go on without them stands."""

    awaited: tuple[int, ...] = ()  # seats that are absent or idle, and can be voted off
    slow_to_vote: tuple[int, ...] = ()  # seats that are here, and owe only an overdue vote
    # The seats that must all vote to go on without `awaited`, or with none awaited without this
    # player. Empty if they would be too few.
    voters: tuple[int, ...] = ()
    votes: tuple[tuple[int, tuple[int, ...]], ...] = ()  # (a seat, the seats it wants removed)
    overdue: bool = False  # this player has been idle for long enough to be voted off
    allows_votes: bool = True  # a resumed game of version 1 has none


class Lesson(NamedTuple):
    """A step of the tutorial: why, and which move."""

    move: str  # a pattern; empty if there is nothing to do
    text: str = ""
    typed: str = ""
    keys: str = ""  # the same move on the full screen

    def asks_for(self, move: Move) -> bool:
        return fnmatch(str(move), self.move)


@dataclass(frozen=True)
class Ending:
    """How a game ended for this person."""

    winner: int | None
    reason: Reason
    message: str = ""  # plain words, where the reason is not one of the rules'
    digest: str | None = None
    culprit: int | None = None
    record: Path | None = None
    confirmed: bool = False  # whether enough of a LAN table has countersigned the result
    partner: int | None = None  # who has won too

    @staticmethod
    def of(result: Result, record: Path | None = None) -> "Ending":
        return Ending(*result, record=record, partner=result.partner)

    @staticmethod
    def signed(result: Result, digest: str, is_confirmed: bool) -> "Ending":
        """That of a LAN game."""
        words = "" if is_confirmed else UNCONFIRMED
        return Ending(*result, words, digest, confirmed=is_confirmed, partner=result.partner)

    @property
    def winners(self) -> tuple[int, ...]:
        return in_order(self.winner, self.partner)

    @property
    def allows_rematch(self) -> bool:
        return self.reason.is_by_the_rules
