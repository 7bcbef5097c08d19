"""Fit the weights of `planner` and `search` by self-play.

    uv run --group dev python scripts/fit_bots covered-duel --rounds 14

Each round plays games with the weights so far, then learns by TD(lambda) how the standing changed
from each position to the end of its game. That gives the weights of `search`, which `planner`
then imitates. Deals use seeds from 10**9 up, so other seeds give games that the fit never saw.
"""

import argparse
import json
import pickle
import time
from functools import partial
from pathlib import Path

import numpy as np
from imitation import imitate
from linear import Regression, linear_values
from self_play import joined, self_play, targets

from p2pspite.bots.builtin.board import Pause
from p2pspite.bots.builtin.features import GROUPS, STUDY_SIZE
from p2pspite.bots.builtin.fitted import FOLDER, SCALE

FIRST_SEED = 10**9
TABLES = {
    "covered-duel": [("boxed", 2)],
    "covered-crowd": [("boxed", 3), ("boxed", 4), ("boxed", 4), ("boxed", 5)],
    "free-duel": [("twelves", 2)] * 7 + [("classic", 2)],
    "free-crowd": [("twelves", 3), ("twelves", 4), ("twelves", 4), ("twelves", 5), ("classic", 4)],
}
TRACE = 0.5
SWEEPS = 8
LESSONS = 50  # games from which `planner` learns


def games_in(round_number):
    """Early rounds are short, as poor play teaches little."""
    return min(32 * round_number, 480)


def whole(weights):
    """Rounded, by Pause. A position has one hand size, so the constant is added to those."""
    table = weights[:-1].copy()
    table[GROUPS["hand size"].rows] += weights[-1]
    return np.rint(table.T * SCALE).astype(int).tolist()


def save(path, weights):
    by_pause = whole(weights)
    lines = [
        f'"{name}": ' + json.dumps([part[rows.start : rows.stop] for part in by_pause])
        for name, (rows, _) in GROUPS.items()
        if rows.start < len(by_pause[0])
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def refit(weights, batches):
    """New weights, from all but the oldest quarter of the rounds."""
    notes = joined(batches[len(batches) // 4 :])
    regression = Regression(notes.features[:, 0], notes.pauses[:, 0])
    for _ in range(SWEEPS):
        wanted = targets(notes, partial(linear_values, weights), TRACE)
        weights = regression.fit(wanted)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("family", choices=TABLES)
    parser.add_argument("--rounds", type=int, default=14)
    parser.add_argument("--out", type=Path, default=FOLDER, help="the folder for the weights")
    parser.add_argument("--checkpoint", type=Path, help="a file of your own, to go on from later")
    args = parser.parse_args()
    weights, batches = np.zeros((STUDY_SIZE + 1, len(Pause))), []
    if args.checkpoint and args.checkpoint.exists():
        weights, batches = pickle.loads(args.checkpoint.read_bytes())
    for number in range(len(batches) + 1, args.rounds + 1):
        played = sum(map(games_in, range(number)))
        seeds = range(FIRST_SEED + played, FIRST_SEED + played + games_in(number))
        batches.append(self_play(TABLES[args.family], whole(weights), seeds))
        weights = refit(weights, batches)
        if args.checkpoint:
            args.checkpoint.write_bytes(pickle.dumps((weights, batches)))
        games, seconds = played + len(seeds), time.process_time()
        print(f"round {number}: {games} games in all, {seconds:.0f} s of CPU", flush=True)
    save(args.out / f"search-{args.family}.json", weights)
    lessons = range(FIRST_SEED, FIRST_SEED + LESSONS)
    planner = imitate(TABLES[args.family], whole(weights), lessons)
    save(args.out / f"planner-{args.family}.json", planner)


if __name__ == "__main__":
    main()
