"""How long `stats` takes over 5,000 records that have been checked before, and after play."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from harness.players import P2PSPITE
from harness.protocol.party import Party, small_rules
from p2pspite.protocol.commands import MakeRecord
from p2pspite.protocol.events import Recorded
from p2pspite.protocol.records.summary import GameSummary, SeatSummary
from p2pspite.storage import record_index
from p2pspite.storage.cache import FILE_NAME
from p2pspite.storage.lan_record import record_name
from scripts.benchmarks.figures import show

RECORDS = 5000
PEOPLE = 60
RUNS = 5
PLAYED = 300


def add_records(folder: Path, numbers: range) -> None:
    """Once indexed a record is not opened, so the files are empty and their games are made up."""
    rng = random.Random(numbers.start)

    def made_up(path: Path) -> GameSummary:
        people = rng.sample(range(PEOPLE), rng.randint(2, 5))
        seats = tuple(
            SeatSummary(bytes([n]) * 32, f"player {n}", None, True, peer=peer)
            for peer, n in enumerate(people)
        )
        game, end = rng.randbytes(32), rng.randbytes(32)
        return GameSummary(game, seats, "boxed", True, 0, end=end, is_confirmed=True)

    for number in numbers:
        stamp = time.strftime("%Y-%m-%d-%H%M%S", time.localtime(1.7e9 + 600 * number))
        (folder / f"{stamp}-{number:08x}.spite").touch()
    with mock.patch.object(record_index, "_summary_of", made_up):
        index = record_index.RecordIndex()
        while index.unread:
            index.read_next()


def play_games() -> None:
    """Real games of two, with short stacks, each stored as its player's program stores it."""
    for seed in range(PLAYED):
        (party := Party(2, small_rules(), seed)).run()
        (record,) = (e for e in party.peers[0].do(MakeRecord()) if isinstance(e, Recorded))
        record_index.keep_checked(record_name(record.summary.game, time.time()), record)


def after_play() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["P2PSPITE_HOME"] = name
        play_games()
        first, second = (seconds(*P2PSPITE, "stats") for _ in range(2))
        Path(name, FILE_NAME).unlink()
        afresh = seconds(*P2PSPITE, "stats")
    show(f"the first stats over {PLAYED} games that were played here", first, "s")
    show("the same, against the second", first / second, "times")
    show("the same with the cache deleted, against the second", afresh / second, "times")


def seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["P2PSPITE_HOME"] = name
        (folder := Path(name) / "records").mkdir()
        add_records(folder, range(RECORDS))
        first, runs = seconds(*P2PSPITE, "stats"), []
        for run in range(RUNS):
            add_records(folder, range(RECORDS + run, RECORDS + run + 1))
            reference = seconds(sys.executable, "-c", "import prompt_toolkit")
            runs.append((seconds(*P2PSPITE, "stats"), reference))
    opening, reference = map(statistics.median, zip(*runs, strict=True))
    show(f"stats over {RECORDS:,} records, with one new game", opening, "s", most=1)
    show("the same, against importing prompt_toolkit", opening / reference, "times")
    show("the same, rating every game afresh", first, "s")
    after_play()


if __name__ == "__main__":
    main()
