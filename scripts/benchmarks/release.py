"""This checkout beside an earlier release, in turns, so that the machine's drift cancels.

python -m scripts.benchmarks.release [move | tap | arena] [--rounds N]

Each tree is a fresh copy in plain Python, and is measured by its own benchmark code.
"""

import argparse
import compileall
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.figures import show

RELEASE = "35404aa"
CHECKOUT = Path(__file__).parents[2]

# These run inside either tree, so they use only what both have. Each prints its times, in ms.
_ONE_GAME = """
from scripts.benchmarks import table
with table._table(5) as players:
    assert not any([player.finish() for player in players]), [player.said for player in players]
print([seconds * 1e3 for seconds in table.move_waits(players)])
"""
_SOME_TAPS = """
import sys
from scripts.benchmarks import browser
tap_times = browser.tap_times
browser.TAPS, browser.tap_times = 40, lambda *phones: sys.exit(print(tap_times(*phones)))
browser.main()
"""
_A_TRIVIAL_PLUGIN = """
import os, subprocess, sys, tempfile, time
command = [sys.executable, "-m", "p2pspite", "arena", "plugins/first.py", "greedy", "--seed", "1"]
with tempfile.TemporaryDirectory() as os.environ["P2PSPITE_HOME"]:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    print([1e3 * (time.perf_counter() - began)])
"""


class Part(NamedTuple):
    subject: str
    script: str
    rounds: int
    target: float
    percentile: int = 95


PARTS = {
    "move": Part("a move on five peers", _ONE_GAME, 6, 0.75),
    "tap": Part("a tap to the other phone", _SOME_TAPS, 4, 0.6),
    "arena": Part("200 games of a trivial plugin", _A_TRIVIAL_PLUGIN, 10, 1.15, 50),
}


def export_release(tree: Path) -> None:
    archive = tree.with_suffix(".zip")
    _git("archive", "--output", str(archive), RELEASE)
    shutil.unpack_archive(archive, tree)
    (tree / "scripts" / "__init__.py").touch()  # or the checkout's own would be imported


def copy_checkout(tree: Path) -> None:
    """With its uncommitted changes, and without what git ignores, such as compiled modules."""
    for name in _git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (CHECKOUT / name).is_file():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tree / name)


def compare(part: Part, old: Path, new: Path, rounds: int) -> None:
    times: dict[Path, list[float]] = {old: [], new: []}
    for n in range(rounds):
        for tree in (new, old) if n % 2 else (old, new):
            # The working folder comes first on the path, here and in each player's process.
            printed = subprocess.check_output([sys.executable, "-c", part.script], cwd=tree)
            times[tree] += json.loads(printed)
    at, label = part.percentile - 1, f"p{part.percentile}"
    taken = {tree: statistics.quantiles(each, n=100)[at] for tree, each in times.items()}
    ratio = taken[new] / taken[old]
    show(f"{part.subject}, {label} against {RELEASE}", ratio, "times", most=part.target)
    for tree, name in ((old, RELEASE), (new, "this checkout")):
        show(f"  {name}, {label} of {len(times[tree])}", taken[tree], "ms")
        show(f"  {name}, median", statistics.median(times[tree]), "ms")


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=CHECKOUT, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", nargs="?", choices=PARTS, help="all, unless one is named")
    parser.add_argument("--rounds", type=int, help="how many turns each tree takes")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        export_release(old)
        copy_checkout(new)
        for tree in (old, new):
            compileall.compile_dir(tree / "p2pspite", quiet=1)
            (tree / "node_modules").symlink_to(CHECKOUT / "node_modules")  # the pages' harness asks
        for part in [PARTS[asked.part]] if asked.part else PARTS.values():
            compare(part, old, new, asked.rounds or part.rounds)


if __name__ == "__main__":
    main()
