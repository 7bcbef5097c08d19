"""A contest of 30 entries with 20 games a pair on two cores, and its memory at ten times the games.

It needs Linux or macOS. Each entry is the bot that `bots new` writes, with a weight of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from p2pspite.bots.scaffold import write_project
from scripts.benchmarks.figures import show

ENTRIES, GAMES_PER_PAIR = 30, 20


def contest(entries: int, games_per_pair: int) -> tuple[float, float]:
    """Its seconds, and the megabytes of its largest process."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(entries):
            code = write_project(f"bot{number}", Path(folder, "entries"))
            weighted = f"self.rng.random() - {number / entries} * len(view.stores[move.pile])"
            code.write_text(code.read_text().replace("self.rng.random()", weighted))
        flags = ["--games-per-pair", str(games_per_pair), "--jobs", "2"]
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "p2pspite", "contest", "entries", *flags],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"P2PSPITE_HOME": str(Path(folder, "home"))},
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit("The contest failed.")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return time.perf_counter() - began, megabytes


def main() -> None:
    seconds, megabytes = contest(ENTRIES, GAMES_PER_PAIR)
    show(f"{ENTRIES} entries, {GAMES_PER_PAIR} games a pair", seconds / 60, "minutes", most=10)
    show("  its largest process", megabytes, "MB")
    show("memory at ten times the games", contest(2, 2000)[1] / contest(2, 200)[1], "times")


if __name__ == "__main__":
    main()
