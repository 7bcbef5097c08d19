"""Playing on against bots from a position of a review."""

import random
import re

from p2pspite.bots.registry import Registry
from p2pspite.rules import Game, View
from p2pspite.rules.position import position
from p2pspite.session.local import LocalSession, new_game
from p2pspite.session.news import News, Topic
from p2pspite.session.table import Setup


class Practice(LocalSession):
    """A game from a position. The hidden cards are guessed for each try, and nothing is saved."""

    _setup, _title = Setup.PRACTICE, "Practice"

    def __init__(
        self, view: View, name: str, bots: list[str], registry: Registry, pace: float
    ) -> None:
        """`bots` has one for each seat."""
        seats = len(view.players)

        def turned(found: re.Match[str]) -> str:
            return f"p{(int(found[1]) - 1 - view.seat) % seats + 1}"

        # The person has the first seat in a game against bots. The first line has the rules.
        rules, _, table = str(view).partition("\n")
        turned_table = re.sub(r"\bp([1-9])\b", turned, table)
        self._view = position(f"{rules}\n{turned_table}").view(0)
        rivals = [*bots[view.seat + 1 :], *bots[: view.seat]]
        super().__init__(new_game(view.rules, name, rivals, None), registry, pace)

    def _first_position(self) -> Game:
        return self._view.sample(random.Random(self._saved.record.seed))

    def _greeting(self) -> list[News]:
        return [Topic.PRACTICE.of()]

    def _save(self, has_left: bool = False) -> None:
        """A record starts from a deal, so this game can have none."""
