"""Who has won how much, from the records in the data folder."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import fingerprint
from p2pspite.protocol.records.summary import GameSummary, SeatSummary
from p2pspite.review.outcome import Settled, outcome_of
from p2pspite.review.ratings import START, RatedGame, Who, ratings
from p2pspite.storage.holdups import holdup_path, read_holdup
from p2pspite.storage.identities import own_keys
from p2pspite.storage.json_file import UnreadableFile
from p2pspite.storage.record_index import RecordFile, RecordIndex
from p2pspite.storage.saved_game import saved_games
from p2pspite.storage.settings import load_settings


class PlayerRecord(NamedTuple):
    """One player's games, wins and rating."""

    who: Who
    name: str
    games: int
    wins: int
    abandoned: int
    rating: int
    is_met: bool  # at a table with a player of this folder, as against only watched

    @property
    def is_bot(self) -> bool:
        return self.who[1] == "bot"

    @property
    def fingerprint(self) -> str | None:
        """A bot or a guest has its owner's."""
        return fingerprint(self.who[0]) if self.who[0] else None


class Meetings(NamedTuple):
    other: PlayerRecord
    games: int
    wins: int
    losses: int  # the games that the other won


class CountedGame(NamedTuple):
    players: Sequence[Who]
    winners: Sequence[Who]
    losers: Sequence[Who]
    counted: Sequence[Who]  # all, or if the rest played on out of sight, the losers
    teams: Sequence[tuple[Sequence[Who], bool]] = ()  # with partners: each, and whether it lost

    def rivals_of(self, who: Who) -> set[Who]:
        others = [team for team, _ in self.teams if who not in team]
        return set(chain(*others) if self.teams else self.players) - {who}


