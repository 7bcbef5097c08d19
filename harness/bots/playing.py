"""Letting the built-in bots play."""

import random

from p2pspite.bots.builtin import p2pspite_bots
from p2pspite.rules import Phase

BOTS = p2pspite_bots()


def bot(name, seed=0):
    return BOTS[name](random.Random(seed))


def play_out(game, names):
    """Play to the end, with one named bot for each seat. Gives the moves made."""
    bots, moves = [bot(name, seat) for seat, name in enumerate(names)], []
    while not game.result:
        moves.append(bots[game.to_act].choose(game.view()))
        game.apply(moves[-1])
    return moves


def turn(name, game):
    """The bot's moves for the active seat until the turn ends, with every other seat passing."""
    player, number, moves = bot(name), game.turn, []
    while not game.result and game.turn == number:
        if game.phase is Phase.REACT:
            game.apply(game.legal_moves()[0])
        else:
            moves.append(player.choose(game.view()))
            game.apply(moves[-1])
    return [str(move) for move in moves]
