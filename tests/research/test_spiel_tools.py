"""OpenSpiel's own tools, on both forms of the game."""

import pickle
import random
from importlib import import_module
from itertools import product

import numpy as np
import pytest

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")
import_module("p2pspite.openspiel")
Private = pyspiel.PrivateInfoType


def tool(name):
    return import_module(f"open_spiel.python.{name}")


@pytest.fixture(params=["p2pspite", "p2pspite_cards"])
def game(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.toml").write_text("stack_size = 2\nturn_limit = 4")
    np.random.seed(0)
    return pyspiel.load_game(f"{request.param}(rules=short.toml)")


def states(game, seed=0):
    state, rng = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        if not state.is_chance_node():
            yield state
        state.apply_action(rng.choice(state.legal_actions()))


def observer(game, public, private, recall):
    kind = pyspiel.IIGObservationType(
        public_info=public, perfect_recall=recall, private_info=private
    )
    return tool("observation").make_observation(game, kind)


def seen(watcher, state, player):
    watcher.set_from(state, player)
    return watcher.string_from(state, player), watcher.tensor.tolist()


def test_a_playthrough_is_written_and_replays_the_same(game, tmp_path):
    playthroughs = tool("algorithms.generate_playthrough")
    text = playthroughs.playthrough(str(game), None, seed=1)
    assert "PublicObservationString" in text and "PrivateObservationString(1)" in text
    (path := tmp_path / "playthrough.txt").write_text(text, "utf-8")
    playthroughs.flags.FLAGS.mark_as_parsed()
    assert playthroughs.replay(str(path)) == (text, text)


@pytest.mark.parametrize("recall", [False, True])
def test_an_observer_shows_the_hands_that_it_is_asked_for_and_no_others(game, recall):
    kinds = product([True, False], [Private.NONE, Private.SINGLE_PLAYER, Private.ALL_PLAYERS])
    watchers = {kind: observer(game, *kind, recall) for kind in kinds}
    rng, told = random.Random(0), set()
    for state in states(game):
        twin = state.resample_from_infostate(0, rng.random)
        for kind, watcher in watchers.items():
            for player in (0, 1):
                if seen(watcher, state, player) != seen(watcher, twin, player):
                    told.add((kind[1], player))
        public = watchers[True, Private.NONE]
        assert seen(public, state, 0) == seen(public, state, 1)
        (own := watchers[False, Private.SINGLE_PLAYER]).set_from(state, 1)
        hand = state.table().view(1).hand
        assert own.dict["hands"][0].tolist() == [hand.count(face) for face in range(20)]
    assert told == {(Private.SINGLE_PLAYER, 1), (Private.ALL_PLAYERS, 0), (Private.ALL_PLAYERS, 1)}


def test_agents_learn_in_its_environment(game):
    table = tool("rl_environment").Environment(game)
    learner = tool("algorithms.tabular_qlearner").QLearner
    agents = [learner(seat, game.num_distinct_actions()) for seat in (0, 1)]
    step = table.reset()
    while not step.last():
        step = table.step([agents[step.observations["current_player"]].step(step).action])
    for agent in agents:
        agent.step(step)
    assert sum(step.rewards) == 0 and agents[0].loss is not None


def test_its_bots_meet_in_python_and_in_cpp(game):
    mcts, chance = tool("algorithms.mcts"), np.random.RandomState(0)
    bots = [
        mcts.MCTSBot(game, 1.4, 3, mcts.RandomRolloutEvaluator(1, chance), random_state=chance),
        tool("bots.uniform_random").UniformRandomBot(1, chance),
    ]
    first = tool("algorithms.evaluate_bots").evaluate_bots(game.new_initial_state(), bots, chance)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    assert sum(first) == sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)) == 0


def test_regrets_are_sampled(game):
    solver = tool("algorithms.outcome_sampling_mccfr").OutcomeSamplingSolver(game)
    solver.iteration()
    chances = solver.average_policy().action_probabilities(next(states(game)))
    assert sum(chances.values()) == pytest.approx(1)


def test_states_are_sampled_and_stored(game):
    assert len(tool("algorithms.sample_some_states").sample_some_states(game, 20)) == 20
    state = next(state for state in states(game) if state.table().turn == 3)
    _, read = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))
    for copy in (read, pickle.loads(pickle.dumps(state)), state.clone()):
        assert copy.history() == state.history()
        assert copy.information_state_string(0) == state.information_state_string(0)
