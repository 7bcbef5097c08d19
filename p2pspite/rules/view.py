"""What one seat knows."""

import random
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from p2pspite.rules.cards import BY_FACE, FACE, Card
from p2pspite.rules.game import Game
from p2pspite.rules.knowledge import Knowledge
from p2pspite.rules.lookup import as_cards, cards_in
from p2pspite.rules.moves import Move, Place, Zone
from p2pspite.rules.position_text import whole_text
from p2pspite.rules.public import with_faces
from p2pspite.rules.result import Result
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.sampling import Sampler
from p2pspite.rules.state import Phase

if TYPE_CHECKING:
    from p2pspite.engine.choices import Plan

Cards = tuple[Card, ...]

_new = tuple.__new__  # twice as quick as a named tuple's own


class Player(NamedTuple):
    """One seat's cards. A card that the viewer does not know is None."""

    seat: int
    playing: bool
    stack: tuple[Card | None, ...]  # the UP card first
    hand: tuple[Card | None, ...]
    stores: tuple[Cards, ...]  # each with its top card last

    @property
    def up(self) -> Card | None:
        """None only for a seat with no stack left."""
        return self.stack[0] if self.stack else None


class View:
    """A seat's knowledge at one moment. It holds no hidden face, and cannot be changed."""

    seat: int
    rules: Rules
    legal: tuple[Move, ...]
    known: Knowledge  # in the core's own form, for bots that need speed
    _is_public = False

    def __init__(self, game: Game, seat: int, faces: Mapping[int, int] | None = None) -> None:
        """`faces` gives the seat's own hand, by serial, where `game` does not know it."""
        hand = with_faces(game.hands[seat], faces) if faces else game.hands[seat]
        known = _new(Knowledge, game.known_fields(seat, hand))
        legal: tuple[Move, ...] = ()
        if game.to_act == seat:
            legal = (known.as_game(game.rules) if faces else game).legal_moves()
        own = self.__dict__
        own["seat"], own["rules"], own["known"], own["legal"] = seat, game.rules, known, legal

    @staticmethod
    def public(game: Game) -> "View":
        """What everyone knows, seen from behind the first seat. It has no `hand`."""
        return _view(0, game.rules, _new(Knowledge, game.known_fields(-1, ())), (), True)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A View cannot be changed. Keep `{name}` in a variable of your own.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("A View cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        return _view, (self.seat, self.rules, self.known, self.legal, self._is_public)

    @cached_property
    def without_moves(self) -> "View":
        """The same, for a moment at which the seat has nothing to decide."""
        return self.with_only(()) if self.legal else self

    def with_only(self, moves: Iterable[Move]) -> "View":
        return _view(self.seat, self.rules, self.known, tuple(moves), self._is_public)

    @cached_property
    def distinct(self) -> tuple[Move, ...]:
        """The first of each group of legal moves that differ only in which of two like piles."""
        first: dict[object, Move] = {}
        for move in self.legal:
            places = (self._likeness(place) for place in (move.source, move.cover, move.target))
            first.setdefault((move.kind, *places), move)
        return tuple(first.values())

    def _likeness(self, place: Place | None) -> object:
        if place is None or place.pile is None:
            return place
        if place.zone is Zone.BUILD:
            return len(self.known.builds[place.pile])
        seat = self.seat if place.seat is None else place.seat
        return seat, cards_in(self.known.stores[seat][place.pile])

    @cached_property
    def players(self) -> tuple[Player, ...]:
        """Every seat, in seat order."""
        game = self.known
        seats = enumerate(zip(game.stacks, game.hands, game.stores, strict=True))
        return tuple(
            [_new(Player, (seat, seat in game.playing, *as_cards(*own))) for seat, own in seats]
        )

    @cached_property
    def opponents(self) -> tuple[Player, ...]:
        """The other seats still in the game but the partner's, from the one that plays next."""
        in_order = self.players[self.seat + 1 :] + self.players[: self.seat]
        partner = self.partner
        return tuple([each for each in in_order if each.playing and each is not partner])

    @property
    def partner(self) -> Player | None:
        """None unless the rules have partners. One who has left is not `playing`."""
        partner = self.rules.partner_of(self.seat, len(self.known.hands))
        return None if partner is None else self.players[partner]

    def team(self, seat: int) -> tuple[Player, ...]:
        """That seat, and then any partner of its."""
        partner = self.rules.partner_of(seat, len(self.players))
        return tuple(self.players[each] for each in (seat, partner) if each is not None)

    def cards_to_go(self, seat: int) -> int:
        """In its stack, and in its partner's."""
        return sum(len(each.stack) for each in self.team(seat))

    @property
    def turn(self) -> int:
        return self.known.turn

    @property
    def active(self) -> int:
        return self.known.active

    @property
    def phase(self) -> Phase:
        return self.known.phase

    @property
    def result(self) -> Result | None:
        return self.known.result

    @property
    def stalemate_count(self) -> int:
        return self.known.shows

    @property
    def draw_size(self) -> int:
        return len(self.known.draw)

    @property
    def hand(self) -> Cards:
        """Less any card that the seat has yet to see, as at the end of a plan."""
        return () if self._is_public else cards_in(self.known.hands[self.seat])

    @property
    def up(self) -> Card | None:
        stack = self.known.stacks[self.seat]
        return BY_FACE[stack[0] & FACE] if stack else None

    @property
    def stack_size(self) -> int:
        return len(self.known.stacks[self.seat])

    @property
    def stores(self) -> tuple[Cards, ...]:
        return tuple(map(cards_in, self.known.stores[self.seat]))

    @property
    def builds(self) -> tuple[Cards, ...]:
        return tuple(map(cards_in, self.known.builds))

    @property
    def discard(self) -> Cards:
        return cards_in(self.known.discard)

    def card(self, move: Move) -> Card | None:
        """The card that one of this seat's moves plays or stores, if it takes one."""
        return self._card_at(move.source) if move.source else None

    def cover(self, move: Move) -> Card | None:
        """The card with which one of this seat's moves covers its Wild."""
        return self._card_at(move.cover) if move.cover else None

    def _card_at(self, place: Place) -> Card | None:
        if place.card:
            return place.card
        seat = self.seat if place.seat is None else place.seat
        if place.pile is not None:
            return BY_FACE[self.known.stores[seat][place.pile][-1] & FACE]
        stack = self.known.stacks[seat]
        return BY_FACE[stack[0] & FACE] if stack else None

    def as_game(self) -> Game:
        """A fresh game, in which a card that this seat does not know has no face."""
        return self.known.as_game(self.rules)

    def sample(self, rng: random.Random) -> Game:
        """A full game that fits all that this seat knows, with the hidden cards guessed."""
        return self._sampler.sample(rng)

    # These two stand on the engine, which stands on this module.

    def plans(self, limit: int = 500) -> "list[Plan]":
        """Distinct ways to play on, each up to the turn's end or the next unseen card."""
        from p2pspite.engine.choices import plans_in

        return plans_in(self, limit)

    def chance(self) -> float:
        """The engine's chance that this seat wins, among players as good as `planner`."""
        from p2pspite.engine.chances import win_chance

        return win_chance(self)

    def __repr__(self) -> str:
        hand, legal = " ".join(map(str, self.hand)), ", ".join(map(str, self.legal))
        return f"<View of p{self.seat + 1}, turn {self.turn}: UP {self.up}, hand {hand}; {legal}>"

    def __str__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        if (self.seat, self.turn, self.legal) != (other.seat, other.turn, other.legal):
            return False
        return (self.known, self.rules) == (other.known, other.rules) or self._text == other._text

    def __hash__(self) -> int:
        return hash((self.seat, self._text))

    def to_dict(self) -> dict[str, Any]:
        return {"seat": self.seat, **self.as_game().to_dict()}

    @cached_property
    def _text(self) -> str:
        return whole_text(self.as_game())

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.as_game())


def _view(
    seat: int, rules: Rules, known: Knowledge, legal: tuple[Move, ...], is_public: bool
) -> View:
    view = View.__new__(View)
    vars(view).update(seat=seat, rules=rules, known=known, legal=legal, _is_public=is_public)
    return view
