"""Ratings from games at tables of any size, by openskill's Plackett-Luce model."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from msgspec.msgpack import Decoder

from p2pspite.common.shapes import encode
from p2pspite.storage.cache import Cache

START = 1000
EXPLAINED = f"A rating starts at {START}. Winning raises it, and losing lowers it."

_PER_MU = START / 25  # the model starts everyone at 25

# A key, the kind of seat, and the name of a bot or a guest. Those have their owner's key.
Who = tuple[bytes, Literal["person", "guest", "bot"], str]


class RatedGame(NamedTuple):
    players: Sequence[Who]
    losers: Sequence[Who]  # the rest came first
    rated: Sequence[Who]  # those whose ratings it may move
    teams: Sequence[tuple[Sequence[Who], bool]] = ()  # with partners: each, and whether it lost


class _Rated(NamedTuple):
    games: int = 0
    checksum: bytes = b""  # of those games
    skills: Sequence[tuple[Who, float, float]] = ()  # each a mean and its uncertainty


def ratings(games: Sequence[RatedGame], cache: Cache) -> dict[Who, int]:
    """Whole numbers from 1 up, for all whom a game has rated. The oldest game comes first."""
    before = cache.get("ratings", b"", Decoder(_Rated))
    if not before or before.checksum != _checksum(games[: before.games]):
        before = _Rated()
    skills = {who: (mean, doubt) for who, mean, doubt in before.skills}
    if fresh := games[before.games :]:
        _rate(fresh, skills)
        rows = [(who, *skill) for who, skill in skills.items()]
        cache.keep("ratings", b"", _Rated(len(games), _checksum(games), rows))
    return {who: max(1, round(mean * _PER_MU)) for who, (mean, _) in skills.items()}


def _rate(games: Sequence[RatedGame], skills: dict[Who, tuple[float, float]]) -> None:
    from openskill.models import PlackettLuce

    model = PlackettLuce()
    for players, losers, rated, teams in games:
        teams = teams or [([who], who in losers) for who in players]
        before = {who: skills.get(who, (model.mu, model.sigma)) for who in players}
        sides = partial(_fresh, model.rating, [[before[who] for who in team] for team, _ in teams])
        ranks = [float(has_lost) for _, has_lost in teams]
        after = model.rate(sides(), ranks=ranks)
        for side, (team, has_lost) in enumerate(teams):
            for place, who in enumerate(team):
                new = after[side][place]
                if who in losers and not has_lost:  # they left, and their partner played on
                    last = [2.0 if each == side else rank for each, rank in enumerate(ranks)]
                    new = model.rate(sides(), ranks=last)[side][place]
                # A bot of one name may sit on both sides, and then the game says nothing of it.
                if who in rated and sum(who in each for each, _ in teams) == 1:
                    # To the model, losers have tied, and a tie with a stronger player is a gain.
                    skills[who] = (
                        min(before[who][0], new.mu) if who in losers else new.mu,
                        new.sigma,
                    )


def _fresh(rating: Callable[..., Any], skills: list[list[tuple[float, float]]]) -> list[list[Any]]:
    """The model changes the ratings that it is given."""
    return [[rating(*skill) for skill in team] for team in skills]


def _checksum(games: Sequence[RatedGame]) -> bytes:
    return hashlib.sha256(encode(games)).digest()
