"""Trying a line in a guess at the hidden cards, up to the point where the bot plans again."""

import random

from p2pspite.bots.builtin.features import Study
from p2pspite.bots.builtin.lines import Effort, Line
from p2pspite.bots.builtin.planner import WON, Planner, malice_on_leader
from p2pspite.bots.builtin.standing import final_score
from p2pspite.rules import Game, Phase
from p2pspite.rules.moves import PASS


class Scout(Planner):
    """A hasty planner that has the fuller judgement of `search`."""

    weights = "search"
    reader = Study
    effort = Effort(positions=16, finalists=1)


class StandIn(Planner):
    """Plays for the other seats."""

    effort = Effort(positions=12, finalists=1)


class Playouts:
    """Plays lines out for one seat until an allowance of work is used up."""

    def __init__(self, seat: int, rng: random.Random, allowance: int) -> None:
        self._seat = seat
        self._rng = rng
        self._allowance = allowance

    def values(self, lines: list[Line], game: Game) -> list[float] | None:
        """What each line comes to in this game. None if the work ran out first."""
        values = []
        for line in lines:
            if (value := self._value(line, game.copy())) is None:
                return None
            values.append(value)
        return values

    def _value(self, line: Line, game: Game) -> float | None:
        self._follow(line, game)
        bots = [StandIn(self._rng) for _ in range(game.seats)]
        while not game.result:
            if self._allowance <= 0:
                return None
            self._allowance -= 1
            if game.to_act == self._seat and game.phase is Phase.PLAY:
                scout = Scout(self._rng)
                line = scout.best_line(game.view())
                self._allowance -= scout.work
                if line.value < WON:
                    return line.value
                self._follow(line, game)
            elif len(moves := game.legal_moves()) == 1:
                game.apply(moves[0])
            else:
                bot = bots[game.to_act]
                bot.work = 0
                game.apply(bot.choose(game.view()))
                self._allowance -= bot.work
        return final_score(game, self._seat)

    def _follow(self, line: Line, game: Game) -> None:
        """Make the line's moves, with no Spite from the others in between."""
        turn, moves = game.turn, [move for _, move in reversed(line.path)]
        while moves and game.turn == turn and not game.result:
            if game.to_act != self._seat:
                game.apply(PASS)
            elif game.phase is Phase.MALICE:
                game.apply(malice_on_leader(game.view()))
            else:
                game.apply(moves.pop())
