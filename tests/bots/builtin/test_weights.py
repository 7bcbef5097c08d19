"""The shipped weights, and the script that fits them."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from p2pspite.bots.builtin import fitted
from p2pspite.bots.builtin.board import Pause, board_of
from p2pspite.bots.builtin.features import GLANCE_SIZE, GROUPS, STUDY_SIZE, Study
from p2pspite.rules import load_rules
from tests.rules.tables import random_play, seeded_game

SCRIPT = Path(__file__).parents[3] / "scripts" / "fit_bots"


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("rules", ["boxed", "twelves"])
@pytest.mark.parametrize(("name", "size"), [("planner", GLANCE_SIZE), ("search", STUDY_SIZE)])
def test_every_feature_has_a_weight(name, size, rules, players):
    weights = fitted.load_weights(name, fitted.family(load_rules(rules), players))
    assert [len(part) for part in weights] == [size] * len(Pause)


@pytest.mark.parametrize("case", range(30))
def test_no_feature_strays_into_another_group(case):
    repeating = ("store pile", "spite in hand", "face ", "build pile", "if I hold")
    single = [g.rows for name, g in GROUPS.items() if not any(r in name for r in repeating)]
    game, rng = seeded_game(case)
    for number, _ in enumerate(random_play(game, rng, limit=200)):
        if number % 20 == 19:
            position = board_of(view := game.view())
            features = Study(view, position.heights).read(position)
            assert all(sum(feature in rows for feature in features) == 1 for rows in single)


def test_the_script_fits_weights_that_the_bots_can_load(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(SCRIPT)
    monkeypatch.setattr(fitted, "FOLDER", tmp_path)
    script = runpy.run_path(str(SCRIPT / "__main__.py"))
    tables, weights = script["TABLES"]["covered-duel"], np.zeros((STUDY_SIZE + 1, len(Pause)))
    weights = script["refit"](weights, [script["self_play"](tables, script["whole"](weights), [1])])
    script["save"](tmp_path / "search-trial.json", weights)
    assert weights.any()
    assert fitted.load_weights("search", "trial") == script["whole"](weights)
    assert script["imitate"](tables, script["whole"](weights), [1]).shape[0] == GLANCE_SIZE + 1
