"""The time of a move between three homes, by each recipe of the manual. It needs root."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from scripts.benchmarks.figures import show
from scripts.benchmarks.table import move_waits
from scripts.internet import Internet, has_vpn
from scripts.lan import Lan, unavailable
from scripts.players import Player

HOMES = 3
PORT = 40123
CODE = ("--code", "plum tree")

_TIME_TO_CONNECT = """
import socket, sys, time
host, port = sys.argv[1].split(":")
times = []
for _ in range(5):
    start = time.perf_counter()
    socket.create_connection((host, int(port)), timeout=30).close()
    times.append(time.perf_counter() - start)
print(min(times))
"""


def forwarded_port(internet: Internet) -> str:
    return internet.forward(0, "tcp", PORT)


def vpn(internet: Internet) -> str:
    return f"{internet.start_vpn()[0]}:{PORT}"


def round_trip(internet: Internet, address: str) -> float:
    return float(internet.run(1, [sys.executable, "-S", "-c", _TIME_TO_CONNECT, address]))


@contextmanager
def players_in(internet: Internet, folder: Path) -> Iterator[Callable[..., Player]]:
    """Gives a function that runs a command in a home."""
    with ExitStack() as stack:

        def start(home: int, *arguments: object) -> Player:
            popen = partial(internet.popen, home)
            return stack.enter_context(Player(folder / str(home), arguments, popen=popen))

        yield start


def seat(start: Callable[..., Player], address: str, *flags: object) -> list[Player]:
    host = start(0, "host", "--port", PORT, *CODE, "--seats", HOMES, "--pace", 0, *flags)
    host.wait_for("listening")
    return [host, *(start(home, "join", address, *CODE) for home in range(1, HOMES))]


def measure(recipe: Callable[[Internet], str]) -> None:
    with tempfile.TemporaryDirectory() as folder, Lan(2 * HOMES) as lan:
        address = recipe(internet := Internet(lan))
        with players_in(internet, Path(folder)) as start:
            players = seat(start, address)
            trip = round_trip(internet, address)
            for player in players:
                if player.finish():
                    raise RuntimeError(player.said)
    name, waits = recipe.__name__.replace("_", " "), move_waits(players)
    show(f"{name}: a round trip", trip * 1e3, "ms")
    slow = statistics.quantiles(waits, n=20)[-1]
    for label, seconds in (("median", statistics.median(waits)), ("p95", slow)):
        show(f"{name}: a move, {label}", seconds * 1e3, f"ms, {seconds / trip:.1f} round trips")


def main() -> None:
    if reason := unavailable() or (None if has_vpn() else "install wireguard-go and its tools"):
        print(f"Not measured: {reason}.")
        return
    measure(forwarded_port)
    measure(vpn)


if __name__ == "__main__":
    main()
