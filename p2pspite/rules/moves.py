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
        return " ".join([*words, "up"] if self.zone is Zone.UP else words)


# An origin is a source as one integer: a hand card's face, FROM_UP, or FROM_STORE + pile.
# From FROM_PARTNER on, those of the table come again for each seat, as its partner names them.
FROM_UP: Final = 32
FROM_STORE: Final = 33
FROM_PARTNER: Final = 40
NOWHERE: Final = -1
_EACH_SEAT: Final = FROM_PARTNER - FROM_UP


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
    parts: tuple[Kind, int, int, int]  # the kind and the first three, for the core to read at once

    @staticmethod
    def parse(text: str) -> "Move":
        from p2pspite.rules.notation import parse

        return parse(text)

    @property
    def plays_an_up_card(self) -> bool:
        """The mover's, or their partner's."""
        return any(place and place.zone is Zone.UP for place in (self.source, self.cover))

    def __str__(self) -> str:
        parts = (self.kind, self.source, self.cover, self.target)
        return " ".join(str(part) for part in parts if part is not None)

    def __repr__(self) -> str:
        return f"Move.parse({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Move.parse, (str(self),)


Moves = tuple[Move, ...]


def up_of(partner: int) -> int:
    """The origin of a partner's UP card. Those of their store piles follow it."""
    return FROM_PARTNER + _EACH_SEAT * partner


def as_its_own(origin: int) -> int:
    """An origin on the table, as its owner names it."""
    return FROM_UP + origin % _EACH_SEAT


def origin_of(place: Place) -> int:
    if place.zone is Zone.HAND:
        return int(place.card or 0)
    first = FROM_UP if place.seat is None else up_of(place.seat)
    return first if place.pile is None else first + 1 + place.pile


def source_at(origin: int) -> Place:
    if origin < FROM_UP:
        return Place(Zone.HAND, card=Card(origin))
    seat = (origin - FROM_PARTNER) // _EACH_SEAT if origin >= FROM_PARTNER else None
    pile = as_its_own(origin) - FROM_STORE
    return Place(Zone.UP, seat=seat) if pile < 0 else Place(Zone.STORE, pile=pile, seat=seat)


@cache
def _move(kind: Kind, origin: int, target: Place | None, cover: int) -> Move:
    pile = NOWHERE if target is None or target.pile is None else target.pile
    seat = NOWHERE if target is None or target.seat is None else target.seat
    source, covering = (None if each == NOWHERE else source_at(each) for each in (origin, cover))
    parts = kind, origin, cover, pile
    return Move(kind, source, target, covering, origin, cover, pile, seat, parts)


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
