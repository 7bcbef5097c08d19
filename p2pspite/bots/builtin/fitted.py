"""The weights that scripts/fit_bots makes by self-play.

A position's features add up to the change that is expected in its standing. Weights are whole
thousandths of a stack card, so that every machine adds them up alike.
"""

import json
from functools import cache
from pathlib import Path

from p2pspite.bots.builtin.features import GROUPS
from p2pspite.rules import Rules

FOLDER = Path(__file__).parent / "weights"
SCALE = 1000

Weights = list[list[int]]  # by Pause, then by feature


def family(rules: Rules, players: int) -> str:
    """Which weights suit a game. What changes play most is how wilds work, and the company."""
    wilds = "covered" if rules.wild_needs_cover else "free"
    return f"{wilds}-{'duel' if players == 2 else 'crowd'}"


@cache
def load_weights(bot: str, family: str) -> Weights:
    """The file has, for each group of features, one list of weights for each Pause."""
    data = json.loads((FOLDER / f"{bot}-{family}.json").read_text(encoding="utf-8"))
    groups = [data[name] for name in GROUPS if name in data]
    return [[weight for part in parts for weight in part] for parts in zip(*groups, strict=True)]
