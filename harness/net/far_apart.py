"""Players in three homes, joined by each of the manual's recipes for friends elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from harness.net.internet import Internet
from harness.players import Player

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
