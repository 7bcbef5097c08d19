"""An example: a policy trained in the PettingZoo environment, as the bot `policy`.

It needs numpy. `train.py` makes `weights.json`.
"""

from functools import cache

from p2pspite import Bot, Move, View, hookimpl
from p2pspite.encoding import Encoding

from .model import load_weights, move_features

_encoding = cache(Encoding)
_weights = cache(load_weights)


class Policy(Bot):
    def choose(self, view: View) -> Move:
        # From here on the policy sees just what it saw in training: an observation and a mask.
        encoding = _encoding(view.rules, len(view.players))
        actions = encoding.mask(view).nonzero()[0]
        scores = move_features(encoding, encoding.observe(view), actions) @ _weights()
        return encoding.move(actions[scores.argmax()], view.seat)


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    return {"policy": Policy}
