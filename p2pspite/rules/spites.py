"""The Spite cards. A new one is a face in `cards.Card` and an entry in SPITES.

At a LAN table nobody knows a hidden card's face. So an effect may move open cards anywhere, but a
hidden card only within the stacks, and its moves must not depend on one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Final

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


@dataclass(frozen=True, slots=True)
class Spite:
    """One kind of Spite card: when it can be played, and what it does."""

    gist: str  # on its face
    does: str
    needs: str
    aim: Aim
    moves: Callable[["Game", int], Moves]  # the ways in which a seat could play it now
    effect: Callable[["Game", int, Move], Pile]  # gives the cards that it moved
    ends_turn: bool = False


# Made beforehand only for speed: calling `spite` as needed gives the same moves.
_SEATS, _STORES = range(MAX_SEATS), range(MAX_STORE_PILES)
_STOPS: Final = (spite(Card.STOP),)
_STEALS: Final = [[spite(Card.STEAL, seat, pile) for pile in _STORES] for seat in _SEATS]
_SWAPS: Final = [spite(Card.SWAP, seat) for seat in _SEATS]
_BURIES: Final = [spite(Card.BURY, seat) for seat in _SEATS]
_SWEEPS: Final = Shelf(lambda slots: tuple(spite(Card.SWEEP, None, s) for s in MEMBERS[slots]))


def _stop_moves(game: "Game", seat: int) -> Moves:
    return () if seat == game.active else _STOPS


def _stop(game: "Game", seat: int, move: Move) -> Pile:
    return ()


def _steal_moves(game: "Game", seat: int) -> Moves:
    found: list[Move] = []
    partner = game.partner_of(seat)
    for other in game.playing:
        if other != seat and other != partner:
            found += [_STEALS[other][at] for at, pile in enumerate(game.stores[other]) if pile]
    return tuple(found)


def _steal(game: "Game", seat: int, move: Move) -> Pile:
    pile = game.stores[move.seat][move.pile]
    game.stores[move.seat][move.pile] = pile[:-1]
    game.set_hand(seat, game.hands[seat] + pile[-1:])
    return pile[-1:]


def _swap_moves(game: "Game", seat: int) -> Moves:
    found: Moves = ()
    partner, stacks = game.partner_of(seat), game.stacks
    for other in game.playing:
        if other != seat and other != partner and stacks[seat] and stacks[other]:
            found += (_SWAPS[other],)
    return found


def _swap(game: "Game", seat: int, move: Move) -> Pile:
    mine, theirs = game.stacks[seat], game.stacks[move.seat]
    game.stacks[seat] = theirs[:1] + mine[1:]
    game.stacks[move.seat] = mine[:1] + theirs[1:]
    return mine[0], theirs[0]


def _bury_moves(game: "Game", seat: int) -> Moves:
    found: Moves = ()
    partner = game.partner_of(seat)
    for other in game.playing:
        if other != seat and other != partner and len(game.stacks[other]) > 1:
            found += (_BURIES[other],)
    return found


def _bury(game: "Game", seat: int, move: Move) -> Pile:
    stack = game.stacks[move.seat]
    game.stacks[move.seat] = stack[1:] + stack[:1]
    game.turn_up(move.seat)
    return stack[:1]


def _sweep_moves(game: "Game", seat: int) -> Moves:
    return _SWEEPS.at(game.started)


def _sweep(game: "Game", seat: int, move: Move) -> Pile:
    pile = game.builds[move.pile]
    game.discard += pile
    game.set_build(move.pile, ())
    return pile


SPITES: Final[dict[int, Spite]] = {
    Card.STOP: Spite(
        "end their turn",
        "end an opponent's turn at once",
        "it is played only on an opponent's turn",
        Aim.NOTHING,
        _stop_moves,
        _stop,
        ends_turn=True,
    ),
    Card.STEAL: Spite(
        "take a stored card",
        "take the top card of an opponent's store pile",
        "it needs an opponent's store pile with a card on it",
        Aim.STORE,
        _steal_moves,
        _steal,
    ),
    Card.SWAP: Spite(
        "trade top cards",
        "exchange the top card of your stack with an opponent's",
        "it needs an opponent who is still playing, and a stack card on both sides",
        Aim.SEAT,
        _swap_moves,
        _swap,
    ),
    Card.BURY: Spite(
        "sink their top card",
        "put an opponent's top card under their stack",
        "it needs an opponent with a stack of 2 or more",
        Aim.SEAT,
        _bury_moves,
        _bury,
    ),
    Card.SWEEP: Spite(
        "clear a pile",
        "send a build pile to the discard pile",
        "it needs a build pile with a card on it",
        Aim.BUILD,
        _sweep_moves,
        _sweep,
    ),
}
