"""The network that turns a position's features into an edge, in stack cards.

It has one hidden layer. Each feature's weights are packed side by side into one integer, so adding
a feature to all the hidden units is one addition, and every machine gets the same sums.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, Final

from p2pspite.engine.features import GROUPS
from p2pspite.rules.ruleset import Rules

UNITS: Final = 32
ONE: Final = 256  # weights are whole multiples of its inverse

_ZERO: Final = 1 << 15  # a unit has 16 bits, and counts from their middle


class ValueNetwork:
    """Turns a position's features into an edge. Unit 0 is linear; the rest count above zero."""

    def __init__(self, rows: list[list[int]], outputs: list[int]) -> None:
        self.rows: list[Any] = [_packed(row) for row in rows]
        self._start: Any = _packed([_ZERO] * UNITS)
        self._outputs = outputs

    def total(self, features: list[int]) -> Any:
        rows = self.rows
        found: Any = 0
        for feature in features:
            found += rows[feature]
        return found

    def edge(self, total: Any) -> float:
        units: bytes = (total + self._start).to_bytes(2 * UNITS, "little")
        outputs = self._outputs
        found = (units[0] + 256 * units[1] - _ZERO) * outputs[0]
        for unit in range(1, UNITS):
            high = units[2 * unit + 1]
            if high >= 128:
                found += (units[2 * unit] + 256 * high - _ZERO) * outputs[unit]
        return found / 65536.0


def family(rules: Rules, sides: int) -> str:
    """Which weights suit a game. What changes play most is how wilds work, and the company."""
    wilds = "covered" if rules.wild_needs_cover else "free"
    return f"{wilds}-{'duel' if sides == 2 else 'crowd'}"


def weights_path(name: str) -> Path:
    from importlib.resources import files

    return Path(str(files("p2pspite.engine"))) / "weights" / f"{name}.json"


@cache
def load_network(name: str) -> ValueNetwork:
    data = json.loads(weights_path(name).read_bytes())
    return ValueNetwork([row for group in GROUPS for row in data[group]], data["outputs"])


def _packed(row: list[int]) -> int:
    return sum([weight << 16 * unit for unit, weight in enumerate(row)])
