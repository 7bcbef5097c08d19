"""Ratings from games at tables of any size, by openskill's Plackett-Luce model."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from p2pspite.common.shapes import encode
from p2pspite.storage.record_index import RecordIndex

Who = tuple[bytes, str]  # a person's key and "", or a bot's owner and its name


class CountedGame(NamedTuple):
    players: tuple[Who, ...]
    winner: Who | None


class _Rated(NamedTuple):
    games: int = 0
    checksum: bytes = b""  # of those games
    skills: Sequence[tuple[Who, float, float]] = ()  # each a mean and its uncertainty


def ratings(games: Sequence[CountedGame], index: RecordIndex) -> dict[Who, float]:
    """A skill that each player very likely has, which starts at 0. The oldest game comes first."""
    before = _Rated()
    with suppress(msgspec.DecodeError):
        kept = msgspec.msgpack.decode(index.note("ratings"), type=_Rated)
        before = kept if kept.checksum == _checksum(games[: kept.games]) else before
    skills = {who: (mean, doubt) for who, mean, doubt in before.skills}
    if fresh := games[before.games :]:
        _rate(fresh, skills)
        rows = [(who, *skill) for who, skill in skills.items()]
        index.keep_note("ratings", encode(_Rated(len(games), _checksum(games), rows)))
    return {who: mean - 3 * doubt for who, (mean, doubt) in skills.items()}


def _rate(games: Sequence[CountedGame], skills: dict[Who, tuple[float, float]]) -> None:
    from openskill.models import PlackettLuce

    model = PlackettLuce()
    for players, winner in games:
        teams = [[model.rating(*skills.get(who, (model.mu, model.sigma)))] for who in players]
        rated = model.rate(teams, ranks=[float(who != winner) for who in players])
        skills |= {who: (new.mu, new.sigma) for who, (new,) in zip(players, rated, strict=True)}


def _checksum(games: Sequence[CountedGame]) -> bytes:
    return hashlib.sha256(encode(games)).digest()
