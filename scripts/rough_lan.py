"""Five real players finish a game of `boxed` on a bad network, and agree on its digest.

    sudo python -m scripts.rough_lan [loss] [partition] [host-killed]

Each player is a process in a network namespace of its own, and is given no address. With no
argument every trial runs, which takes several minutes.
"""

import argparse
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from harness.net.namespaces import Lan, unavailable
from harness.players import Player, verdict_on

SEATS = 5
LOSS_PERCENT = 20
PARTITION_SECONDS = 30
TROUBLE_AT_MOVE = 20
TIME_LIMIT = 1800

Seat = Callable[..., list[Player]]


def loss(lan: Lan, seat: Seat) -> list[Player]:
    """Packets are lost from the start, so discovery and handshakes meet the loss too."""
    lan.lose(LOSS_PERCENT)
    return seat()


def partition(lan: Lan, seat: Seat) -> list[Player]:
    players = seat()
    players[0].wait_for("move", n=TROUBLE_AT_MOVE)
    lan.partition([[0, 1], [2, 3, 4]])
    time.sleep(PARTITION_SECONDS)
    if any(player.all("result") for player in players):
        raise RuntimeError("the game ended before the partition did")
    lan.heal()
    return players


def host_killed(lan: Lan, seat: Seat) -> list[Player]:
    host, *guests = seat("--patience", 5)
    host.wait_for("move", n=TROUBLE_AT_MOVE)
    host.kill()
    for guest in guests:
        guest.wait_for("left", seat=host.wait_for("dealt")["seat"], why="removed")
    return guests


TRIALS = {"loss": loss, "partition": partition, "host-killed": host_killed}


def run(trial: Callable[[Lan, Seat], list[Player]]) -> str:
    """How the game went. Raises RuntimeError unless all who stayed finished the same game."""
    with tempfile.TemporaryDirectory() as folder, Lan(SEATS) as lan, ExitStack() as stack:

        def start(machine: int, *arguments: object) -> Player:
            home, popen = Path(folder, str(machine)), partial(lan.popen, machine)
            player = Player(home, [*arguments, "--name", f"player{machine}"], popen=popen)
            watchdog = threading.Timer(TIME_LIMIT, player.process.kill)
            watchdog.start()
            stack.callback(watchdog.cancel)
            return stack.enter_context(player)

        def seat(*flags: object) -> list[Player]:
            host = start(0, "host", "--seats", SEATS, "--pace", 0, *flags)
            host.wait_for("listening")
            guests = [start(machine, "join") for machine in range(1, SEATS)]
            for guest in guests:
                guest.wait_for("full")
            return [host, *guests]

        return _judge(trial(lan, seat))


def _judge(players: list[Player]) -> str:
    for player in players:
        if status := player.finish():
            raise RuntimeError(f"a player exited with status {status}: {player.said}")
    digests = {player.wait_for("result")["digest"] for player in players}
    verdicts = [verdict_on(player.record()) for player in players]
    if not all(verdict["valid"] and verdict["finished"] for verdict in verdicts):
        raise RuntimeError(f"`verify` says {verdicts}")
    if len(digests := digests | {verdict["digest"] for verdict in verdicts}) > 1:
        raise RuntimeError(f"the digests differ: {digests}")
    moves = len(players[0].all("move"))
    return f"{len(players)} players, {moves} moves, one digest {digests.pop()[:12]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(TRIALS))
    names = parser.parse_args().trials or list(TRIALS)
    if unknown := set(names) - TRIALS.keys():
        parser.error(f"there is no trial called {unknown.pop()}")
    if reason := unavailable():
        parser.exit(1, f"{reason}\n")
    failed = False
    for name in names:
        started = time.monotonic()
        try:
            outcome = run(TRIALS[name])
        except RuntimeError as error:
            failed, outcome = True, f"FAILED: {error}"
        print(f"{name:12}{time.monotonic() - started:5.0f} s  {outcome}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
