"""Advice for a person: the move that `search` would make, and the reason for it."""

import random

from p2pspite.engine.analysis import WORK, Analysis
from p2pspite.engine.reasons import reason_for
from p2pspite.rules import Move, View


def hint(view: View) -> tuple[Move, str]:
    """For a seat that has a move to make. The same view always gets the same advice."""
    if len(view.legal) == 1:
        return view.legal[0], "It is your only legal move."
    analysis = Analysis(view)
    plan = analysis.best(random.Random(0), WORK)
    return analysis.first_move(plan), reason_for(analysis, plan)
