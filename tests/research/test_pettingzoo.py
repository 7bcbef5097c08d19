from functools import partial

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from p2pspite import Game, IllegalMove
from p2pspite.pettingzoo import env
from tests.rules.test_house_rules import SAMPLE

# PettingZoo exempts its own masked games from these two warnings by name.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array", "ignore:Observation space for each agent probably"
)
TABLES = [("boxed", 2), ("boxed", 5), ("classic", 3), ("twelves", 6), (str(SAMPLE), 4)]


@pytest.mark.parametrize(("rules", "seats"), TABLES)
def test_pettingzoos_own_checks(rules, seats):
    api_test(env(rules, seats), num_cycles=100)
    seed_test(partial(env, rules, seats), num_cycles=30)


def test_a_whole_game_pays_the_winner():
    table, rng, paid = env(str(SAMPLE), 3), np.random.default_rng(0), {}
    table.reset(seed=np.int64(4))
    assert table.unwrapped.game.cards() == Game(str(SAMPLE), 3, seed=4).cards()
    for agent in table.agent_iter():
        seen, paid[agent], over, _, info = table.last()
        assert seen["action_mask"].any() != over
        table.step(None if over else rng.choice(seen["action_mask"].nonzero()[0]))
    assert sorted(paid.values()) == [-0.5, -0.5, 1]
    assert paid[f"player_{info['winner']}"] == 1


def test_an_illegal_action_names_the_rule_and_changes_nothing():
    table = env(render_mode="ansi")
    table.reset(seed=0)
    before = table.render()
    with pytest.raises(IllegalMove, match="cannot pass"):
        table.step(0)
    assert table.render() == before
    assert "p1 hand:" in before
