"""Random play through the PettingZoo environment and the arena, each beside its peers."""

import random
import statistics
from functools import partial

import numpy as np
import pyspiel
import rlcard

from p2pspite import run_arena
from p2pspite.pettingzoo import env
from p2pspite.rules.native import is_compiled
from scripts.benchmarks.figures import show
from scripts.benchmarks.rules import ROUNDS, rate_of, rlcard_uno


def pettingzoo(table, rng: random.Random) -> int:
    table.reset(seed=rng.getrandbits(64))
    decisions = 0
    for _ in table.agent_iter():
        seen, _, over, _, _ = table.last()
        table.step(None if over else rng.choice(np.flatnonzero(seen["action_mask"])))
        decisions += not over
    return decisions


def uno_environment(table, rng: random.Random) -> int:
    (state, _), decisions = table.reset(), 0
    while not table.is_over():
        state, _ = table.step(rng.choice(list(state["legal_actions"])))
        decisions += 1
    return decisions


def crazy_eights_observed(game, rng: random.Random) -> int:
    state, decisions = game.new_initial_state(), 0
    while not state.is_terminal():
        if not state.is_chance_node():
            np.array(state.observation_tensor(), np.float32)
            decisions += 1
        state.apply_action(rng.choice(state.legal_actions()))
    return decisions


def arena(rng: random.Random) -> int:
    return run_arena(["random", "random"], 100, rng.getrandbits(32))["decisions"]


def main() -> None:
    print("Compiled, as it is installed:" if is_compiled() else "Plain Python, as in a checkout:")
    plays = {
        "PettingZoo": partial(pettingzoo, env()),
        "RLCard's UNO environment": partial(uno_environment, rlcard.make("uno")),
        "crazy_eights, observed": partial(crazy_eights_observed, pyspiel.load_game("crazy_eights")),
        "the arena": arena,
        "RLCard's bare UNO": rlcard_uno(),
    }
    rng = random.Random(0)
    rounds = [{n: rate_of(partial(play, rng)) for n, play in plays.items()} for _ in range(ROUNDS)]
    for name in plays:
        show(name, statistics.median(rates[name] for rates in rounds), "decisions a second")
    for ours, theirs, least in (
        ("PettingZoo", "RLCard's UNO environment", 1),
        ("PettingZoo", "crazy_eights, observed", 1.1),
        ("the arena", "RLCard's bare UNO", 1.2),
    ):
        ratio = statistics.median(rates[ours] / rates[theirs] for rates in rounds)
        show(f"{ours} against {theirs}", ratio, "times", least=least * is_compiled())


if __name__ == "__main__":
    main()
