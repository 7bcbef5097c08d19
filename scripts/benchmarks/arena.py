"""The arena's speed with two jobs against one, and its memory at ten times the games.

    python scripts/benchmarks/arena.py [--games N]

Run it on an idle machine with two or more cores. Memory is measured on Linux and macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

FIRST = Path(__file__).parents[2] / "plugins" / "first.py"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process


def arena(games: int, *flags: str, bot: str = "greedy") -> Cost:
    command = [sys.executable, "-m", "p2pspite", "arena", bot, "greedy", "--seed", "1"]
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--games", str(games), *flags],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"P2PSPITE_HOME": home},
        )
        cpu = megabytes = float("nan")
        if hasattr(os, "wait4"):
            _, process.returncode, usage = os.wait4(process.pid, 0)
            cpu = usage.ru_utime + usage.ru_stime
            megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        if process.wait():
            sys.exit("The arena failed.")
        return Cost(time.perf_counter() - began, cpu, megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=3000)
    games = parser.parse_args().games
    short, one, two = arena(games // 10), arena(games), arena(games, "--jobs", "2")
    print(f"greedy against greedy, {games} games: {games / one.cpu_seconds:.0f} a CPU second")
    print(
        f"--jobs 2 against --jobs 1: {one.seconds / two.seconds:.2f} times as fast (target 1.8), "
        f"for {two.cpu_seconds / one.cpu_seconds:.2f} times the CPU time"
    )
    print(
        f"memory at ten times the games: {one.megabytes / short.megabytes:.2f} times "
        f"({short.megabytes:.1f} MB, then {one.megabytes:.1f} MB)"
    )
    plugin = ["--plugins", str(FIRST)]
    apart = arena(games // 10, *plugin, bot="first")
    direct = arena(games // 10, *plugin, "--in-process", bot="first")
    print(f"`first` in its own process: {apart.cpu_seconds / direct.cpu_seconds:.1f} times the CPU")


if __name__ == "__main__":
    main()
