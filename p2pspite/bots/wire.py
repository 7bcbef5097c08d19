"""What passes between the game and a plugin's process.

Requests are pickled, as they come from the trusted side. Answers are lines of JSON.
"""

import io
import pickle
from functools import cache, lru_cache
from typing import Any

from p2pspite.rules import Move, Rules

MAX_ANSWER = 256 * 1024

move_from = lru_cache(maxsize=4096)(Move.parse)


def encode(request: object) -> bytes:
    data = io.BytesIO()
    pickler = pickle.Pickler(data)
    # The same moves and rules go with every view, so each end converts them only once.
    pickler.dispatch_table = {Move: _reduce_move, Rules: _reduce_rules}
    pickler.dump(request)
    return data.getvalue()


@cache
def _reduce_move(move: Move) -> tuple[Any, ...]:
    return _move, (str(move),)


@lru_cache(maxsize=8)
def _reduce_rules(rules: Rules) -> tuple[Any, ...]:
    return _rules, (pickle.dumps(rules),)


def _move(text: str) -> Move:
    return move_from(text)


@lru_cache(maxsize=8)
def _rules(data: bytes) -> Any:
    return pickle.loads(data)
