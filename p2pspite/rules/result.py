"""How a game has ended."""

from enum import StrEnum
from typing import NamedTuple, Self


class Reason(StrEnum):
    """Why a game is over. Each equals its text, and prints as that text does."""

    STACK = "stack"
    STALEMATE = "stalemate"
    TURN_LIMIT = "turn-limit"
    FORFEIT = "forfeit"
    EXHAUSTED = "exhausted"
    # The rules never give these: they end a game at a table, or one player's part in it.
    ABANDONED = "abandoned"
    CHEAT = "cheat"
    REMOVED = "removed"
    LEFT = "left"

    @property
    def is_by_the_rules(self) -> bool:
        return self not in (Reason.ABANDONED, Reason.CHEAT, Reason.REMOVED, Reason.LEFT)

    def __repr__(self) -> str:
        return repr(self.value)


class _Pair(NamedTuple):
    winner: int | None
    reason: Reason


class Result(_Pair):
    """A pair of the winner and the reason. `partner` has won too, and is still in the game."""

    partner: int | None = None

    def __new__(cls, winner: int | None, reason: Reason, partner: int | None = None) -> Self:
        result = super().__new__(cls, winner, reason)
        result.partner = partner
        return result

    @property
    def winners(self) -> tuple[int, ...]:
        return in_order(self.winner, self.partner)

    def to_dict(self) -> dict[str, object]:
        """With `winners` only where there are two."""
        return self._asdict() | ({} if self.partner is None else {"winners": [*self.winners]})


def in_order(winner: int | None, partner: int | None) -> tuple[int, ...]:
    """Those of the two that there are."""
    return tuple(sorted(each for each in (winner, partner) if each is not None))
