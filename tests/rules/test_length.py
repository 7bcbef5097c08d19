"""No game goes round for ever, whatever its players do."""

import json
import random
from dataclasses import replace

import pytest

from p2pspite.rules import Game, Kind, Reason, load_rules
from p2pspite.rules.moves import FROM_UP
from p2pspite.rules.position import position
from p2pspite.rules.schema import PRESETS

MOST_MOVES = 20_000


def plays_up(move):
    return move.kind in (Kind.PLAY, Kind.WILD) and FROM_UP in (move.origin, move.cover_origin)


def stalling(rng):
    """A player with a random taste in kinds of move, who plays an UP card only when it must."""
    taste = {kind: rng.random() for kind in Kind} | {Kind.SPITE: rng.choice([0.5, 9])}
    whim = rng.choice([0, 0.3, 3])
    return lambda legal: max(
        legal, key=lambda m: (not plays_up(m), taste[m.kind] + whim * rng.random())
    )


def length(game, choose, most=MOST_MOVES):
    """The number of moves, passes aside, or None if the game has not ended after `most`."""
    moves = 0
    while not game.result and moves < most:
        game.apply(move := choose(game.legal_moves()))
        moves += move.kind is not Kind.PASS
    return moves if game.result else None


@pytest.mark.parametrize("preset", PRESETS)
def test_any_game_of_a_preset_ends_within_the_bound(preset):
    rules = load_rules(preset)
    for seed in range(25):
        rng = random.Random(seed)
        game = Game(rules, rng.randint(2, rules.most_seats), seed)
        players = [stalling(rng) for _ in range(game.seats)]
        assert length(game, lambda legal, g=game, p=players: p[g.to_act](legal)), seed


def circling(rules):
    """Two Spites that are played, reshuffled and drawn again, with nothing else to draw."""
    game = position("p1 hand: stop; p2 hand: stop; p1 up: 9; p2 up: 9; discard: rest", rules)
    game.discard = ()
    game.open_window()
    return game


def test_two_stops_go_round_until_the_limit_and_without_it_until_the_last_turn():
    def spite(legal):
        return max(legal, key=lambda move: move.kind is Kind.SPITE)

    limited, free = circling(load_rules()), circling(replace(load_rules(), reshuffle_limit=0))
    assert length(limited, spite) == 30 and limited.result.reason is Reason.STALEMATE
    assert length(free, spite) == 1000 and free.result.reason is Reason.TURN_LIMIT


def test_a_reason_is_the_released_text_wherever_it_is_shown():
    assert (str(Reason.TURN_LIMIT), repr(Reason.STACK)) == ("turn-limit", "'stack'")
    assert json.dumps(Reason.EXHAUSTED) == '"exhausted"' and {"forfeit": 1}[Reason.FORFEIT]


def test_the_manuals_first_bot_against_itself_soon_ends():
    for seed in range(12):
        assert length(Game(seed=seed), lambda legal: legal[0], most=5000)
