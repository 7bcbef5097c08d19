"""The part of a game that a bot plans over: the build piles, its own cards and one rival's.

Cards are bare faces, and 0 is a face that is not known.
"""

from enum import IntEnum
from typing import NamedTuple

from p2pspite.rules import View
from p2pspite.rules.cards import FACE
from p2pspite.rules.knowledge import Knowledge

Faces = tuple[int, ...]
Stores = tuple[Faces, ...]


class Side(NamedTuple):
    up: int
    stack: int
    hand: Faces  # sorted
    stores: Stores


class Board(NamedTuple):
    heights: tuple[int, ...]  # by build slot
    me: Side
    rival: Side


class Pause(IntEnum):
    """Why a plan stops at a position: what comes next is chance, or another player's choice."""

    TURN_OVER = 0
    NEW_UP = 1
    NEW_HAND = 2
    THEIR_MOVE = 3
    STOPPED = 4


def rival_seat(view: View) -> int:
    """The opponent who moves soonest: the active player, or else the one who plays next."""
    if view.active != view.seat:
        return view.active
    playing = view.known.playing
    return playing[(playing.index(view.seat) + 1) % len(playing)]


def board_of(view: View) -> Board:
    game = view.known
    heights = tuple(map(len, game.builds))
    return Board(heights, _side(game, view.seat), _side(game, rival_seat(view)))


def _side(game: Knowledge, seat: int) -> Side:
    return Side(
        game.stacks[seat][0] & FACE,
        len(game.stacks[seat]),
        tuple(sorted([card & FACE for card in game.hands[seat]])),
        tuple([tuple([card & FACE for card in pile]) for pile in game.stores[seat]]),
    )
