import random
from importlib import import_module

import numpy as np
import pytest

from harness.rules.tables import at
from p2pspite import Game
from tests.rules.test_house_rules import SAMPLE

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")
ismcts = import_module("open_spiel.python.algorithms.ismcts")
mcts = import_module("open_spiel.python.algorithms.mcts")
SpiteState = import_module("p2pspite.openspiel").SpiteState


def dealt(**parameters):
    state = pyspiel.load_game("p2pspite", parameters).new_initial_state()
    for byte in (0, 0, 0, 0, 0, 0, 1, 2):
        state.apply_action(byte)
    return state


@pytest.mark.parametrize(
    ("rules", "players"), [("boxed", 2), ("classic", 3), ("twelves", 5), (str(SAMPLE), 4)]
)
def test_openspiels_own_check(rules, players):
    game = pyspiel.load_game("p2pspite", {"rules": rules, "players": players})
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_chance_spells_the_seed():
    state, game = dealt(), Game(seed=258)
    assert {state.move(action) for action in state.legal_actions()} == set(game.legal_moves())
    assert str(state) == str(SpiteState.of(state.get_game(), game))


def test_resampling_changes_the_cards_but_not_what_the_player_knows():
    state, rng, passes = dealt(players=3), random.Random(0), 0
    for _ in range(150):
        player = rng.choice([state.current_player(), 0])
        twin = state.resample_from_infostate(player, rng.random)
        assert twin.information_state_string(player) == state.information_state_string(player)
        assert twin.observation_tensor(player) == state.observation_tensor(player)
        assert str(twin) != str(state)
        action = rng.choice(state.legal_actions())
        passes += str(state.move(action)) == "pass"
        state.apply_action(action)
    memories = [state.information_state_string(player) for player in range(3)]
    assert sum(memory.count(" pass ") for memory in memories) == passes > 0


def test_ismcts_plays_a_whole_game(tmp_path):
    (rules := tmp_path / "short.toml").write_text("stack_size = 2\nturn_limit = 12")
    state, chance = dealt(rules=str(rules)), np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(1, chance)
    bot = ismcts.ISMCTSBot(state.get_game(), rollouts, 1.4, 20, random_state=chance)
    while not state.is_terminal():
        state.apply_action(bot.step(state))
    assert sorted(state.returns()) in ([-1, 1], [0, 0])


def test_a_position_must_fit_the_loaded_game():
    with pytest.raises(ValueError, match="own `rules` and `players`"):
        SpiteState.of(pyspiel.load_game("p2pspite"), at("seats: 3"))
