"""Who has won how much, from the records in the data folder."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from p2pspite.crypto.identity import fingerprint
from p2pspite.protocol.summary import GameSummary, SeatSummary
from p2pspite.review.ratings import CountedGame, Who, ratings
from p2pspite.storage.identities import own_keys
from p2pspite.storage.record_index import RecordFile, RecordIndex

_GUEST = "guest:"  # before a guest's name, where a bot has its own


class PlayerRecord(NamedTuple):
    who: Who
    name: str
    games: int
    wins: int
    rating: float

    @property
    def is_bot(self) -> bool:
        return bool(self.who[1]) and not self.who[1].startswith(_GUEST)

    @property
    def fingerprint(self) -> str | None:
        """A bot or a guest has its owner's."""
        return fingerprint(self.who[0]) if self.who[0] else None


class Meetings(NamedTuple):
    other: PlayerRecord
    games: int
    wins: int
    losses: int  # the games that the other won


class History:
    """A game counts once, however many records it has, and for those who signed it.

    A game against bots on this machine counts for the account's first identity.
    """

    def __init__(self, index: RecordIndex) -> None:
        self.me: Who = (next(iter(own_keys()), b""), "")
        self._names: dict[Who, str] = {}
        counted = map(self._counted, _one_of_each(list(index.read.values())))
        self.games = [game for game in counted if len(game.players) > 1]
        played = Counter(who for game in self.games for who in game.players)
        won = Counter(game.winner for game in self.games)
        players = (
            PlayerRecord(who, self._names[who], played[who], won[who], round(rating, 2))
            for who, rating in ratings(self.games, index).items()
        )
        self.players = sorted(players, key=lambda each: (-each.rating, each.name, each.who))

    def head_to_head(self, who: Who) -> list[Meetings]:
        """The most often met first."""
        games = [game for game in self.games if who in game.players]
        met = Counter(other for game in games for other in game.players if other != who)
        beaten = Counter(other for game in games if game.winner == who for other in game.players)
        lost_to = Counter(game.winner for game in games)
        meetings = (
            Meetings(other, met[other.who], beaten[other.who], lost_to[other.who])
            for other in self.players
            if other.who in met
        )
        return sorted(meetings, key=lambda each: -each.games)

    def _counted(self, game: GameSummary) -> CountedGame:
        if game.is_local and game.seats[0].bot:  # from the arena
            return CountedGame((), None)
        seats = [
            self._who(seat) if seat.has_signed or game.is_local else None for seat in game.seats
        ]
        winner = None if game.winner is None else seats[game.winner]
        return CountedGame(tuple(dict.fromkeys(filter(None, seats))), winner)

    def _who(self, seat: SeatSummary) -> Who:
        name = seat.bot or seat.name.partition("#")[0] or seat.name
        who = seat.key or self.me[0], _GUEST + name if seat.is_lent else seat.bot or ""
        self._names[who] = name
        return who


def _one_of_each(files: Iterable[RecordFile]) -> list[GameSummary]:
    """The finished games, oldest first."""
    games: dict[bytes, GameSummary] = {}
    for file in sorted(files, key=lambda file: (file.played, file.name)):
        if (game := file.summary) and game.is_finished:
            first = games.setdefault(game.game, game)
            if game.is_confirmed and not first.is_confirmed:
                games[game.game] = game
    return list(games.values())
