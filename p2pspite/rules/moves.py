"""Moves. Each exists once, so comparing two is as quick as comparing addresses."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any, Final, NamedTuple

from p2pspite.rules.cards import Card


class Kind(StrEnum):
    PLAY = "play"
    WILD = "wild"
    STORE = "store"
    SHOW = "show"
    MALICE = "malice"
    SPITE = "spite"
    PASS = "pass"


class Zone(StrEnum):
    HAND = "hand"
    UP = "up"
    STORE = "store"
    BUILD = "build"
    SEAT = "seat"


class Place(NamedTuple):
    """Where a move takes a card from, or what it is aimed at. Numbers count from 0."""

    zone: Zone
    card: Card | None = None
    pile: int | None = None
    seat: int | None = None

    def __str__(self) -> str:
        if self.zone is Zone.HAND:
            return str(self.card)
        words = [] if self.seat is None else [f"p{self.seat + 1}"]
        if self.pile is not None:
            words.append(f"{'b' if self.zone is Zone.BUILD else 's'}{self.pile + 1}")
        return " ".join(words) or "up"


# An origin is a source as one integer: a hand card's face, FROM_UP, or FROM_STORE + pile.
FROM_UP: Final = 32
FROM_STORE: Final = 33
NOWHERE: Final = -1


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Move:
    """One decision. `str(move)` is its notation, and `Move.parse` reads that back."""

    kind: Kind
    source: Place | None
    target: Place | None
    cover: Place | None
    # The same again as plain integers, which are quicker. `pile` and `seat` are public.
    origin: int
    cover_origin: int
    pile: int
    seat: int

    @staticmethod
    def parse(text: str) -> "Move":
        from p2pspite.rules.notation import parse

        return parse(text)

    def __str__(self) -> str:
        parts = (self.kind, self.source, self.cover, self.target)
        return " ".join(str(part) for part in parts if part is not None)

    def __repr__(self) -> str:
        return f"Move.parse({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Move.parse, (str(self),)


Moves = tuple[Move, ...]


def _source(origin: int) -> Place | None:
    if origin == NOWHERE:
        return None
    if origin < FROM_UP:
        return Place(Zone.HAND, card=Card(origin))
    return Place(Zone.UP) if origin == FROM_UP else Place(Zone.STORE, pile=origin - FROM_STORE)


@cache
def _move(kind: Kind, origin: int, target: Place | None, cover: int) -> Move:
    pile = NOWHERE if target is None or target.pile is None else target.pile
    seat = NOWHERE if target is None or target.seat is None else target.seat
    return Move(kind, _source(origin), target, _source(cover), origin, cover, pile, seat)


@cache
def play(origin: int, pile: int) -> Move:
    return _move(Kind.PLAY, int(origin), Place(Zone.BUILD, pile=pile), NOWHERE)


@cache
def wild(origin: int, cover: int, pile: int) -> Move:
    return _move(Kind.WILD, int(origin), Place(Zone.BUILD, pile=pile), int(cover))


@cache
def store(face: int, pile: int) -> Move:
    return _move(Kind.STORE, int(face), Place(Zone.STORE, pile=pile), NOWHERE)


@cache
def malice(seat: int) -> Move:
    return _move(Kind.MALICE, NOWHERE, Place(Zone.SEAT, seat=seat), NOWHERE)


@cache
def spite(face: int, seat: int | None = None, pile: int | None = None) -> Move:
    """A Spite aimed at nothing, a seat, a build pile, or one seat's store pile."""
    target = None
    if seat is not None or pile is not None:
        zone = Zone.SEAT if pile is None else Zone.BUILD if seat is None else Zone.STORE
        target = Place(zone, pile=pile, seat=seat)
    return _move(Kind.SPITE, int(face), target, NOWHERE)


SHOW: Final = _move(Kind.SHOW, NOWHERE, None, NOWHERE)
PASS: Final = _move(Kind.PASS, NOWHERE, None, NOWHERE)
