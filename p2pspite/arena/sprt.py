"""The generalised sequential probability ratio test, on the scores of pairs of games."""

import math
from typing import NamedTuple

from p2pspite.arena.elo import expected_score
from p2pspite.arena.tally import Scores

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)

_POINTS = (0.0, 0.5, 1.0, 1.5, 2.0)
_UNSEEN = 1e-3  # the count given to a result that has not happened, so that it stays possible


class Sprt(NamedTuple):
    """A test that tells "the first bot leads by `high` Elo or more" from "by `low` or less"."""

    low: float = 0.0
    high: float = 20.0

    def log_ratio(self, scores: Scores) -> float:
        counts = [scores[points, 2] or _UNSEEN for points in _POINTS]
        return _log_likelihood(counts, self.high) - _log_likelihood(counts, self.low)

    def verdict(self, scores: Scores) -> str:
        ratio = self.log_ratio(scores)
        return "better" if ratio >= BOUND else "not better" if ratio <= -BOUND else "undecided"


def _log_likelihood(counts: list[float], elo: float) -> float:
    """Of the likeliest spread of results whose mean fits `elo`, up to a constant.

    That spread is count / (1 + tilt * gap), for the one tilt that gives the right mean.
    """
    mean = 2 * expected_score(elo)
    terms = [(count, points - mean) for count, points in zip(counts, _POINTS, strict=True)]
    low, high = -1 / (2 - mean), 1 / mean
    for _ in range(40):
        tilt = (low + high) / 2
        if sum([count * gap / (1 + tilt * gap) for count, gap in terms]) > 0:
            low = tilt
        else:
            high = tilt
    return -sum(count * math.log1p(tilt * gap) for count, gap in terms)
