"""The Spite cards. A new one is a face in `cards.Card` and an entry in SPITES.

At a LAN table nobody knows a hidden card's face. So an effect may move open cards anywhere, but a
hidden card only within the stacks, and its moves must not depend on one.
"""

from enum import Enum
from typing import TYPE_CHECKING, ClassVar, Final

from p2pspite.rules.cards import Card, Pile
from p2pspite.rules.lookup import MEMBERS, Shelf
from p2pspite.rules.moves import Move, Moves, spite
from p2pspite.rules.ruleset import MAX_SEATS, MAX_STORE_PILES

if TYPE_CHECKING:
    from p2pspite.rules.game import Game


class Aim(Enum):
    """What a Spite is played at. Each value is an example in notation."""

    NOTHING = ""
    SEAT = "p2"
    STORE = "p2 s1"
    BUILD = "b1"


class Spite:
    """One kind of Spite card: when it can be played, and what it does."""

    gist: ClassVar[str]  # on its face
    does: ClassVar[str]
    needs: ClassVar[str]
    aim: ClassVar[Aim]
    ends_turn: ClassVar[bool] = False

    def moves(self, game: "Game", seat: int) -> Moves:
        """The ways in which the seat could play it now."""
        raise NotImplementedError

    def effect(self, game: "Game", seat: int, victim: int, pile: int) -> Pile:
        """Gives the cards that it moved."""
        return ()


# Made beforehand only for speed: calling `spite` as needed gives the same moves.
_SEATS, _STORES = range(MAX_SEATS), range(MAX_STORE_PILES)
_STOPS: Final[Moves] = (spite(Card.STOP),)
_STEALS: Final = [[spite(Card.STEAL, seat, pile) for pile in _STORES] for seat in _SEATS]
_SWAPS: Final[list[Moves]] = [(spite(Card.SWAP, seat),) for seat in _SEATS]
_BURIES: Final[list[Moves]] = [(spite(Card.BURY, seat),) for seat in _SEATS]
_SWEEPS: Final = Shelf(lambda slots: tuple(spite(Card.SWEEP, None, s) for s in MEMBERS[slots]))


class _Stop(Spite):
    gist = "end their turn"
    does = "end an opponent's turn at once"
    needs = "it is played only on an opponent's turn"
    aim = Aim.NOTHING
    ends_turn = True

    def moves(self, game: "Game", seat: int) -> Moves:
        return () if seat == game.active else _STOPS


class _Steal(Spite):
    gist = "take a stored card"
    does = "take the top card of an opponent's store pile"
    needs = "it needs an opponent's store pile with a card on it"
    aim = Aim.STORE

    def moves(self, game: "Game", seat: int) -> Moves:
        found: list[Move] = []
        partner = game.partner_of(seat)
        for other in game.playing:
            if other != seat and other != partner:
                for at, pile in enumerate(game.stores[other]):
                    if pile:
                        found.append(_STEALS[other][at])
        return tuple(found)

    def effect(self, game: "Game", seat: int, victim: int, pile: int) -> Pile:
        cards = game.stores[victim][pile]
        game.stores[victim][pile], top = cards[:-1], cards[-1:]
        game.set_hand(seat, game.hands[seat] + top)
        return top


class _Swap(Spite):
    gist = "trade top cards"
    does = "exchange the top card of your stack with an opponent's"
    needs = "it needs an opponent who is still playing, and a stack card on both sides"
    aim = Aim.SEAT

    def moves(self, game: "Game", seat: int) -> Moves:
        found: Moves = ()
        partner, stacks = game.partner_of(seat), game.stacks
        for other in game.playing:
            if other != seat and other != partner and stacks[seat] and stacks[other]:
                found += _SWAPS[other]
        return found

    def effect(self, game: "Game", seat: int, victim: int, pile: int) -> Pile:
        mine, theirs = game.stacks[seat], game.stacks[victim]
        game.stacks[seat] = theirs[:1] + mine[1:]
        game.stacks[victim] = mine[:1] + theirs[1:]
        return mine[0], theirs[0]


class _Bury(Spite):
    gist = "sink their top card"
    does = "put an opponent's top card under their stack"
    needs = "it needs an opponent with a stack of 2 or more"
    aim = Aim.SEAT

    def moves(self, game: "Game", seat: int) -> Moves:
        found: Moves = ()
        partner = game.partner_of(seat)
        for other in game.playing:
            if other != seat and other != partner and len(game.stacks[other]) > 1:
                found += _BURIES[other]
        return found

    def effect(self, game: "Game", seat: int, victim: int, pile: int) -> Pile:
        top, rest = game.stacks[victim][:1], game.stacks[victim][1:]
        game.stacks[victim] = rest + top
        game.turn_up(victim)
        return top


class _Sweep(Spite):
    gist = "clear a pile"
    does = "send a build pile to the discard pile"
    needs = "it needs a build pile with a card on it"
    aim = Aim.BUILD

    def moves(self, game: "Game", seat: int) -> Moves:
        return _SWEEPS.at(game.started)

    def effect(self, game: "Game", seat: int, victim: int, pile: int) -> Pile:
        cards = game.builds[pile]
        game.discard += cards
        game.set_build(pile, ())
        return cards


# By face. A plain integer is the quicker key.
SPITES: Final[dict[int, Spite]] = {
    Card.STOP.value: _Stop(),
    Card.STEAL.value: _Steal(),
    Card.SWAP.value: _Swap(),
    Card.BURY.value: _Bury(),
    Card.SWEEP.value: _Sweep(),
}
