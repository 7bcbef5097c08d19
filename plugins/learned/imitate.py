"""Train the network to make the moves that one player made in recorded games, with scikit-learn.

From the `plugins` folder: `python -m learned.imitate FOLDER --player planner --output FILE`.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from p2pspite import read_record

from .features import move_features
from .network import Network, save_network


def examples(folder: Path, player: str) -> tuple[np.ndarray, np.ndarray]:
    """A row for each move that the player could have made, and whether it is like the real one."""
    rows, chosen = [], []
    for record in map(read_record, sorted(folder.glob("*.spite"))):
        for view, move in record.decisions():
            if record.names[view.seat] == player and len(view.distinct) > 1:
                rows.append(move_features(view, view.distinct))
                chosen.append((rows[-1] == move_features(view, [move])).all(axis=1))
    if not rows:
        raise SystemExit(f"No record in {folder} has a player called {player}.")
    return np.concatenate(rows), np.concatenate(chosen)


def imitate(folder: Path, player: str) -> Network:
    model = MLPClassifier((48,), learning_rate_init=0.01, early_stopping=True, random_state=0)
    with threadpool_limits(1):  # on a busy machine, threads for such small sums mostly wait
        model.fit(*examples(folder, player))
    return list(zip(model.coefs_, model.intercepts_, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--player", required=True)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    save_network(imitate(args.folder, args.player), args.output)


if __name__ == "__main__":
    main()
