"""What `verify` costs for a usual game: `boxed`, two seats, `greedy` in both."""

import statistics
from functools import partial

from harness.protocol.party import Party
from harness.seeding import seeded_secrets
from p2pspite import load_rules
from p2pspite.bots.builtin.greedy import Greedy
from p2pspite.protocol.records.audit import audit
from scripts.benchmarks.crypto import in_multiplications
from scripts.benchmarks.figures import show

GAMES = 7


def record_of_game(seed: int) -> bytes:
    with seeded_secrets(seed):
        party = Party(2, load_rules("boxed"), seed)
        for peer in party.peers:
            peer.policy = lambda view, rng: Greedy(rng).choose(view)
        party.run()
    return party.peers[0].record()


def main() -> None:
    costs = [in_multiplications(partial(audit, record_of_game(seed))) for seed in range(GAMES)]
    unit = "multiplications"
    show(f"verify a two-seat game, median of {GAMES}", statistics.median(costs), unit, most=12_000)
    show("the dearest of those", max(costs), unit)


if __name__ == "__main__":
    main()
