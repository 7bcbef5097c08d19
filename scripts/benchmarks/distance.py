"""The time of a move between three homes, by each recipe of the manual. It needs root."""

import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.net.far_apart import HOMES, forwarded_port, players_in, round_trip, seat, vpn
from harness.net.internet import Internet, has_vpn
from harness.net.namespaces import Lan, unavailable
from scripts.benchmarks.figures import show
from scripts.benchmarks.table import move_waits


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
