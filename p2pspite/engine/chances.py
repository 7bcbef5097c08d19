"""A seat's chance of winning, as it is told to people."""

import json
from collections.abc import Sequence
from functools import cache

from p2pspite.engine.analysis import Analysis
from p2pspite.engine.judge import WON, chance_of
from p2pspite.engine.plans import best_of
from p2pspite.engine.value_network import family, weights_path
from p2pspite.rules import View


def win_chance(view: View, first: Sequence[int] = ()) -> float:
    """Among players as good as `planner`, from the seat's view alone."""
    if view.result or view.seat not in view.known.playing:
        return float(view.result is not None and view.seat in view.result.winners)
    return corrected(view, best_of(Analysis(view, first).plans()).odds)


def corrected(view: View, odds: float) -> float:
    """The best of many plans is partly the one that the network most overrates."""
    behind, ahead, offset, sure = _corrections()[kind_of_game(view)]
    sure = sure if view.rules.has_spites else 1.0  # a Spite can stop a winning plan
    return sure if odds == WON else chance_of((ahead if odds > 0 else behind) * odds + offset)


def kind_of_game(view: View) -> str:
    can_run_out = view.rules.empty_draw == "end" and not view.rules.wild_needs_cover
    kind = family(view.rules, len(view.as_game().sides())) + ("-finite" if can_run_out else "")
    return f"{kind}-partners" if view.rules.partners else kind


@cache
def _corrections() -> dict[str, list[float]]:
    found: dict[str, list[float]] = json.loads(weights_path("corrections").read_bytes())
    return found
