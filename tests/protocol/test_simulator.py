"""A few of the schedules that `scripts.simulate` runs by the thousand, with the real curve."""

import pytest

from harness.protocol.simulator.schedule import simulate
from harness.protocol.simulator.weakenings import WEAKENINGS, weakened


@pytest.mark.parametrize("seed", range(40))
def test_a_schedule_of_faults_and_dishonest_peers(seed):
    simulate(seed)  # its referee asserts after every step


@pytest.mark.parametrize("name", WEAKENINGS)
def test_each_weakening_still_fits_the_source(name):
    owner, function, *_ = WEAKENINGS[name][0]
    sound = getattr(owner, function).__code__
    with weakened(name):
        assert getattr(owner, function).__code__.co_code != sound.co_code
    assert getattr(owner, function).__code__ is sound
