"""The `search` bot."""

import random

from p2pspite.bots.builtin.planner import Planner
from p2pspite.engine.analysis import WORK, Analysis
from p2pspite.engine.spot import Spot


class Search(Planner):
    """Searches wider, and tries its best plans against many guesses at the hidden cards."""

    def __init__(self, rng: random.Random, work: int = WORK) -> None:
        """`work` is for one plan. It is a count of positions and not a time, so games repeat."""
        super().__init__(rng)
        self._work = work

    def plan(self, analysis: Analysis) -> Spot:
        return analysis.best(self.rng, self._work)
