"""A table's score. Each opening carries it forward, so one record gives it whole."""

from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.common.shapes import one_of, sized
from p2pspite.common.text import MAX_NAME, clean
from p2pspite.crypto.identity import KEY_SIZE
from p2pspite.rules import Rules

MAX_LINES = 24  # so that the opening stays within its size

_Count = Annotated[int, Meta(ge=0, le=2**40)]


class ScoreLine(NamedTuple):
    """One player's score in a match.

    A person goes by their key, and a bot or a guest by its owner's key and its name there.
    """

    key: Annotated[bytes, sized(KEY_SIZE)]
    name: str
    is_bot: bool
    games: _Count = 0
    wins: _Count = 0
    points: _Count = 0
    is_lent: bool = False
    own_name: str = ""  # a guest's at their lender, where the table shows them under another

    @property
    def guest(self) -> str | None:
        return self.own_name or self.name if self.is_lent else None

    @property
    def who(self) -> tuple[bytes, str, bool]:
        """A bot and a guest of one owner may have the same name."""
        return self.key, self.name if self.is_bot else self.guest or "", self.is_bot

    def to_wire(self) -> list[object]:
        return list(self if self.own_name else self[:-1] if self.is_lent else self[:-2])


Score = tuple[ScoreLine, ...]  # best first

_ON_THE_WIRE = Annotated[Score, Meta(max_length=MAX_LINES)]


def read_score(value: object) -> Score:
    lines: Score = one_of(value, _ON_THE_WIRE)
    return tuple(
        line._replace(
            name=clean(line.name, MAX_NAME) or "player", own_name=clean(line.own_name, MAX_NAME)
        )
        for line in lines
    )


def score_after(
    before: Score, seats: Sequence[ScoreLine], winners: Collection[int], points: int
) -> Score:
    """`seats` says who played, in seat order. Past the limit, the lowest of the absent drop out."""
    lines = {line.who: line for line in before}
    for seat, player in enumerate(seats):
        old, has_won = lines.get(player.who, player), seat in winners
        wins, total = (old.wins + 1, old.points + points) if has_won else (old.wins, old.points)
        lines[player.who] = player._replace(games=old.games + 1, wins=wins, points=total)
    ranked = sorted(
        lines.values(), key=lambda line: (-line.points, -line.wins, line.name, line.key)
    )
    present = {player.who for player in seats}
    absent = [line for line in ranked if line.who not in present][MAX_LINES - len(present) :]
    return tuple(line for line in ranked if line not in absent)


def champion(score: Score, rules: Rules) -> str:
    """Whoever has won the match, where the rules make it one."""
    return rules.champion([(line.name, line.points) for line in score])
