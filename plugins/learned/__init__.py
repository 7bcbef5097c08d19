"""An example: a small network that scores each move, as the bot `learned`. It needs numpy.

`ppo.py` trains it by playing, and made `weights.json`. `imitate.py` trains it from records.
"""

import random
from pathlib import Path

from p2pspite import Bot, Move, View, hookimpl

from .features import move_features
from .network import WEIGHTS_FILE, load_network, scores


class Learned(Bot):
    def __init__(self, rng: random.Random, weights: str | Path = WEIGHTS_FILE) -> None:
        super().__init__(rng)
        self.network = load_network(Path(weights))

    def choose(self, view: View) -> Move:
        moves = view.distinct
        return moves[scores(self.network, move_features(view, moves)).argmax()]


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    return {"learned": Learned}
