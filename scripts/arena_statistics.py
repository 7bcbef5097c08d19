"""Check the arena's statistics by simulation, where the truth is known.

    uv run --group dev python -m scripts.arena_statistics [--runs N]

Each line should be near 95%. The model gives each deal a luck that favours some seats, as real
deals do. The last lines use real games between equal bots.
"""

import argparse
import math
import random

from harness.arena.simulation import elo_coverage, interval_coverage, real_coverage, sprt_accuracy
from p2pspite.arena.sprt import Sprt


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=4000)
    runs, rng = parser.parse_args().runs, random.Random(1)

    def show(what, share, count):
        print(f"{share:6.1%} ± {196 * math.sqrt(0.95 * 0.05 / count):.1f}  {what}", flush=True)

    for seats, truth, luck in [(2, 0.5, 0), (2, 0.5, 0.7), (2, 0.9, 0.1), (5, 0.2, 0.5)]:
        for deals in (10, 100, 1000):
            share = interval_coverage(rng, runs, deals, truth, luck, seats)
            show(f"win rate {truth}, {seats} seats, luck {luck}, {deals} deals", share, runs)
    for elos in [(0, 0, 0, 0), (-100, 0, 100)]:
        for deals in (20, 200):
            share = elo_coverage(rng, runs // 2, deals, elos, 0.4)
            show(f"Elo {elos}, {deals} deals a pair", share, runs // 2)
    for elo in Sprt():
        share = sprt_accuracy(rng, runs // 10, Sprt(), elo, 0.4)
        show(f"SPRT verdicts right, true lead {elo:g} Elo", share, runs // 10)
    for seats in (2, 3):
        share = real_coverage(runs // 10, 40, seats)
        show(f"real games of random bots, one-card stacks, {seats} seats", share, runs // 10)


if __name__ == "__main__":
    main()
