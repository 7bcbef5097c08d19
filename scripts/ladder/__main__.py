"""Measure the ladder of built-in bots with `p2pspite arena`, and print it as table rows.

python scripts/ladder
python scripts/ladder --only "planner greedy boxed"
python scripts/ladder --only slowest
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path

from p2pspite import Game
from p2pspite.bots.builtin.search import Search

SEED = 2026
MATCHES = [
    ("greedy random", "boxed", 600),
    ("greedy random", "twelves", 400),
    ("planner greedy", "boxed", 400),
    ("planner greedy", "twelves", 500),
    ("planner greedy", "classic", 100),
    ("search planner", "boxed", 200),
    ("search planner", "twelves", 200),
    ("planner greedy greedy greedy", "boxed", 200),
    ("planner greedy greedy greedy", "twelves", 120),
    ("search planner planner planner", "boxed", 24),
    ("search ismcts", "boxed", 10),
]


def measure(bots, rules, games, jobs):
    command = [sys.executable, "-m", "p2pspite", "arena", *bots, "--rules", rules, "--json"]
    command += ["--games", str(games), "--seed", str(SEED), "--jobs", str(jobs), "--fresh"]
    if "ismcts" in bots:
        command += ["--in-process", "--plugins", str(Path(__file__).with_name("ismcts.py"))]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    first, second = report["bots"][:2]
    if any(bot["faults"] for bot in report["bots"]):
        sys.exit(f"A bot made faults, so the figures mean nothing: {report}")
    low, high = first["interval"]
    others = f"{len(bots) - 1} `{bots[1]}`" if len(bots) > 2 else f"`{bots[1]}`"
    times = " / ".join(f"{1000 * bot['seconds_per_move']:.2f}" for bot in (first, second))
    return (
        f"| `{bots[0]}` | {others} | `{rules}` | {games} | {report['draws']} "
        f"| {first['win_rate']:.1%} | {low:.1%} to {high:.1%} | {times} |"
    )


def slowest_decision(rules, seats):
    """CPU time over one game in which `search` has every seat."""
    game, times = Game(rules, seats, SEED), []
    bots = [Search(random.Random(seat)) for seat in range(seats)]
    while not game.result:
        view, start = game.view(), time.process_time()
        game.apply(bots[view.seat].choose(view))
        times.append(1000 * (time.process_time() - start))
    mean = sum(times) / len(times)
    return f"{rules}, {seats} seats: mean {mean:.0f} ms, slowest {max(times):.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="run the matches whose title has this text")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    for bots, rules, games in MATCHES:
        if args.only in f"{bots} {rules}":
            print(measure(bots.split(), rules, games, args.jobs), flush=True)
    if args.only in "slowest":
        for table in (("boxed", 2), ("twelves", 2)):
            print(slowest_decision(*table), flush=True)


if __name__ == "__main__":
    main()
