"""A match: who sits where in each game, and with which deal."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from p2pspite.bots.api import TIME_LIMIT
from p2pspite.bots.entry import BotEntry
from p2pspite.common.errors import UsageError
from p2pspite.rules import Rules

GAMES = 200
MAX_GAMES = 10**9
MAX_BOTS = 32


@dataclass(frozen=True)
class Match:
    """Who plays in each game of a match, and with which deal.

    Game number n depends on nothing but this, so games can be played anywhere, in any order.
    A bot is known by its place in `bots`, since a name may repeat.
    """

    bots: tuple[BotEntry, ...]
    rules: Rules
    games: int
    seed: int
    round_robin: bool = False
    time_limit: float = TIME_LIMIT
    in_process: bool = False
    traced: bool = False
    gauntlet: bool = False
    recorded: bool = False

    def check(self) -> None:
        if not 2 <= len(self.bots) <= MAX_BOTS:
            raise UsageError(f"Name at least two bots, and at most {MAX_BOTS}.")
        if self.seats > self.rules.max_players:
            raise UsageError(
                f"The {self.rules.name} rules seat at most {self.rules.max_players}. "
                "Name fewer bots, or add --round-robin or --gauntlet."
            )
        self.rules.check_seats(self.seats)

    @property
    def is_in_pairs(self) -> bool:
        return self.round_robin or self.gauntlet

    @property
    def seats(self) -> int:
        """Also the number of games in a row that share a deal."""
        return 2 if self.is_in_pairs else len(self.bots)

    def seating(self, game: int) -> tuple[int, ...]:
        """The bots in seat order."""
        deal, rotation = divmod(game, self.seats)
        lineup = self._lineups[deal % len(self._lineups)]
        return lineup[rotation:] + lineup[:rotation]

    def names(self, game: int) -> list[str]:
        return [self.bots[bot].name for bot in self.seating(game)]

    def deal_seed(self, game: int) -> int:
        return self._derive("deal", game // self.seats)

    def bot_seed(self, game: int, seat: int) -> int:
        return self._derive("bot", game, seat)

    def _derive(self, purpose: str, *numbers: int) -> int:
        """Through a hash, so that a bot's seed says nothing of the deal's."""
        text = " ".join(map(str, ("p2pspite arena", purpose, self.seed, *numbers)))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])

    @cached_property
    def _lineups(self) -> list[tuple[int, ...]]:
        lineups = combinations(range(len(self.bots)), self.seats)
        return [lineup for lineup in lineups if lineup[0] == 0 or not self.gauntlet]
