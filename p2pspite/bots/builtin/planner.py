"""The `planner` bot, and the frame that the other planning bots share with it."""

import random

from p2pspite.bots.api import Bot
from p2pspite.engine.analysis import Analysis, heights_of, pieces_for
from p2pspite.engine.plans import Effort, best_of
from p2pspite.engine.playouts import malice_on_leader
from p2pspite.engine.spot import Spot, spot_in
from p2pspite.rules import Move, Phase, View

_EFFORT = Effort(positions=150, finalists=2)


class Planner(Bot):
    """Plans its whole turn, and takes the plan that ends where its chances look best."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self._turn = 0
        self._first: list[int] = []
        self._steps: dict[int, Spot] = {}  # by the position that each is made in

    def choose(self, view: View) -> Move:
        if view.turn != self._turn:
            self._turn, self._first, self._steps = view.turn, heights_of(view), {}
        if len(view.legal) == 1:
            return view.legal[0]
        game = view.as_game()
        if view.phase is Phase.MALICE:
            return malice_on_leader(game)
        if self._steps:
            here = spot_in(pieces_for(view.rules, len(game.sides())), game, view.seat)
            if (step := self._steps.get(here.key())) and step.move_in(game) in view.legal:
                return step.move_in(game)
        path = self.plan(Analysis(view, self._first)).path()
        self._steps = {step.before.key(): step for step in path[1:] if step.before}
        return path[0].move_in(game)

    def plan(self, analysis: Analysis) -> Spot:
        return best_of(analysis.plans(_EFFORT))