class History:
    """Players' games, wins and ratings, from the records in the data folder.

    A game counts once, however many records it has, and for those who signed it.
    A game against bots on this machine counts for the account's first identity.
    """

    def __init__(self, index: RecordIndex) -> None:
        self.unreadable = {file.path: file.problem for file in index.read.values() if file.problem}
        keys = own_keys(self.unreadable)
        self.me: Who = (next(iter(keys), b""), "person", "")
        self.games: list[CountedGame] = []
        self._rated_games: list[RatedGame] = []
        self.owners: dict[bytes, str] = {}  # the name of the person behind each key
        self._own = {b"", *keys}
        self._names: dict[Who, str] = {}
        self._met: set[Who] = set()
        self._abandoned = Counter[Who]()
        for files, records in _by_game(index):
            # Copies of one log with the same leaves have nothing to contradict each other with.
            differ = len(records) > 1 and len({(each.end, each.leavers) for each in records}) > 1
            convicted = index.convicted_by(files) if differ and not records[0].is_local else set()
            outcome = outcome_of(records, convicted, self._own)
            self._count(outcome)
            if not outcome.is_over:
                self._blame(outcome, files, records)
        rated = ratings([each for each in self._rated_games if each.rated], index.cache)
        played = Counter(who for game in self.games for who in game.counted)
        won = Counter(who for game in self.games for who in game.winners)
        players = (
            PlayerRecord(
                who,
                name,
                played[who],
                won[who],
                self._abandoned[who],
                rated.get(who, START),
                who in self._met,
            )
            for who, name in self._names.items()
        )
        self.players = sorted(players, key=lambda each: (-each.rating, each.name, each.who))

    def head_to_head(self, who: Who) -> list[Meetings]:
        """The most often met first."""
        games = [game for game in self.games if who in game.counted]
        met = Counter(other for game in games for other in game.rivals_of(who))
        beaten = Counter(other for g in games if who in g.winners for other in g.rivals_of(who))
        lost_to = Counter(other for g in games if who not in g.winners for other in g.winners)
        meetings = (
            Meetings(other, met[other.who], beaten[other.who], lost_to[other.who])
            for other in self.players
            if other.who in met
        )
        return sorted(meetings, key=lambda each: -each.games)

    def _count(self, outcome: Settled) -> None:
        record, seats, is_over, _, out, _ = outcome
        signed = [seat for seat in seats if seat.has_signed]
        players = dict(map(self._who, signed))
        lost = [self._who(seat)[0] for seat in signed if seat.peer in out]
        if len(everyone := list(players)) < 2 or not (is_over or lost):
            return
        self._list(players, signed)

        def whos(numbers: Iterable[int]) -> list[Who]:
            return [*dict.fromkeys(self._who(seats[n])[0] for n in numbers if seats[n].has_signed)]

        won, teams = whos(outcome.winners), []
        losers = [who for who in everyone if (who not in won if won else who in lost)]
        for team in enumerate(record.partners):
            if team[0] < team[1] and (members := whos(team)):
                has_lost = outcome.winner not in team if won else set(members) <= set(lost)
                teams.append((members, has_lost))
        self.games.append(
            CountedGame(everyone, won, losers, everyone if is_over else losers, teams)
        )
        if record.is_rated and len(teams) != 1:
            self._rated_games.append(self._rated(self.games[-1]))

    def _blame(
        self, outcome: Settled, files: Sequence[RecordFile], records: Sequence[GameSummary]
    ) -> None:
        """Only on the word of this folder's own program, and only once it cannot play on."""
        game, seats, _, _, out, _ = outcome
        own = {seat.peer for seat in seats if seat.key in self._own and seat.has_signed}
        if own <= set(out) or self._can_be_resumed(game, files):
            return
        if game.is_local:
            peers = set() if 0 in out else {game.owing}
        else:
            peers = {peer for me in own for peer in self._held_up_by(game, records, me)}
        signed = [s._replace(stand_in=None) for s in seats if s.has_signed]
        blamed = [s for s in signed if s.peer in peers.difference(out) and not (s.bot or s.is_lent)]
        if blamed and len(signed) > 1:
            self._list(dict(map(self._who, signed)), signed)
            self._abandoned.update(self._who(seat)[0] for seat in blamed)

    def _held_up_by(
        self, game: GameSummary, records: Sequence[GameSummary], me: int
    ) -> Sequence[int | None]:
        try:
            holdup = read_holdup(path := holdup_path(game.game, me))
            if holdup and any(each.end == holdup.end for each in records):
                return holdup.peers
        except UnreadableFile:
            self.unreadable[path] = "it is damaged, or a newer p2pspite wrote it"
            return ()
        return [each.owing for each in records if (each.sealed_by, each.end) == (me, game.end)]

    def _can_be_resumed(self, game: GameSummary, files: Sequence[RecordFile]) -> bool:
        if game.is_local:
            return any(file.path in self._saved for file in files)
        return any(path.name.startswith(game.game.hex()[:16]) for path in self._journals)

    @cached_property
    def _saved(self) -> set[Path]:
        return {game.path for game in saved_games()}

    @cached_property
    def _journals(self) -> list[Path]:
        from p2pspite.storage.journal import journal_paths  # slow to import

        return journal_paths()

    def _who(self, seat: SeatSummary) -> tuple[Who, str]:
        """With the name to show."""
        key = seat.key or self.me[0]
        if bot := seat.bot or seat.stand_in:
            return (key, "bot", bot), bot
        is_guest = seat.is_lent and (seat.key or seat.name.casefold() != self._nickname)
        return (key, "guest", seat.name) if is_guest else (key, "person", ""), seat.name

    @cached_property
    def _nickname(self) -> str:
        """At a shared screen, whoever goes by it is this folder's owner."""
        with suppress(SpiteError):
            return load_settings().nickname.casefold()
        return ""

    def _list(self, players: dict[Who, str], seats: list[SeatSummary]) -> None:
        self._names.update(players)
        self.owners.update(
            (seat.key, seat.name) for seat in seats if not (seat.bot or seat.is_lent)
        )
        if any(seat.key in self._own for seat in seats):
            self._met.update(players)

    def _rated(self, game: CountedGame) -> RatedGame:
        """Anyone can make up keys and their games, so those move no rating of a player met.

        It goes by who had been met by then. Otherwise a loss to a stranger would bring their
        earlier games in, and could raise a rating.
        """
        players, _, losers, counted, teams = game
        if not self._met.issuperset(players):
            counted = [who for who in counted if who not in self._met]
        elif len(keys := {key for key, _, _ in players}) == 1 and not keys <= self._own:
            counted = []  # one key and its own bots: it needed nobody else's signature
        return RatedGame(players, losers, counted, teams)


def _by_game(index: RecordIndex) -> list[tuple[list[RecordFile], list[GameSummary]]]:
    """Oldest first, less the arena's games."""
    games: dict[bytes, tuple[list[RecordFile], list[GameSummary]]] = defaultdict(lambda: ([], []))
    found = ((file, file.summary) for file in index.read.values() if file.summary)
    for file, game in sorted(found, key=lambda each: (each[0].played, each[1].game)):
        if not (game.is_local and game.seats[0].bot):
            files, records = games[game.game]
            files.append(file)
            records.append(game)
    return list(games.values())
