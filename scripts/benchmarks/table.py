"""What a LAN table costs: one real process a seat, on loopback, at pace 0."""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.players import LOOPBACK, ON_LOOPBACK, Player
from scripts.benchmarks.crypto import multiplication_seconds
from scripts.benchmarks.figures import show

ROUNDS = 5
GAMES = 10
RESUME_AT_MOVE = 50
SHORT_GAME_TURNS = 100
DAWDLER = Path(__file__).with_name("dawdler.py")
# Short piles and few cards, so that a short game has its share of reshuffles too.
ENDLESS_RULES = """
extends = "twelves"
stack_size = 1
complete_at = 6
deck = {{ numbers = 8, wild = 12 }}
reshuffle_limit = 0
turn_limit = {turns}
"""

# The program, which ends by reporting what it used. A player who browses has zeroconf loaded.
_METER = """
import json, pathlib, re, sys, time
import zeroconf.asyncio
from p2pspite.cli import main
status = main()
memory = pathlib.Path("/proc/self/status")
peak = re.search(r"VmHWM:\\s*(\\d+)", memory.read_text())[1] if memory.exists() else "nan"
print(json.dumps([time.process_time(), float(peak) * 1024 / 1e6]), file=sys.stderr)
sys.exit(status)
"""
METERED = (sys.executable, "-c", _METER)


class Play(NamedTuple):
    """Five seats. Times are seconds; the 95th percentiles are over every move of GAMES games."""

    move_p95: float  # from the mover seeing the move before, to the last peer showing this one
    move_median: float
    spread_p95: float  # from the first peer showing a move to the last
    multiplication: float  # its mean time between the games, which shows a disturbed machine
    megabytes: float  # the largest peak of any peer; measured on Linux only


class Growth(NamedTuple):
    """How many times the CPU a game takes with ten times the moves, less start-up and the deal."""

    play: float
    resume: float
    verify: float


def first_hand(seats: int) -> float:
    """From the first `full` to the last `dealt`, in multiplications' time: the median of ROUNDS."""
    costs = []
    for _ in range(ROUNDS):
        before = multiplication_seconds()
        with _table(seats) as players:
            full = min(player.time_of("full") for player in players)
            seconds = max(player.time_of("dealt") for player in players) - full
        costs.append(2 * seconds / (before + multiplication_seconds()))
    return statistics.median(costs)


def five_seat_play() -> Play:
    waits, spreads, multiplications, peaks = [], [], [], []
    for _ in range(GAMES):
        with _table(5) as players:
            used = [_usage(player) for player in players]
        multiplications.append(multiplication_seconds())
        peaks += [megabytes for _, megabytes in used]
        waits += move_waits(players)
        moves = zip(*map(_move_times, players), strict=True)
        spreads += [max(times) - min(times) for times in moves][1:]
    median, multiplication = statistics.median(waits), statistics.mean(multiplications)
    return Play(_p95(waits), median, _p95(spreads), multiplication, max(peaks))


def move_waits(players: list[Player]) -> list[float]:
    """For each move, from its maker seeing the one before to the last peer showing it."""
    shown = {player.wait_for("dealt")["seat"]: _move_times(player) for player in players}
    return [
        max(times[n] for times in shown.values()) - shown[move["seat"]][n - 1]
        for n, move in enumerate(players[0].all("move")[1:], 1)
    ]


def loopback_round_trip(count: int = 1000) -> float:
    """The median time, in seconds, for a byte to go over TCP and come back."""
    with socket.create_server((LOOPBACK, 0)) as server:
        near, (far, _) = socket.create_connection(server.getsockname()), server.accept()

    def echo() -> None:
        with far:
            while byte := far.recv(1):
                far.send(byte)

    threading.Thread(target=echo).start()
    times = []
    with near:
        for _ in range(count):
            start = time.perf_counter()
            near.send(b".")
            near.recv(1)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def resume_seconds() -> float:
    """From starting `resume` after `kill -9`, mid-game at two seats, until play has moved on."""
    times: list[float] = []
    while len(times) < ROUNDS:
        with _table(2) as (host, guest):
            try:
                guest.wait_for("move", n=RESUME_AT_MOVE)
            except RuntimeError:
                _usage(guest)  # raises, unless the game was merely short
                continue
            guest.kill()
            with Player(guest.home, ["resume"]) as back:
                if back.finish() == 0 and (
                    later := _move_times(back)[len(guest.all("move")) + 2 :]
                ):
                    times.append(later[0] - back.started)
            host.finish()
    return statistics.median(times)


