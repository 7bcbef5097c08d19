"""The bots between `greedy` and `planner`. They fall short in the ways that people do."""

from p2pspite.bots.builtin.planner import Planner
from p2pspite.engine.analysis import Analysis
from p2pspite.engine.judge import card_worth
from p2pspite.engine.plans import Effort
from p2pspite.engine.spot import Spot
from p2pspite.rules import Phase


class Casual(Planner):
    """Sees three moves ahead, judges roughly, and is mostly too slow with a Spite."""

    depth = 3
    blur = 0.4  # how far its judgement strays, in stack cards
    alertness = 0.4

    def plan(self, analysis: Analysis) -> Spot:
        plans = analysis.plans(Effort(positions=60, finalists=2, depth=self.depth))
        if analysis.view.phase is Phase.REACT and self.rng.random() > self.alertness:
            return plans[0]
        spread = self.blur * card_worth(analysis.start)
        return max(plans, key=lambda plan: plan.odds + self.rng.gauss(0, spread))


class Steady(Casual):
    """Sees four moves ahead, and is more often awake."""

    depth = 4
    blur = 0.22
    alertness = 0.7
