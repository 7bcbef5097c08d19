"""A tournament of 32 processes on loopback, at the usual rules: their memory, above all."""

import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness.players import ON_LOOPBACK, Player
from scripts.benchmarks.figures import show
from scripts.benchmarks.table import METERED

ENTRANTS = 32
ROUNDS = 2


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:

        def start(number: int, *words: object) -> Player:
            words = ("tournament", *words, *ON_LOOPBACK, "--name", f"p{number}")
            return stack.enter_context(Player(Path(name) / str(number), words, program=METERED))

        began = time.monotonic()
        (rules := Path(name) / "short.toml").write_text("stack_size = 3")
        plan = ("--players", ENTRANTS, "--rounds", ROUNDS, "--rules", rules)
        plan += ("--pace", 0, "--no-announce", "--no-play-off")
        peers = [start(0, "host", *plan)]
        peers += [start(number, "join", peers[0].address()) for number in range(1, ENTRANTS)]
        for peer in peers:
            peer.wait_for("listening")
        for peer in peers:
            if peer.finish():
                raise RuntimeError(peer.said)
        finals = [peer.wait_for("standings") for peer in peers]
        if any(final["players"] != finals[0]["players"] or final["rulings"] for final in finals):
            raise RuntimeError(f"The standings differ, or needed a ruling: {finals[0]['rulings']}")
        seconds, megabytes = zip(*(json.loads(p.said.splitlines()[-1]) for p in peers), strict=True)
    show(f"{ROUNDS} rounds, with all {ENTRANTS} on this machine", time.monotonic() - began, "s")
    show("an entrant's CPU time for a round", max(seconds[1:]) / ROUNDS, "s")
    show("an entrant's peak memory", max(megabytes[1:]), "MB", most=100)
    show("the organiser's, who plays too", megabytes[0], "MB", most=100)


if __name__ == "__main__":
    main()
