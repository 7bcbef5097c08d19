"""What one seat knows."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from p2pspite.rules.cards import BY_FACE, FACE, Card, Pile
from p2pspite.rules.game import Game
from p2pspite.rules.moves import Move
from p2pspite.rules.public import with_faces
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.sampling import Sampler
from p2pspite.rules.state import Phase, Result

Cards = tuple[Card, ...]


@dataclass(frozen=True, slots=True)
class Player:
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
    """A seat's knowledge at one moment. It holds no hidden face, and does not change."""

    def __init__(self, game: Game, seat: int, faces: Mapping[int, int] | None = None) -> None:
        """`faces` gives the seat's own hand, by serial, where `game` does not know it."""
        known = game.copy_as(Game)
        known.forget_hidden()
        known.set_hand(seat, with_faces(game.hands[seat], faces) if faces else game.hands[seat])
        if known.phase is Phase.REACT and known.to_act != seat:
            # That another seat is being asked would show that it holds a Spite.
            known.give_floor(known.active)
        self.known = known
        self.seat = seat
        self.rules: Rules = game.rules
        self.turn: int = known.turn
        self.active: int = known.active
        self.phase: Phase = known.phase
        self.result: Result | None = known.result
        self.stalemate_count: int = known.shows
        self.draw_size = len(known.draw)
        self.legal: tuple[Move, ...] = ()
        if game.to_act == seat:
            self.legal = known.legal_moves() if faces else game.legal_moves()

    @cached_property
    def players(self) -> tuple[Player, ...]:
        """Every seat, in seat order."""
        game = self.known
        return tuple(
            Player(
                seat,
                seat in game.playing,
                tuple([BY_FACE[card & FACE] for card in game.stacks[seat]]),
                tuple([BY_FACE[card & FACE] for card in game.hands[seat]]),
                tuple(map(_cards, game.stores[seat])),
            )
            for seat in range(game.seats)
        )

    @cached_property
    def opponents(self) -> tuple[Player, ...]:
        """The other seats still in the game, starting with the one that plays next."""
        in_order = self.players[self.seat + 1 :] + self.players[: self.seat]
        return tuple(player for player in in_order if player.playing)

    @property
    def hand(self) -> Cards:
        return _cards(self.known.hands[self.seat])

    @property
    def up(self) -> Card | None:
        stack = self.known.stacks[self.seat]
        return BY_FACE[stack[0] & FACE] if stack else None

    @property
    def stack_size(self) -> int:
        return len(self.known.stacks[self.seat])

    @property
    def stores(self) -> tuple[Cards, ...]:
        return tuple(map(_cards, self.known.stores[self.seat]))

    @property
    def builds(self) -> tuple[Cards, ...]:
        return tuple(map(_cards, self.known.builds))

    @property
    def discard(self) -> Cards:
        return _cards(self.known.discard)

    def card(self, move: Move) -> Card | None:
        """The card that one of this seat's moves plays or stores, if it takes one."""
        return BY_FACE[self.known.face_at(self.seat, move.origin)] if move.source else None

    def sample(self, rng: random.Random) -> Game:
        """A full game that fits all that this seat knows, with the hidden cards guessed."""
        return self._sampler.sample(rng)

    def __repr__(self) -> str:
        hand, legal = " ".join(map(str, self.hand)), ", ".join(map(str, self.legal))
        return f"<View of p{self.seat + 1}, turn {self.turn}: UP {self.up}, hand {hand}; {legal}>"

    def to_dict(self) -> dict[str, Any]:
        return {"seat": self.seat, **self.known.to_dict()}

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.known)


_CARDS = dict(enumerate(Card, 1))


def _cards(pile: Pile) -> Cards:
    return tuple([_CARDS[card & FACE] for card in pile])
