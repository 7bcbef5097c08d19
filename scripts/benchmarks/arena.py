"""The arena's speed with two jobs against one, and its memory at ten times the games.

It needs two cores. Memory is measured on Linux and macOS.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.figures import show

GAMES = 2000
ROUNDS = 3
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


def side_by_side(games: int) -> float:
    """The time for two separate runs to play half each: the best that this machine allows."""
    with ThreadPoolExecutor() as pool:
        return max(cost.seconds for cost in pool.map(arena, [games // 2] * 2))


def main() -> None:
    rounds = [
        (arena(GAMES), arena(GAMES, "--jobs", "2").seconds, side_by_side(GAMES))
        for _ in range(ROUNDS)
    ]
    one = rounds[0][0]
    show("greedy against greedy", GAMES / one.cpu_seconds, "games a CPU second")
    jobs = statistics.median(alone.seconds / seconds for alone, seconds, _ in rounds)
    show("--jobs 2 against --jobs 1", jobs, "times as fast", least=1.8)
    apart = statistics.median(alone.seconds / seconds for alone, _, seconds in rounds)
    show("two separate runs against one", apart, "times as fast")
    show("memory at ten times the games", one.megabytes / arena(GAMES // 10).megabytes, "times")
    plugin = ["--plugins", str(FIRST)]
    guarded = arena(GAMES // 10, *plugin, bot="first").cpu_seconds
    direct = arena(GAMES // 10, *plugin, "--in-process", bot="first").cpu_seconds
    show("`first` in its own process", guarded / direct, "times the CPU")


if __name__ == "__main__":
    main()
