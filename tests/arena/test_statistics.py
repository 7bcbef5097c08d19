import math
import random
from collections import Counter

import pytest

from harness.arena.simulation import elo_coverage, interval_coverage, sprt_accuracy
from p2pspite.arena.elo import expected_score, lead_in_words, ratings
from p2pspite.arena.intervals import win_rate
from p2pspite.arena.sprt import Sprt
from p2pspite.arena.tally import DealResult, Tally


@pytest.mark.parametrize(
    ("seats", "truth", "luck"), [(2, 0.5, 0), (2, 0.5, 0.7), (2, 0.85, 0.2), (5, 0.2, 0.5)]
)
def test_about_95_in_100_intervals_cover_the_truth(seats, truth, luck):
    assert 0.935 < interval_coverage(random.Random(1), 1500, 100, truth, luck, seats) < 0.97


def test_unpaired_games_give_wilsons_interval():
    rate = win_rate(Counter({(1, 1): 810, (0, 1): 190}))
    assert (rate.low, rate.high) == pytest.approx((0.7845, 0.8331), abs=2e-4)


def test_deals_that_the_cards_decide_narrow_the_interval_but_never_close_it():
    split, swept = win_rate(Counter({(1, 2): 100})), win_rate(Counter({(0, 2): 50, (2, 2): 50}))
    assert swept.low < 0.41 < 0.48 < split.low < 0.5 < split.high


def test_extremes_stay_in_range():
    assert win_rate(Counter())[3:] == (0, 1)
    assert win_rate(Counter({(0, 2): 5})).low == 0
    assert 0.6 < win_rate(Counter({(2, 2): 5})).low < win_rate(Counter({(2, 2): 5})).high == 1


def test_three_wins_in_four_is_191_elo():
    first, second = ratings(2, {(0, 1): Counter({(2, 2): 5000, (1, 2): 5000})})
    assert first.elo - second.elo == pytest.approx(400 * math.log10(3), abs=0.1)
    assert first.elo == pytest.approx(-second.elo)


def test_perfect_scores_and_unplayed_pairs_have_finite_ratings():
    found = ratings(3, {(0, 1): Counter({(2, 2): 10**6})})
    assert found[0].elo > found[2].elo > found[1].elo
    assert all(100 < rating.error < math.inf for rating in found)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ({(2, 2): 4}, "at least +127 Elo (95% sure)"),
        ({(0, 2): 4}, "at most -127 Elo (95% sure)"),
        ({(2, 2): 50, (1, 2): 50}, "+191 Elo (95% interval: +145 to +237)"),
        ({}, "no game was played"),
    ],
)
def test_a_sweep_gives_a_bound_and_any_other_score_an_interval(scores, words):
    assert lead_in_words(Counter(scores)) == words


def test_about_95_in_100_elo_bars_cover_the_truth():
    assert 0.93 < elo_coverage(random.Random(1), 500, 60, (-100, 0, 100), 0.4) < 0.97


def test_a_draw_is_half_a_point():
    tally = Tally([], Counter({DealResult((0, 1), (1, 0), 2): 3}))
    assert tally.pairs() == {(0, 1): {(1.5, 2): 3}}


def test_the_log_ratio_is_the_binomial_one_when_each_deal_is_swept():
    low, high = expected_score(0), expected_score(20)
    expected = 60 * math.log(high / low) + 40 * math.log((1 - high) / (1 - low))
    ratio = Sprt(0, 20).log_ratio(Counter({(2, 2): 60, (0, 2): 40}))
    assert ratio == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("elo", [0, 80])
def test_sprt_is_right_about_95_times_in_100(elo):
    assert 0.9 < sprt_accuracy(random.Random(1), 150, Sprt(0, 80), elo, 0.3) < 1


def test_sprt_ends_for_bots_that_always_split_their_deals():
    assert Sprt().verdict(Counter({(1, 2): 5})) == "undecided"
    assert Sprt().verdict(Counter({(1, 2): 100})) == "not better"
