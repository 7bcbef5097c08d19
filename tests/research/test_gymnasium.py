import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import p2pspite.gymnasium  # noqa: F401
from harness.rules.tables import seeded_game
from p2pspite import Bot, IllegalMove, load_rules
from p2pspite.encoding import CompactActions

ID = "p2pspite/Spite-v0"


def episode(env, seed):
    _, info = env.reset(seed=seed)
    rewards, over = [], False
    while not over:
        assert (env.action_masks() == info["action_mask"]).all()
        _, reward, over, cut, info = env.step(next(iter(env.legal)))
        assert not cut and not info["illegal_action"]
        rewards.append(reward)
    return rewards, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("actions", ["full", "compact"])
@pytest.mark.parametrize(("rules", "seats"), [("boxed", 2), ("classic", 3), ("twelves", 4)])
def test_it_passes_gymnasiums_check(rules, seats, actions):
    check_env(gymnasium.make(ID, rules=rules, seats=seats, actions=actions, reward="stack"))


@pytest.mark.parametrize("seats", [2, 3])
def test_the_rewards_add_up_to_the_result_or_to_the_lead(seats):
    wins, stacks = (gymnasium.make(ID, seats=seats, reward=kind) for kind in ("win", "stack"))
    seen = set()
    for seed in range(8):
        rewards, info = episode(wins, seed)
        assert rewards == [0] * (len(rewards) - 1) + [1 if info["is_success"] else -1 / (seats - 1)]
        rewards, _ = episode(stacks, seed)
        view = stacks.view
        lead = np.mean([len(other.stack) for other in view.opponents]) - view.stack_size
        assert sum(rewards) == pytest.approx(lead) and len(set(rewards)) > 1
        seen.add(info["seat"])
    assert seen == set(range(seats))


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_it_vectorises(mode):
    extra = {"context": "spawn"} if mode == "async" else {}
    envs = gymnasium.make_vec(ID, 2, mode, extra, opponent="random", actions="compact")
    _, info = envs.reset(seed=1)
    ended = 0
    for _ in range(400):
        assert np.array_equal(envs.call("action_masks"), info["action_mask"])
        _, _, over, _, info = envs.step(info["action_mask"].argmax(axis=1))
        ended += over.sum()
    envs.close()
    assert ended


def test_an_opponent_hears_events_and_mistakes_are_named():
    heard = []

    class Listener(Bot):
        def choose(self, view):
            return view.legal[0]

        def observe(self, event):
            heard.append(event.kind)

    env = gymnasium.make(ID, opponent=Listener)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    episode(env, 0)
    assert heard[-1] == "end"
    env.reset(seed=0)
    assert env.step(int(env.action_masks().argmin()))[4]["illegal_action"]
    with pytest.raises(IllegalMove, match="from 0 to 976"):
        env.step(977)
    with pytest.raises(ValueError, match="'win' or 'stack'"):
        gymnasium.make(ID, reward="points")


@pytest.mark.parametrize("case", range(0, 30, 3))
def test_compact_actions_lose_no_move_that_differs(case):
    game, rng = seeded_game(case)
    actions = CompactActions(game.rules, game.seats)
    while not game.result and game.turn < 40:
        view = game.view()
        assert set(view.distinct) <= set(actions.legal(view).values()) <= set(view.legal)
        assert actions.mask(view).sum() == len(actions.legal(view))
        game.apply(random.Random(rng.random()).choice(view.legal))


def test_the_compact_space_is_under_a_fifth_of_the_size():
    assert len(CompactActions(load_rules(), 2).names) == 172
