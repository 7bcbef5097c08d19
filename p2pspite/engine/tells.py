"""What a player's hand is likely to hold, given that they have kept it.

Cards that fit get played and cards that suit a pile get stored, so an old card is not any card.
`scripts.fit_engine.tells` fits the weights.
"""

import json
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from math import exp

from p2pspite.engine.value_network import family, weights_path
from p2pspite.rules import Game
from p2pspite.rules.cards import FACE, FACE_COUNT, SEEN, WILD, serial

_AGES = (1.5, 3.5, 6, 10)  # in cards drawn since, for each player
_FARTHEST = 6
# A face is its own feature, and these follow.
_RED, _FITS, _ON_ITS_LIKE, _ON_THE_NEXT, _BELOW_UP = range(FACE_COUNT, FACE_COUNT + 5)
_EACH_AGE = _BELOW_UP + _FARTHEST + 1
FEATURE_COUNT = 2 * (len(_AGES) + 1) * _EACH_AGE


def likelihoods(game: Game, viewer: int, fitting: int) -> dict[int, list[float]]:
    """For each hidden hand card, how likely each face is beside the likeliest."""
    if game.rules.refill == "end":  # the newest cards have then met no choice
        return {}
    weights, found = _weights(family(game.rules, len(game.sides()))), {}
    for card, by_face in tells(game, viewer, fitting):
        odds = [sum(weights[feature] for feature in features) for features in by_face]
        most = max(odds)
        found[card] = [exp(each - most) for each in odds]
    return found


def tells(game: Game, viewer: int, fitting: int) -> Iterator[tuple[int, list[list[int]]]]:
    """Each hidden hand card, and each face's features. `fitting` is from the turn's start."""
    undrawn = serial(game.draw[0]) if game.draw else game.next_serial
    for seat in game.playing:
        by_face = [_features(game, seat, face, fitting) for face in range(FACE_COUNT)]
        for card in game.hands[seat]:
            if seat != viewer and not card & SEEN:
                age = bisect(_AGES, (undrawn - serial(card)) / len(game.playing))
                start = (2 * age + (seat == game.active)) * _EACH_AGE
                yield card, [[start + feature for feature in each] for each in by_face]


def _features(game: Game, seat: int, face: int, fitting: int) -> list[int]:
    if not 0 < face < WILD:
        return [face]
    tops = [pile[-1] & FACE for pile in game.stores[seat] if pile]
    up = game.stacks[seat][0] & FACE if game.stacks[seat] else 0
    below = min((up - face) % game.rules.complete_at, _FARTHEST)
    holds = {
        face if game.hot.storable_bits >> face & 1 else _RED: True,
        _FITS: fitting >> face & 1,
        _ON_ITS_LIKE: face in tops,
        _ON_THE_NEXT: face + 1 in tops,
        _BELOW_UP + below: 0 < up < WILD,
    }
    return [feature for feature, is_true in holds.items() if is_true]


@cache
def _weights(name: str) -> list[float]:
    found: list[float] = json.loads(weights_path("tells").read_bytes())[name]
    return found
