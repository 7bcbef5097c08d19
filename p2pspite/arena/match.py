"""A match: who sits where in each game, and with which deal."""

import hashlib
import secrets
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


def new_seed() -> int:
    """Too large for a bot to guess, and still exact in any reader of JSON."""
    return secrets.randbits(53)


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
    pairs: tuple[tuple[int, int], ...] = ()  # of a contest: each in turn plays the same deals

    def check(self) -> None:
        if not 2 <= len(self.bots) <= MAX_BOTS:
            raise UsageError(f"Name at least two bots, and at most {MAX_BOTS}.")
        if self.rules.partners and (self.is_in_pairs or self.seats not in (4, 6)):
            raise UsageError(
                "With partners, name the 4 or 6 bots of one table in seat order, with no "
                "--round-robin or --gauntlet. In `a b a b`, a pair of a meets a pair of b."
            )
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

    @property
    def rivals(self) -> int:
        """How many each seat has."""
        return self.seats - 1 - self.rules.partners

    @property
    def games_in_a_cycle(self) -> int:
        """After so many, every pair has had as many deals as any other, from both seats."""
        return self.seats * len(self._lineups)

    @property
    def games_per_pair(self) -> int:
        return self.games // max(1, len(self.pairs))

    @property
    def is_trusting(self) -> bool:
        """Whether a bot runs with no confinement."""
        return self.in_process or any(bot.confinement.trust or bot.given for bot in self.bots)

    def rotation(self, game: int) -> int:
        return self._in_its_pair(game) % self.seats

    def seating(self, game: int) -> tuple[int, ...]:
        """The bots in seat order."""
        rotation, lineups = self.rotation(game), self.pairs or self._lineups
        lineup = lineups[game // (self.games_per_pair if self.pairs else self.seats) % len(lineups)]
        return lineup[rotation:] + lineup[:rotation]

    def names(self, game: int) -> list[str]:
        return [self.bots[bot].name for bot in self.seating(game)]

    def deal_seed(self, game: int) -> int:
        return self._derive("deal", self._in_its_pair(game) // self.seats)

    def bot_seed(self, game: int, seat: int) -> int:
        return self._derive("bot", self._in_its_pair(game), seat)

    def _in_its_pair(self, game: int) -> int:
        return game % self.games_per_pair if self.pairs else game

    def _derive(self, purpose: str, *numbers: int) -> int:
        """Through a hash, so that a bot's seed says nothing of the deal's."""
        text = " ".join(map(str, ("p2pspite arena", purpose, self.seed, *numbers)))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])

    @cached_property
    def _lineups(self) -> list[tuple[int, ...]]:
        lineups = combinations(range(len(self.bots)), self.seats)
        return [lineup for lineup in lineups if lineup[0] == 0 or not self.gauntlet]
