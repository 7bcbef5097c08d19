"""A tournament, as a front end is told of it."""

from dataclasses import dataclass
from enum import StrEnum

from p2pspite.session.table import ScoreRow

MIN_ENTRANTS = 3
TOO_FEW_ENTRANTS = f"It takes at least {MIN_ENTRANTS} entrants to start."


@dataclass(frozen=True)
class RoundTable:
    """One table of the current round."""

    names: tuple[str, ...]
    outcome: str = ""  # in words, once there is one
    waits_for: tuple[str, ...] = ()  # who is away, or has yet to sit down
    is_signed: bool = False  # its result, which no ruling can then change


class TieBreak(StrEnum):
    """What parts those who are level on points, in the order in which it is tried."""

    ENCOUNTER = "on the direct encounter"
    PLAY_OFF = "in a play-off"
    RECORD = "on wins and then on opponents' points"


@dataclass(frozen=True)
class TournamentState:
    """The standings, the round in progress, and this person's part in it."""

    title: str
    round: int  # 0 before the first
    rounds: int
    wanted: int  # it starts when this many have entered
    standings: tuple[ScoreRow, ...]  # best first
    winners: tuple[str, ...] = ()  # once it is over
    tables: tuple[RoundTable, ...] = ()  # of this round
    decided_by: TieBreak | None = None  # if the leaders are level on points
    is_short_of_players: bool = False  # for the next round
    has_another_round: bool = True
    rulings: tuple[str, ...] = ()
    warning: str = ""
    join_command: str = ""
    is_over: bool = False
    is_organiser: bool = False
    is_entrant: bool = False
