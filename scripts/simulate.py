"""Run many seeded schedules of faults and dishonest peers. From the checkout:

    uv run --group dev python -m scripts.simulate --schedules 20000
    uv run --group dev python -m scripts.simulate --weaken

With --weaken, each safeguard is taken out in turn, and the schedules must notice.
"""

import sys
from contextlib import nullcontext
from functools import partial

from harness.protocol.simulator.schedule import simulate
from harness.protocol.simulator.weakenings import WEAKENINGS, weakened
from harness.schedules import parser_for, run
from harness.shortcuts import stand_in_group


def play(real_curve, seed):
    with nullcontext() if real_curve else stand_in_group():
        return simulate(seed)


if __name__ == "__main__":
    parser = parser_for(__doc__, 1000, WEAKENINGS)
    parser.add_argument("--real-curve", action="store_true", help="libsodium's group: slower")
    args = parser.parse_args()
    sys.exit(run(partial(play, args.real_curve), args, WEAKENINGS, weakened))
