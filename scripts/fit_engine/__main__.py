"""Fit one family's weights by self-play. It is five times as quick with the engine compiled."""

import argparse
import time
from collections import deque
from pathlib import Path

from harness.engine.fitting import Model
from harness.engine.self_play import TABLES, play
from p2pspite.engine.value_network import weights_path

parser = argparse.ArgumentParser(prog="python -m scripts.fit_engine", description=__doc__)
parser.add_argument("family", choices=TABLES)
parser.add_argument("--rounds", type=int, default=60)
parser.add_argument("--samples", type=int, default=50_000, help="in each round")
parser.add_argument("--rate", type=float, default=0.004, help="in the first round")
parser.add_argument("--start", type=Path, help="weights to go on from")
parser.add_argument("--output", type=Path)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

model, recent, began = Model(args.start), deque(), time.process_time()
for number in range(args.rounds):
    recent.append(play(args.family, model.network(), f"{args.seed}/{number}", args.samples))
    # Early games are played too badly to be worth keeping long.
    if len(recent) > min(3 + number // 2, 16):
        recent.popleft()
    error = model.fit(recent, args.rate * (1 - 0.7 * number / args.rounds))
    model.save(args.output or weights_path(args.family))
    print(f"round {number}: error {error:.5f}, {time.process_time() - began:.0f} s", flush=True)
