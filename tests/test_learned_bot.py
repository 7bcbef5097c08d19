"""The example network: its shipped weights, imitation, and a seat at a real table."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from harness.bots.workshop import ROOT, home, run  # noqa: F401
from harness.rules.tables import seeded_game
from p2pspite import run_arena
from plugins.learned import Learned
from plugins.learned.imitate import imitate
from plugins.learned.network import load_network, save_network

PLUGIN = ROOT / "plugins" / "learned"


def test_the_shipped_weights_lead_greedy():
    assert run_arena([Learned, "greedy"], 100, seed=1)["bots"][0]["margin"] > 0


@pytest.mark.parametrize("case", range(6, 20, 3))
def test_it_plays_any_rules_at_any_table(case):
    game, _ = seeded_game(case)
    bot = Learned(random.Random(0))
    while not game.result and game.turn < 15:
        move = bot.choose(game.view())
        assert move in game.legal_moves()
        game.apply(move)


def test_it_learns_from_records_and_then_takes_a_seat(capsys):
    run(capsys, "arena greedy random --games 10 --seed 1 --records games")
    save_network(imitate(Path("games"), "greedy"), Path("copy.json"))
    spec = f"{PLUGIN}:weights=copy.json"
    assert run_arena([spec, "random"], 10, seed=2)["bots"][0]["wins"] >= 8
    flags = "--json --pace 0 --interface 127.0.0.1 --no-announce --rules quick.toml"
    printed = run(
        capsys, ["host", "--seats", 2, "--bot", spec, "--autoplay", PLUGIN, *flags.split()]
    )
    assert (
        json.loads(printed.out.splitlines()[-1])["event"] == "result" and "Bot " not in printed.err
    )


def test_ppo_trains():
    pytest.importorskip("sb3_contrib", reason="sb3-contrib brings PyTorch, which is gigabytes")
    output = Path("short.json").absolute()
    command = [sys.executable, "-m", "learned.ppo", "--steps", "1", "--output", output]
    subprocess.run(command, cwd=PLUGIN.parent, check=True)
    assert len(load_network(output)) == 2
