"""Fit the bent line that turns the engine's odds into real chances, after any new weights."""

import argparse
import json

from sklearn.linear_model import LogisticRegression

from p2pspite import load_bot
from p2pspite.engine.analysis import Analysis, heights_of
from p2pspite.engine.chances import kind_of_game
from p2pspite.engine.judge import WON
from p2pspite.engine.plans import best_of
from p2pspite.engine.value_network import weights_path
from p2pspite.rules.schema import PRESETS
from scripts.check_coach import played, table

EVERY = 12

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--games", type=int, default=1500)
parser.add_argument("--rules", nargs="+", default=PRESETS)
parser.add_argument("--seats", nargs="+", type=int, default=[2, 4])
parser.add_argument("--partners", action="store_true")
args, planner = parser.parse_args(), load_bot("planner")
found = json.loads(weights_path("corrections").read_bytes())
for rules in args.rules:
    for seats in args.seats:
        odds, wins, sure = [], [], [True]
        for seed in range(args.games):
            winners, decisions = played(table(rules, seats, args.partners), seats, seed, planner)
            firsts = {view.turn: heights_of(view) for _, view, _ in reversed(decisions)}
            for _, view, _ in decisions[seed % EVERY :: EVERY]:
                if (best := best_of(Analysis(view, firsts[view.turn]).plans()).odds) == WON:
                    sure.append(view.seat in winners)
                elif abs(best) < 6:
                    odds.append([min(best, 0), max(best, 0)])
                    wins.append(view.seat in winners)
        line = LogisticRegression().fit(odds, wins)
        found[kind_of_game(view)] = [
            round(float(x), 3) for x in (*line.coef_[0], *line.intercept_, sum(sure) / len(sure))
        ]
        print(rules, seats, found[kind_of_game(view)], flush=True)
        weights_path("corrections").write_text(json.dumps(found) + "\n")
