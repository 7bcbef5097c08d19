"""What a session tells a front end: one small frozen state for each stage.

A state holds no clock, only the seconds that were left when it was made.
"""

from enum import StrEnum
from typing import Any, ClassVar

from msgspec import Struct, structs

from p2pspite.rules import Move, View
from p2pspite.session.standings import TournamentState
from p2pspite.session.table import Ending, Holdup, Lesson, Own, Presence, SeatState, Setup, Table

NO_HOLDUP = Holdup()
READING_PACE = 3.0  # against bots, from this pace on, no words go before they can be read


class Stage(StrEnum):
    """`lan/lifecycle.py` declares which can follow which."""

    FINDING = "finding"
    LOBBY = "lobby"
    DEALING = "dealing"
    PLAYING = "playing"
    BETWEEN_GAMES = "between games"
    REJOINING = "rejoining"
    WATCHING = "watching"
    STANDINGS = "standings"


class State(Struct, frozen=True, kw_only=True):
    """What every stage has. A stage that has no such thing answers the properties with nothing."""

    stage: ClassVar[Stage]
    own: Own
    table: Table
    tournament: TournamentState | None = None
    trouble: str = ""  # why the table or the tournament cannot be reached

    @property
    def view(self) -> View | None:
        """Its `legal` is empty unless `Choose` would take a move now."""
        return None

    @property
    def ending(self) -> Ending | None:
        return None

    @property
    def holdup(self) -> Holdup:
        return NO_HOLDUP

    @property
    def lesson(self) -> Lesson | None:
        return None

    @property
    def is_host(self) -> bool:
        """Whether a `HostCommand` would be carried out."""
        return False

    @property
    def seats(self) -> tuple[SeatState, ...]:
        return self.table.seats

    @property
    def own_seat(self) -> int | None:
        return next((seat for seat, seated in enumerate(self.seats) if seated.you), None)

    @property
    def is_onlooker(self) -> bool:
        """Whether `view` is the public one, which has no hand."""
        is_off = any(seat.you and seat.presence is Presence.VOTED_OFF for seat in self.seats)
        is_covered = self.own.is_shared and self.own_seat is None
        return is_off or is_covered or self.stage is Stage.WATCHING

    @property
    def is_on_lan(self) -> bool:
        return self.own.setup is Setup.LAN

    @property
    def may_chat(self) -> bool:
        """And read it. One with no seat can if they are a guest, whose lender has one."""
        is_open = self.own.lender and self.table.settings.open_chat and not self.tournament
        return self.is_on_lan and (self.own_seat is not None or bool(is_open and self.seats))

    @property
    def waits_for_reading(self) -> bool:
        return not self.is_on_lan and self.table.settings.pace >= READING_PACE


class Finding(State, frozen=True, kw_only=True):
    """Looking for a table, or calling one. Nobody is at its `table` yet."""

    stage = Stage.FINDING
    doing: str


class Lobby(State, frozen=True, kw_only=True):
    """Before the deal."""

    stage = Stage.LOBBY
    is_host: bool
    capacity: int | None  # the table deals by itself when this many are seated
    waiting_for: tuple[str, ...]  # whose seats are kept, and who have yet to sit down
    deals_soon: bool  # the deal waits only for players to read the last change
    deals_when_ready: bool = False  # it waits only for those in `waiting_for`
    join_command: str = ""
    other_addresses: tuple[str, ...] = ()  # to try in place of the one in `join_command`


class InGame(State, frozen=True, kw_only=True):
    """This player has a seat in a game that is not over."""

    holdup: Holdup = NO_HOLDUP
    progress: tuple[int, int] | None = None  # of a shuffle: the steps done, and in all
    is_alone: bool = False  # all the others are absent or idle, so leaving gives nobody a win
    resume_command: str = ""  # for a player who cannot find this one

    def fields(self) -> dict[str, Any]:
        return structs.asdict(self)


class Dealing(InGame, frozen=True, kw_only=True):
    """The first shuffle."""

    stage = Stage.DEALING


class Rejoining(InGame, frozen=True, kw_only=True):
    """Back after a crash or a quit, and yet to hear from another player."""

    stage = Stage.REJOINING
    view: View | None


class Playing(InGame, frozen=True, kw_only=True):
    """The cards are on the table."""

    stage = Stage.PLAYING
    view: View
    chosen: Move | None = None  # this player's, while it waits and can be taken back
    window_left: float | None = None  # seconds of the Spite window
    holds_left: int = 0
    clock_left: float | None = None  # seconds, of the active person's
    handovers: tuple[tuple[int, str], ...] = ()  # a seat, and a waiting guest who could have it
    can_undo: bool = False
    can_skip: bool = False
    lesson: Lesson | None = None


class Covered(InGame, frozen=True, kw_only=True):
    """A shared screen as the whole room may see it, with no hand."""

    stage = Stage.PLAYING
    view: View
    awaited: int | None  # the person whose turn it is
    shown: int | None  # the one who has the screen to themselves


class Ended(State, frozen=True, kw_only=True):
    """At the result, until the next lobby opens."""

    stage = Stage.BETWEEN_GAMES
    ending: Ending
    view: View | None
    is_host: bool = False  # of the next lobby
    ready: tuple[str, ...] = ()  # who has asked for a rematch
    next_host: str = ""  # whose lobby this player is waiting for
    giving_way: tuple[str, ...] = ()  # who sits out the next game
    gives_way: bool = False  # whether this player is one of them
    lesson: Lesson | None = None


class Watching(State, frozen=True, kw_only=True):
    """The table goes on, and this person has no seat at it."""

    stage = Stage.WATCHING
    view: View | None
    ending: Ending | None
    holdup: Holdup = NO_HOLDUP
    clock_left: float | None = None
    place_in_queue: int | None = None  # from 1; 0 until the table has given one
    is_out_of_sight: bool = False  # a game is on, and is not shown to them


class Standings(State, frozen=True, kw_only=True):
    """In a tournament, and at none of its tables. Its `table` has the terms, and no seats."""

    stage = Stage.STANDINGS
