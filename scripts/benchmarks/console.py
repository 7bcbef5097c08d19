"""How quickly the console starts and answers a key, in a real pseudo-terminal."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness.console.terminal import Terminal
from scripts.benchmarks.figures import show

STARTS = 9
KEYS = 100
SHUFFLE_SEATS = 3

_PROGRAM = [sys.executable, "-m", "p2pspite"]
_GAME = ["play", "--seed", "3", *["--bot", "easy"] * 4]
_BARE_PROMPT = [sys.executable, "-c", "import prompt_toolkit; prompt_toolkit.prompt('> ')"]
_LOOPBACK = ["--interface", "127.0.0.1"]
_BACKSPACE = "\x7f"


def start_up_ratios(home: Path) -> tuple[float, float]:
    """CPU time of `--version` and of `play` to its first screen, over importing prompt_toolkit."""

    def first_screen() -> None:
        with Terminal(home, "play", "--new") as terminal:
            terminal.wait_for("Build piles")

    def run(*command: str) -> None:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    versions, screens = [], []
    for _ in range(STARTS):
        reference = _childs_cpu(run, sys.executable, "-c", "import prompt_toolkit")
        versions.append(_childs_cpu(run, *_PROGRAM, "--version") / reference)
        screens.append(_childs_cpu(first_screen) / reference)
    return statistics.median(versions), statistics.median(screens)


def key_times_in_play(home: Path) -> list[float]:
    """A card's letter at a table of five: it redraws the cards, the targets and the choices."""
    with Terminal(home, *_GAME) as terminal:
        terminal.wait_for("nothing fits")
        return [_key_time(terminal, "f") for _ in range(KEYS)]


def key_times_at_a_bare_prompt(home: Path) -> list[float]:
    with Terminal(home, program=_BARE_PROMPT, env={"PROMPT_TOOLKIT_NO_CPR": "1"}) as terminal:
        terminal.wait_for(">")
        return [_key_time(terminal, "f") for _ in range(KEYS)]


def key_times_in_a_shuffle(home: Path) -> list[float]:
    """At the host of a LAN table, with the largest deck. The other peers share this machine."""
    times: list[float] = []
    while len(times) < KEYS:
        table = Path(tempfile.mkdtemp(dir=home))
        hosting = ["host", "--no-announce", "--rules", "twelves", "--seats", SHUFFLE_SEATS]
        with Terminal(table, *hosting, *_LOOPBACK) as terminal, ExitStack() as guests:
            address = terminal.match(r"p2pspite join (\S+)")[1]
            for seat in range(1, SHUFFLE_SEATS):
                guest = subprocess.Popen(
                    [*_PROGRAM, "join", address, "--json", "--autoplay", "greedy", *_LOOPBACK],
                    env=os.environ | {"P2PSPITE_HOME": str(table / str(seat))},
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                guests.enter_context(guest)
                guests.callback(guest.kill)
            terminal.match("Shuffling|Shuffle verified")
            while "Shuffling" in terminal.text:
                times.append(_key_time(terminal, "o"))
    return times


def _key_time(terminal: Terminal, key: str) -> float:
    """From writing the key to reading the end of the frame that shows it."""
    pressed = time.perf_counter()
    terminal.press(key)
    terminal.wait_for(f"> {key}")
    seconds = terminal.heard_at - pressed
    terminal.press(_BACKSPACE)
    terminal.wait_while(f"> {key}")
    return seconds


def _childs_cpu(work, *arguments) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        version, screen = start_up_ratios(home)
        show("--version", version, "times importing prompt_toolkit", most=1)
        show("first screen of play", screen, "times importing prompt_toolkit", most=2.5)
        for name, measure, most in [
            ("a bare prompt_toolkit prompt", key_times_at_a_bare_prompt, 0),
            ("a table of five", key_times_in_play, 50),
            ("a LAN shuffle", key_times_in_a_shuffle, 50),
        ]:
            slow = statistics.quantiles(measure(home), n=20)[-1]
            show(f"key to screen, {name}, p95", slow * 1e3, "ms", most=most)


if __name__ == "__main__":
    main()
