"""Fit how much likelier each face is in a hand that `planner` has kept than in a blind guess."""

import argparse
import json
import random

import numpy as np
from sklearn.linear_model import LogisticRegression

from p2pspite import Game, load_bot, load_rules
from p2pspite.engine.analysis import Analysis, heights_of
from p2pspite.engine.tells import FEATURE_COUNT, tells
from p2pspite.engine.value_network import weights_path
from p2pspite.rules.cards import FACE, serial

# The tables that each set of weights is fitted at.
TABLES = {
    "covered-duel": [("boxed", 2)],
    "covered-crowd": [("boxed", 3), ("boxed", 4)],
    "free-duel": [("classic", 2), ("twelves", 2)],
    "free-crowd": [("classic", 4), ("twelves", 4)],
}
EVERY = 5


def examples(preset, seats, seed):
    """The features of each hidden hand card as it is, and as a blind guess has it."""
    game, rng, firsts = Game(load_rules(preset), seats, seed), random.Random(seed), {}
    bots = [load_bot("planner")(rng) for _ in range(seats)]
    while not game.result:
        view = game.view()
        first = firsts.setdefault(view.turn, heights_of(view))
        if not rng.randrange(EVERY):
            analysis = Analysis(view, first)
            analysis.sampler = view
            for is_true, whole in enumerate([analysis.guess(rng), game]):
                faces = {serial(card): card & FACE for hand in whole.hands for card in hand}
                for card, by_face in tells(analysis.game, view.seat, analysis.first.fitting):
                    yield by_face[faces[serial(card)]], is_true
        game.apply(bots[view.seat].choose(view))


def fitted(tables, cards):
    found, seed = [], 0
    while len(found) < 2 * cards:
        found += examples(*tables[seed % len(tables)], seed)
        seed += 1
    rows = np.zeros((len(found), FEATURE_COUNT), np.float32)
    for row, (features, _) in zip(rows, found, strict=True):
        row[features] = 1
    line = LogisticRegression(C=0.1, fit_intercept=False).fit(rows, [label for _, label in found])
    return [round(float(weight), 2) for weight in line.coef_[0]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=100_000, help="for each set of weights")
    cards = parser.parse_args().cards
    weights = {name: fitted(tables, cards) for name, tables in TABLES.items()}
    weights_path("tells").write_text(json.dumps(weights) + "\n")
