"""The fitted value of a position: by how much the standing is expected to change from there."""

import json
import struct
from functools import cache
from pathlib import Path

from p2pspite.bots.builtin.features import GROUPS, Features
from p2pspite.bots.builtin.position import Pause
from p2pspite.rules import Rules

WEIGHTS = Path(__file__).parent / "weights"
SCALE = 1000  # weights are whole thousandths, so that every machine adds them up alike

_LANE_BITS = 32
_ZERO = 1 << _LANE_BITS - 1

Matrix = list[list[int]]


class Network:
    """A linear part for each Pause, plus one layer of rectified units (which may be empty).

    A feature's row holds its linear weights and then its weights into the units. `starts` has
    one such row for each Pause, and `outputs` has each Pause's weights out of the units.
    """

    def __init__(self, rows: Matrix, starts: Matrix, outputs: Matrix) -> None:
        # A row is packed into one long integer, so that one addition adds all of its weights.
        lanes = len(starts[0])
        self._rows = [*map(_packed, rows)]
        self._starts = [_packed([weight + _ZERO for weight in start]) for start in starts]
        self._signs = _packed([_ZERO] * lanes)
        self._lanes = struct.Struct(f"<{lanes}i")
        self._outputs = [[0] * len(Pause) + output for output in outputs]

    def value(self, features: Features, pause: Pause) -> float:
        total = sum(map(self._rows.__getitem__, features), self._starts[pause]) ^ self._signs
        sums: tuple[int, ...] = self._lanes.unpack(total.to_bytes(self._lanes.size, "little"))
        pairs = zip(sums, self._outputs[pause], strict=True)
        units = sum([unit * weight for unit, weight in pairs if unit > 0])
        return (sums[pause] + units / SCALE) / SCALE


def _packed(row: list[int]) -> int:
    return sum(weight << lane * _LANE_BITS for lane, weight in enumerate(row))


def family(rules: Rules) -> str:
    """Which weights suit a rule set. Nothing changes play as much as how wilds work."""
    return "covered-wilds" if rules.wild_needs_cover else "free-wilds"


@cache
def load_network(bot: str, family: str) -> Network:
    data = json.loads((WEIGHTS / f"{bot}-{family}.json").read_text(encoding="utf-8"))
    rows = [row for group in GROUPS for row in data["rows"].get(group, ())]
    return Network(rows, data["starts"], data["outputs"])
