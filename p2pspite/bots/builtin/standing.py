"""The score that the bots play for, in stack cards: their lead, plus a bonus for winning."""

from collections.abc import Callable
from math import sqrt

from p2pspite.bots.builtin.board import Board, rival_seat
from p2pspite.rules import Game, View

WIN_BONUS = 3


def standing_for(view: View) -> Callable[[Board], float]:
    """The score by the stacks alone, in the positions that can follow from a view."""
    game, pair = view.known, (view.seat, rival_seat(view))
    bystanders = sum(len(game.stacks[seat]) for seat in game.playing if seat not in pair)
    opponents = len(game.playing) - 1

    def standing(position: Board) -> float:
        mine, theirs = position.me.stack, (position.rival.stack + bystanders) / opponents
        lead = theirs - mine
        # A lead earns more of the bonus when few cards are left to overturn it.
        return lead + WIN_BONUS * lead / sqrt(lead * lead + 1.5 * (mine + theirs))

    return standing


def final_score(game: Game, seat: int) -> float:
    others = [len(game.stacks[other]) for other in game.playing if other != seat]
    lead = sum(others) / len(others) - len(game.stacks[seat])
    winner = game.result.winner if game.result else None
    if winner is None:
        return lead
    return lead + (WIN_BONUS if winner == seat else -WIN_BONUS / len(others))
