"""The Spite cards. A new one is a face in `cards.Card` and an entry in SPITES."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from p2pspite.rules.cards import Card, Pile
from p2pspite.rules.moves import Move

if TYPE_CHECKING:
    from p2pspite.rules.game import Game

Target = tuple[int | None, int | None]  # a seat and a pile


class Spite(NamedTuple):
    does: str
    needs: str
    aim: str  # an example of its target in notation
    targets: Callable[["Game", int], list[Target]]
    effect: Callable[["Game", int, Move], Pile]  # gives the cards that it moved
    ends_turn: bool = False


def _on_anothers_turn(game: "Game", seat: int) -> list[Target]:
    return [] if seat == game.active else [(None, None)]


def _opponents(game: "Game", seat: int) -> list[Target]:
    return [(other, None) for other in game.playing if other != seat]


def _deep_stacks(game: "Game", seat: int) -> list[Target]:
    return [(o, None) for o in game.playing if o != seat and len(game.stacks[o]) > 1]


def _opponents_stores(game: "Game", seat: int) -> list[Target]:
    return [
        (other, pile)
        for other in game.playing
        if other != seat
        for pile, cards in enumerate(game.stores[other])
        if cards
    ]


def _started_builds(game: "Game", seat: int) -> list[Target]:
    return [(None, pile) for pile, cards in enumerate(game.builds) if cards]


def _nothing(game: "Game", seat: int, move: Move) -> Pile:
    return ()


def _steal(game: "Game", seat: int, move: Move) -> Pile:
    pile = game.stores[move.seat][move.pile]
    game.stores[move.seat][move.pile] = pile[:-1]
    game.hands[seat] += pile[-1:]
    return pile[-1:]


def _swap(game: "Game", seat: int, move: Move) -> Pile:
    mine, theirs = game.stacks[seat], game.stacks[move.seat]
    game.stacks[seat] = theirs[:1] + mine[1:]
    game.stacks[move.seat] = mine[:1] + theirs[1:]
    return mine[0], theirs[0]


def _bury(game: "Game", seat: int, move: Move) -> Pile:
    stack = game.stacks[move.seat]
    game.stacks[move.seat] = stack[1:] + stack[:1]
    game.turn_up(move.seat)
    return stack[:1]


def _sweep(game: "Game", seat: int, move: Move) -> Pile:
    pile = game.builds[move.pile]
    game.discard += pile
    game.set_build(move.pile, ())
    return pile


SPITES: dict[int, Spite] = {
    Card.STOP: Spite(
        "end an opponent's turn at once",
        "it is played only on an opponent's turn",
        "",
        _on_anothers_turn,
        _nothing,
        ends_turn=True,
    ),
    Card.STEAL: Spite(
        "take the top card of an opponent's store pile",
        "it needs an opponent's store pile with a card on it",
        "p2 s1",
        _opponents_stores,
        _steal,
    ),
    Card.SWAP: Spite(
        "exchange UP cards with an opponent",
        "it needs an opponent who is still playing",
        "p2",
        _opponents,
        _swap,
    ),
    Card.BURY: Spite(
        "put an opponent's UP card under their stack",
        "it needs an opponent with a stack of 2 or more",
        "p2",
        _deep_stacks,
        _bury,
    ),
    Card.SWEEP: Spite(
        "send a build pile to the discard pile",
        "it needs a build pile with a card on it",
        "b1",
        _started_builds,
        _sweep,
    ),
}
