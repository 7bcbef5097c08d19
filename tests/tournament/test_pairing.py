import random
from collections import Counter
from itertools import combinations, permutations

import pytest

from p2pspite.tournament.results.pairing import pair


def lowest_that_spares_repeats(ranked, due, points, earlier):
    """By trying every seating."""
    met = set(map(frozenset, earlier))
    scores = (
        points[bye]
        for bye, *rest in permutations(ranked)
        if bye in due and met.isdisjoint(map(frozenset, zip(rest[::2], rest[1::2], strict=True)))
    )
    return min(scores, default=99)


def play(players, size, rounds, seed):
    """Gives how often each two met, and the byes."""
    rng, points, earlier, byes = random.Random(seed), Counter(), [], Counter()
    for left in range(rounds, 0, -1):
        ranked = sorted(range(players), key=lambda number: -points[number])
        due = [n for n in ranked if byes[n] == min(byes[other] for other in ranked)]
        tables, bye = pair({n: points[n] for n in ranked}, size, earlier, due, left)
        if left == 1 and bye is not None and players < 8:
            assert points[bye] <= lowest_that_spares_repeats(ranked, due, points, earlier)
        seated = [number for table in tables for number in table]
        assert sorted(seated + [bye] * (bye is not None)) == list(range(players))
        assert all(2 <= len(table) <= size for table in tables)
        earlier += tables
        byes.update([] if bye is None else [bye])
        points.update([] if bye is None else [bye])
        points.update(rng.choice(table) for table in tables)
    return Counter(two for table in earlier for two in combinations(sorted(table), 2)), byes


@pytest.mark.parametrize(
    ("players", "size", "rounds"),
    [(3, 2, 3), (6, 2, 5), (7, 2, 7), (8, 2, 7), (16, 2, 4), (31, 2, 5), (9, 3, 4), (32, 4, 3)],
)
def test_nobody_meets_twice_or_has_a_second_bye_where_that_can_be_avoided(players, size, rounds):
    for seed in range(3):
        met, byes = play(players, size, rounds, seed)
        assert max(met.values()) == 1 and max(byes.values(), default=1) == 1


@pytest.mark.parametrize(
    ("players", "size", "rounds", "most"), [(3, 2, 6, 2), (4, 2, 6, 2), (7, 3, 4, 2)]
)
def test_repeats_that_cannot_be_avoided_are_spread(players, size, rounds, most):
    met, byes = play(players, size, rounds, 0)
    assert max(met.values()) == most and len(set(byes.values())) <= 1


def test_neighbours_in_the_standings_meet_and_the_bye_goes_to_the_lowest_who_may_have_it():
    level = dict.fromkeys([4, 2, 0, 1, 3], 0)
    assert pair(level, 2, [], [4, 2, 0, 1, 3], 1) == ([(4, 2), (0, 1)], 3)
    assert pair(level, 2, [(2, 4)], [4, 2, 0, 1], 1) == ([(4, 0), (2, 3)], 1)


@pytest.mark.parametrize(("players", "rounds", "seeds"), [(5, 3, 200), (5, 4, 50), (7, 3, 20)])
def test_the_last_bye_never_goes_to_a_higher_score_than_it_must(players, rounds, seeds):
    for seed in range(seeds):
        assert max(play(players, 2, rounds, seed)[1].values()) == 1
