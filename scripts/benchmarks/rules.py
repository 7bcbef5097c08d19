"""Random play through the rules core, beside RLCard's UNO and OpenSpiel's Crazy Eights."""

import importlib.util
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from p2pspite import Game, load_rules
from p2pspite.rules.native import is_compiled
from scripts.benchmarks.figures import show

ROUNDS = 9
SECONDS_A_ROUND = 0.3

# Deals one game, plays it out at random, and gives the number of decisions made.
Playout = Callable[[random.Random], int]


def spite(rules: str = "boxed") -> Playout:
    loaded = load_rules(rules)

    def playout(rng: random.Random) -> int:
        game, decisions = Game(loaded, 2, rng.getrandbits(64)), 0
        while not game.result:
            game.apply(rng.choice(game.legal_moves()))
            decisions += 1
        return decisions

    return playout


def rlcard_uno() -> Playout:
    from rlcard.games.uno.game import UnoGame

    game = UnoGame()

    def playout(rng: random.Random) -> int:
        game.np_random.seed(rng.getrandbits(32))
        (state, _), decisions = game.init_game(), 0
        while not game.is_over():
            state, _ = game.step(rng.choice(state["legal_actions"]))
            decisions += 1
        return decisions

    return playout


def crazy_eights() -> Playout:
    """Chance steps take time but are no decisions, as with the other games' shuffles and draws."""
    import pyspiel

    game = pyspiel.load_game("crazy_eights")

    def playout(rng: random.Random) -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            state.apply_action(rng.choice(state.legal_actions()))
        return decisions

    return playout


def decisions_a_second() -> dict[str, float]:
    """By game, in CPU time; a reference that is not installed is left out.

    The games take turns, round by round, because CPU speed drifts.
    """
    playouts = {rules: spite(rules) for rules in ("boxed", "classic", "twelves")}
    if importlib.util.find_spec("rlcard"):
        playouts["RLCard UNO"] = rlcard_uno()
    if importlib.util.find_spec("pyspiel"):
        playouts["OpenSpiel crazy_eights"] = crazy_eights()
    rng = random.Random(0)
    rounds = [
        {name: rate_of(partial(playout, rng)) for name, playout in playouts.items()}
        for _ in range(ROUNDS)
    ]
    return {name: statistics.median(rates[name] for rates in rounds) for name in playouts}


def search_microseconds() -> dict[str, float]:
    """What a searching bot pays for each call, 60 moves into a `boxed` game."""
    rng, game = random.Random(0), Game(seed=0)
    for _ in range(60):
        game.apply(rng.choice(game.legal_moves()))
    calls = {"copy": game.copy, "view": game.view, "sample": partial(game.view().sample, rng)}
    return {name: 1e6 / rate_of(partial(_repeat, call)) for name, call in calls.items()}


def _repeat(call: Callable[[], object], times: int = 200) -> int:
    for _ in range(times):
        call()
    return times


def rate_of(work: Callable[[], int]) -> float:
    start, done = time.process_time(), 0
    while (seconds := time.process_time() - start) < SECONDS_A_ROUND:
        done += work()
    return done / seconds


def main() -> None:
    compiled = is_compiled()
    print("Compiled, as it is installed:" if compiled else "Plain Python, as in a checkout:")
    rates = decisions_a_second()
    for name, rate in rates.items():
        show(name, rate, "decisions a second")
    if eights := rates.get("OpenSpiel crazy_eights"):
        show("boxed", rates["boxed"] / eights, "times crazy_eights", least=1.1 * compiled)
    if uno := rates.pop("RLCard UNO", None):
        for name, rate in rates.items():
            show(name, rate / uno, "times RLCard", least=2 if name == "boxed" and compiled else 0)
    else:
        print("Install rlcard to see the ratios to its UNO.")
    for name, cost in search_microseconds().items():
        show(name, cost, "microseconds")


if __name__ == "__main__":
    main()
