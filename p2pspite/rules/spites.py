"""The Spite cards. A new one is a face in `cards.Card` and an entry in SPITES."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from p2pspite.rules.cards import Card, Pile
from p2pspite.rules.moves import Move, spite

if TYPE_CHECKING:
    from p2pspite.rules.game import Game

# Looking a member up on its enum is slow.
_STOP: Final = Card.STOP.value
_STEAL: Final = Card.STEAL.value
_SWAP: Final = Card.SWAP.value
_BURY: Final = Card.BURY.value
_SWEEP: Final = Card.SWEEP.value


class Spite(NamedTuple):
    does: str
    needs: str
    aim: str  # an example of its target in notation
    moves: Callable[["Game", int], Sequence[Move]]  # the ways in which a seat could play it now
    effect: Callable[["Game", int, Move], Pile]  # gives the cards that it moved
    ends_turn: bool = False


def _stop_moves(game: "Game", seat: int) -> Sequence[Move]:
    return () if seat == game.active else (spite(_STOP),)


def _stop(game: "Game", seat: int, move: Move) -> Pile:
    return ()


def _steal_moves(game: "Game", seat: int) -> Sequence[Move]:
    return [
        spite(_STEAL, other, pile)
        for other in game.playing
        if other != seat
        for pile, cards in enumerate(game.stores[other])
        if cards
    ]


def _steal(game: "Game", seat: int, move: Move) -> Pile:
    pile = game.stores[move.seat][move.pile]
    game.stores[move.seat][move.pile] = pile[:-1]
    game.hands[seat] += pile[-1:]
    return pile[-1:]


def _swap_moves(game: "Game", seat: int) -> Sequence[Move]:
    return [spite(_SWAP, other) for other in game.playing if other != seat]


def _swap(game: "Game", seat: int, move: Move) -> Pile:
    mine, theirs = game.stacks[seat], game.stacks[move.seat]
    game.stacks[seat] = theirs[:1] + mine[1:]
    game.stacks[move.seat] = mine[:1] + theirs[1:]
    return mine[0], theirs[0]


def _bury_moves(game: "Game", seat: int) -> Sequence[Move]:
    return [spite(_BURY, o) for o in game.playing if o != seat and len(game.stacks[o]) > 1]


def _bury(game: "Game", seat: int, move: Move) -> Pile:
    stack = game.stacks[move.seat]
    game.stacks[move.seat] = stack[1:] + stack[:1]
    game.turn_up(move.seat)
    return stack[:1]


def _sweep_moves(game: "Game", seat: int) -> Sequence[Move]:
    return [spite(_SWEEP, None, pile) for pile, cards in enumerate(game.builds) if cards]


def _sweep(game: "Game", seat: int, move: Move) -> Pile:
    pile = game.builds[move.pile]
    game.discard += pile
    game.set_build(move.pile, ())
    return pile


SPITES: Final[dict[int, Spite]] = {
    Card.STOP: Spite(
        "end an opponent's turn at once",
        "it is played only on an opponent's turn",
        "",
        _stop_moves,
        _stop,
        ends_turn=True,
    ),
    Card.STEAL: Spite(
        "take the top card of an opponent's store pile",
        "it needs an opponent's store pile with a card on it",
        "p2 s1",
        _steal_moves,
        _steal,
    ),
    Card.SWAP: Spite(
        "exchange UP cards with an opponent",
        "it needs an opponent who is still playing",
        "p2",
        _swap_moves,
        _swap,
    ),
    Card.BURY: Spite(
        "put an opponent's UP card under their stack",
        "it needs an opponent with a stack of 2 or more",
        "p2",
        _bury_moves,
        _bury,
    ),
    Card.SWEEP: Spite(
        "send a build pile to the discard pile",
        "it needs a build pile with a card on it",
        "b1",
        _sweep_moves,
        _sweep,
    ),
}