def growth() -> Growth:
    """The lengths take turns, and each cost is its mean over three games, as CPU speed drifts."""
    lengths = (2, SHORT_GAME_TURNS, 10 * SHORT_GAME_TURNS)
    rounds = [[_costs(turns) for turns in lengths] for _ in range(3)]
    base, short, long = (
        [*map(statistics.mean, zip(*games, strict=True))] for games in zip(*rounds, strict=True)
    )
    moves, *costs = ((z - x) / (y - x) for x, y, z in zip(base, short, long, strict=True))
    return Growth(*(10 * cost / moves for cost in costs))


def _costs(turns: int) -> list[float]:
    """A game's moves, and the CPU that one peer takes to play, resume and verify it."""
    with _table(2, ENDLESS_RULES.format(turns=turns), "dawdler") as (_, guest):
        guest.wait_for("full")
        (journal,) = guest.home.glob("journals/*.journal")
        with journal.open("rb") as kept:  # the game's end deletes it
            played, _ = _usage(guest)
            whole = kept.read()
        verify = [*METERED, "verify", guest.record()]
        resumed, verified = [], []
        for _ in range(3):
            journal.write_bytes(whole)
            resumed.append(_usage(Player(guest.home, ["resume"], program=METERED))[0])
            done = subprocess.run(verify, capture_output=True, check=True)
            verified.append(json.loads(done.stderr)[0])
    if guest.wait_for("result")["reason"] == "stalemate":
        return _costs(turns)  # it ended early
    return [len(guest.all("move")), played, min(resumed), min(verified)]


@contextmanager
def _table(seats: int, house_rules: str = "", bot: str = "greedy") -> Iterator[list[Player]]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        rules = Path(folder, "house.toml")
        rules.write_text(house_rules)

        def start(seat: int, *arguments: object) -> Player:
            home = Path(folder, str(seat))
            plugins = ["--plugins", DAWDLER] if bot == "dawdler" else []
            flags = [*arguments, *plugins, *ON_LOOPBACK]
            return stack.enter_context(Player(home, flags, bot=bot, program=METERED))

        flags = ["--seats", seats, "--pace", 0, "--rules", rules if house_rules else "boxed"]
        host = start(0, "host", "--no-announce", *flags)
        guests = []
        for seat in range(1, seats):
            guests.append(start(seat, "join", host.address()))
            guests[-1].wait_for("listening")
        yield [host, *guests]


def _usage(player: Player) -> list[float]:
    """CPU seconds and peak megabytes, once it has played to the end."""
    if player.finish():
        raise RuntimeError(player.said)
    return json.loads(player.said.splitlines()[-1])


def _move_times(player: Player) -> list[float]:
    timed = zip(player.events, player.times, strict=True)
    return [when for event, when in timed if event["event"] == "move"]


def _p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def main() -> None:
    show(f"one multiplication ({os.cpu_count()} cores)", multiplication_seconds() * 1e3, "ms")
    show("loopback round trip", loopback_round_trip() * 1e3, "ms")
    for seats, most in ((2, 4000), (5, 20_000)):
        cost = first_hand(seats)
        show(f"full table to first hand, {seats} seats", cost, "multiplications", most=most)
    play = five_seat_play()
    show("a move, from the one before to every peer, p95", play.move_p95 * 1e3, "ms", most=50)
    show("the same, median", play.move_median * 1e3, "ms")
    show("a move, from the first peer to the last, p95", play.spread_p95 * 1e3, "ms")
    show("one multiplication, between those games", play.multiplication * 1e3, "ms")
    show("a peer's peak memory, 5 seats", play.megabytes, "MB", most=80)
    show("resume, until play has moved on", resume_seconds(), "s", most=3)
    for name, times in growth()._asdict().items():
        show(f"{name} a game ten times as long", times, "times the CPU")


if __name__ == "__main__":
    main()
