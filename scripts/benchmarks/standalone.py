"""How much later the standalone program shows its first screen than an installed copy."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.console.terminal import CTRL_C, Terminal
from scripts.benchmarks.figures import show
from scripts.standalone import ROOT, build, program_in

STARTS = 9


def first_screen(home: Path, program: Path) -> float:
    started = time.perf_counter()
    with Terminal(home, "play", "--new", program=[program]) as terminal:
        terminal.wait_for("Build piles")
        seconds = terminal.heard_at - started
        terminal.press(CTRL_C, CTRL_C)  # killed, it would leave its unpacked files behind
        terminal.exit_status()
    return seconds


def install(into: Path) -> Path:
    uv = os.environ.get("UV") or shutil.which("uv")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, into], check=True)
    flags = ["-q", "--compile-bytecode", "--reinstall-package", "p2pspite", "--python", into]
    subprocess.run([uv, "pip", "install", *flags, ROOT], check=True)
    return into / "bin" / "p2pspite"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        programs = install(folder / "installed"), program_in(folder)
        runs = [[first_screen(folder / "home", each) for each in programs] for _ in range(STARTS)]
    installed, standalone = map(statistics.median, zip(*runs, strict=True))
    show("first screen of play, installed", installed, "s")
    show("the same, standalone", standalone / installed, "times as long", most=3)


if __name__ == "__main__":
    main()
