"""The form of the game for OpenSpiel that has a chance node for each card."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import rl_environment  # noqa: E402
from open_spiel.python.algorithms import (  # noqa: E402
    cfr,
    evaluate_bots,
    exploitability,
    ismcts,
    mcts,
    outcome_sampling_mccfr,
)
from open_spiel.python.bots import uniform_random  # noqa: E402

import p2pspite.openspiel  # noqa: E402, F401
from p2pspite.rules.cards import FACE  # noqa: E402

RULES = {
    "boxed": "turn_limit = 25",
    "classic": """
        extends = "classic"
        turn_limit = 40
        complete_at = 3
        stack_size = 15
        deck = { numbers = 10 }
    """,
    "scarce": """
        turn_limit = 40
        complete_at = 4
        stack_size = 6
        deck = { numbers = 3 }
        second_deck = { numbers = 1 }
    """,
    "tiny": """
        extends = "twelves"
        max_players = 2
        stack_size = 1
        hand_size = 1
        opening_hand = 1
        store_piles = 1
        build_piles = 1
        complete_at = 2
        turn_limit = 2
        empty_draw = "end"
        deck = { numbers = 0, 1 = 2, 2 = 3, wild = 0 }
    """,
}


@pytest.fixture
def load(tmp_path):
    def loaded(rules, players=2, name="p2pspite_cards"):
        (path := tmp_path / f"{rules}.toml").write_text(RULES[rules])
        return pyspiel.load_game(name, {"rules": str(path), "players": players})

    return loaded


def states(game, rng):
    state = game.new_initial_state()
    while not state.is_terminal():
        yield state
        if state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            actions = state.legal_actions()
            state.apply_action(actions[0] if rng.random() < 0.6 else rng.choice(actions))


@pytest.mark.parametrize(("rules", "players"), [("boxed", 3), ("classic", 2), ("scarce", 2)])
def test_it_passes_openspiels_own_test(load, rules, players):
    pyspiel.random_sim_test(load(rules, players), num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize("rules", ["boxed", "classic", "scarce"])
def test_chance_deals_only_the_cards_that_are_left(load, rules):
    game = load(rules)
    totals = Counter(dict(enumerate(game.encoding.rules.totals(2))))
    for state in states(game, random.Random(1)):
        table = state.table()
        cards = Counter(card & FACE for card in table.cards() if card & FACE)
        for pool in table.pools:
            cards.update({} if pool.mixed_into else dict(enumerate(pool.left)))
        assert cards == totals
    assert rules == "boxed" or len(table.pools) > 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("rules", "players"), [("boxed", 3), ("classic", 2), ("scarce", 2)])
def test_a_resampled_state_has_a_history_of_its_own_that_fits(load, rules, players, seed):
    game, rng, differed = load(rules, players), random.Random(seed), False
    for state in states(game, rng):
        if rng.random() < 0.08:
            seat = rng.randrange(players)
            twin, again = state.resample_from_infostate(seat, rng.random), game.new_initial_state()
            assert twin.information_state_string(seat) == state.information_state_string(seat)
            assert twin.information_state_tensor(seat) == state.information_state_tensor(seat)
            assert twin.current_player() == state.current_player()
            for action in twin.history():
                again.apply_action(action)
            assert str(again) == str(twin)
            differed |= str(twin) != str(state)
    assert differed


def test_the_seeded_forms_resampled_state_does_not_give_the_seed_away(load):
    state = next(s for s in states(load("boxed", name="p2pspite"), random.Random(0)) if s.table())
    assert state.history() and not state.resample_from_infostate(0, random.random).history()
    assert state.information_state_tensor(0) == state.observation_tensor(0) != []


def test_a_clone_does_not_know_the_cards_to_come(load):
    state = next(s for s in states(load("boxed"), random.Random(0)) if s.current_player() >= 0)
    assert set(state.table().to_dict()["draw"]) == {None}


def test_cfr_solves_a_tiny_game(load):
    solver = cfr.CFRPlusSolver(game := load("tiny"))
    at_first = exploitability.nash_conv(game, solver.average_policy())
    for _ in range(20):
        solver.evaluate_and_update_policy()
    assert exploitability.nash_conv(game, solver.average_policy()) < at_first / 10


def test_the_standard_bots_samplers_and_environment_run(load):
    game, rng = load("tiny"), np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
    rivals = [
        ismcts.ISMCTSBot(game, evaluator, 1.4, 10, random_state=rng),
        mcts.MCTSBot(game, 1.4, 10, evaluator, random_state=rng),
    ]
    for rival in rivals:
        bots = [rival, uniform_random.UniformRandomBot(1, rng)]
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choice(state.legal_actions()))
            else:
                state.apply_action(bots[state.current_player()].step(state))
        assert sum(state.returns()) == 0
    bots = [uniform_random.UniformRandomBot(seat, rng) for seat in range(2)]
    assert sum(evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)) == 0
    outcome_sampling_mccfr.OutcomeSamplingSolver(load("boxed")).iteration()
    step = rl_environment.Environment(load("boxed")).reset()
    assert len(step.observations["info_state"][0]) == 901


@pytest.mark.parametrize("name", ["p2pspite", "p2pspite_cards"])
def test_a_game_can_be_pickled(load, name):
    game = pickle.loads(pickle.dumps(load("boxed", 3, name)))
    assert game.num_players() == 3 and len(list(states(game, random.Random(0)))) > 30
