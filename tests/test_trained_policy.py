"""The example policy: it learns, it plays every rule set, and it takes a seat at a real table."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from harness.rules.tables import at, seeded_game
from plugins.trained_policy import Policy
from plugins.trained_policy.model import FEATURES
from plugins.trained_policy.train import train

PLUGIN = Path(__file__).parents[1] / "plugins" / "trained_policy"


def test_a_few_games_of_training_teach_it_to_play_its_up_card():
    assert train(games=6, seed=0)[FEATURES.index("from up")] > 0


def test_it_plays_its_way_to_the_up_card_and_aims_malice_at_others():
    bot = Policy(random.Random(0))
    assert str(bot.choose(at("b1: 3; p1 hand: 4 9; p1 up: 5").view())) == "play 4 b1"
    assert str(bot.choose(at("turn: p2; phase: malice").view())) == "malice p1"


@pytest.mark.parametrize("case", range(6, 20))
def test_it_plays_any_rules_at_any_table(case):
    game, rng = seeded_game(case)
    while not game.result and game.turn < 15:
        move = Policy(rng).choose(game.view())
        assert move in game.legal_moves()
        game.apply(move)


def test_it_takes_a_seat_at_a_real_table(tmp_path):
    (rules := tmp_path / "short.toml").write_text("stack_size = 2")
    command = (
        "-m p2pspite host --seats 2 --bot policy --autoplay policy --json --pace 0 "
        "--interface 127.0.0.1 --port 0 --no-announce"
    )
    host = subprocess.run(
        [sys.executable, *command.split(), "--plugins", PLUGIN, "--rules", rules],
        env=os.environ | {"P2PSPITE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert host.returncode == 0, host.stderr
    assert json.loads(host.stdout.splitlines()[-1])["reason"] in ("stack", "stalemate")
    assert not list(tmp_path.rglob("*policy*.log")), "the bot's faults were logged"
