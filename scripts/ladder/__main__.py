"""Measure the ladder of built-in bots with `p2pspite arena`, and print it as table rows.

uv run --group dev python scripts/ladder
uv run --group dev python scripts/ladder --only "planner greedy boxed"
uv run --group dev python scripts/ladder --only cpu
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path

from p2pspite import Game
from p2pspite.bots.builtin import p2pspite_bots

SEED = 2026
MATCHES = [
    ("casual greedy", "boxed", 500),
    ("steady casual", "boxed", 500),
    ("planner steady", "boxed", 500),
    ("search planner", "boxed", 200),
    ("planner greedy", "boxed", 500),
    ("search ismcts", "boxed", 10),
]


def measure(bots, rules, games, jobs):
    command = [sys.executable, "-m", "p2pspite", "arena", *bots, "--rules", rules, "--json"]
    command += ["--games", str(games), "--seed", str(SEED), "--jobs", str(jobs), "--fresh"]
    if "ismcts" in bots:
        command += ["--in-process", "--plugins", str(Path(__file__).with_name("ismcts.py"))]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    first = report["bots"][0]
    if any(bot["faults"] for bot in report["bots"]):
        sys.exit(f"A bot made faults, so the figures mean nothing: {report}")
    low, high = first["interval"]
    others = f"{len(bots) - 1} `{bots[1]}`" if len(bots) > 2 else f"`{bots[1]}`"
    return (
        f"| `{bots[0]}` | {others} | `{rules}` | {games} | {report['draws']} "
        f"| {first['win_rate']:.1%} | {low:.1%} to {high:.1%} |"
    )


def cpu_time(name, rules, games):
    """Over games in which one bot has both seats."""
    times = []
    for seed in range(SEED, SEED + games):
        game = Game(rules, 2, seed)
        bots = [p2pspite_bots()[name](random.Random(seat)) for seat in game.playing]
        while not game.result:
            view, start = game.view(), time.process_time()
            move = bots[view.seat].choose(view)
            times.append(1000 * (time.process_time() - start))
            game.apply(move)
    return f"| `{name}` | `{rules}` | {games} | {sum(times) / len(times):.1f} | {max(times):.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="run the matches whose title has this text")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    for bots, rules, games in MATCHES:
        if args.only in f"{bots} {rules}":
            print(measure(bots.split(), rules, games, args.jobs), flush=True)
    if args.only in "cpu":
        for name, games in (("planner", 10), ("search", 1)):
            for rules in ("boxed", "twelves"):
                print(cpu_time(name, rules, games), flush=True)


if __name__ == "__main__":
    main()
