"""A short seeded run of each fuzz target."""

import random
from functools import cache

import pytest

from harness.fuzz.mutation import mutated
from harness.fuzz.targets import TARGETS

RUNS = {"handshake": 40, "lobby": 25, "feed": 12, "tournament": 6, "gossip": 40, "loose": 40}


@cache
def made(kind):
    return kind()


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_input_is_refused_or_taken_but_never_crashes(name):
    targets, rng = made(TARGETS[name]), random.Random(name)
    target, samples = getattr(targets, name), targets.samples(name)
    assert all(target(sample) for sample in samples[:3])
    taken = [target(mutated(rng.choice(samples), rng)) for _ in range(RUNS.get(name, 120))]
    assert not all(taken)
