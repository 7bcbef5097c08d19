import random
from collections import Counter
from itertools import combinations

import pytest

from p2pspite.tournament.pairing import pair


def play(players, size, rounds, seed):
    """Gives how often each two met, and the byes."""
    rng, points, earlier, byes = random.Random(seed), Counter(), [], Counter()
    for left in range(rounds, 0, -1):
        ranked = sorted(range(players), key=lambda number: -points[number])
        tables, bye = pair(ranked, size, earlier, byes, left)
        seated = [number for table in tables for number in table]
        assert sorted(seated + [bye] * (bye is not None)) == list(range(players))
        assert all(2 <= len(table) <= size for table in tables)
        earlier += tables
        byes.update([] if bye is None else [bye])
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


def test_neighbours_in_the_standings_meet_and_the_bye_goes_to_the_lowest_without_one():
    assert pair([4, 2, 0, 1, 3], 2, [], {}, 1) == ([(4, 2), (0, 1)], 3)
    assert pair([4, 2, 0, 1, 3], 2, [(2, 4)], {3: 1}, 1) == ([(4, 0), (2, 3)], 1)
