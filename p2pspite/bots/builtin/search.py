"""The `search` bot."""

from p2pspite.bots.builtin.features import Study
from p2pspite.bots.builtin.lines import Effort
from p2pspite.bots.builtin.planner import Planner


class Search(Planner):
    """Searches wider than `planner`, counts cards, and judges with a small neural network."""

    weights = "search"
    reader = Study
    effort = Effort(positions=300, finalists=8)
