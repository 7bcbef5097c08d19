"""Train the policy from nothing by self-play in the PettingZoo environment, with REINFORCE.

From the `plugins` folder: `python -m trained_policy.train`.
"""

import argparse
from pathlib import Path

import numpy as np
from tqdm import trange

from p2pspite.pettingzoo import env

from .model import FEATURES, WEIGHTS_FILE, move_features, save_weights

DISCOUNT = 0.93
STEP = 0.04
MEMORY = 0.99  # of the running mean square that scales each weight's step


def train(games: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    tables = [env("boxed"), env("boxed"), env("twelves")]
    weights, squares = np.zeros(len(FEATURES)), np.zeros(len(FEATURES))
    for game in trange(games, unit="game", disable=None):
        table = tables[game % len(tables)]
        table.reset(seed=rng.integers(2**63))
        gradient = sum(_gradient(steps) for steps in _self_play(table, weights, rng))
        squares = MEMORY * squares + (1 - MEMORY) * gradient**2
        scale = np.sqrt(squares / (1 - MEMORY ** (game + 1))) + 1e-6
        weights += STEP * (1 - game / games) * gradient / scale
    return weights


def _self_play(table, weights: np.ndarray, rng: np.random.Generator) -> list[list[tuple]]:
    """For each agent and each of its steps: how well it stood, and the log-policy's gradient."""
    encoding = table.unwrapped.encoding
    steps = {agent: [] for agent in table.agents}
    for agent in table.agent_iter():
        seen, reward, over, _, _ = table.last()
        # The win comes too late to learn from quickly, so a lead in stack cards counts too.
        mine, theirs = encoding.split(seen["observation"])["stacks"].sum(axis=1)
        action, slope = None, np.zeros(len(FEATURES))
        if not over:
            actions = seen["action_mask"].nonzero()[0]
            rows = move_features(encoding, seen["observation"], actions)
            scores = rows @ weights
            odds = np.exp(scores - scores.max())
            odds /= odds.sum()
            pick = rng.choice(len(actions), p=odds)
            action, slope = actions[pick], rows[pick] - odds @ rows
        steps[agent].append((float(theirs - mine) + reward, slope))
        table.step(action)
    return list(steps.values())


def _gradient(steps: list[tuple]) -> np.ndarray:
    standings, slopes = map(np.array, zip(*steps, strict=True))
    gradient, to_come = np.zeros(len(FEATURES)), 0.0
    for gain, slope in zip(np.diff(standings)[::-1], slopes[:-1][::-1], strict=True):
        to_come = gain + DISCOUNT * to_come
        gradient += to_come * slope
    return gradient


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    args = parser.parse_args()
    save_weights(train(args.games, args.seed), args.output)


if __name__ == "__main__":
    main()
