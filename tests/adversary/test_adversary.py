"""A few of the schedules that `scripts.adversary` runs by the thousand."""

import pytest

from harness.adversary.schedule import play_schedule
from harness.adversary.weakenings import WEAKENINGS, weakened
from harness.schedules import first_catch

# A quick seed that finds each.
FOUND_AT = {
    "all-players-sign": 27,
    "records-are-compared": 12,
    "no-vote-without-a-ruling": 75,
    "only-what-can-be-read-is-signed": 43,
    "a-leaver-who-owes-is-awaited": 55,
    "no-older-opening": 32,
    "no-older-deal": 9,
    "a-fed-game-binds-nobody": 20,
    "a-ruling-outweighs-a-kept-move": 80,
    "the-end-is-final": 0,
    "stats-compares-records": 109,
    "a-cheat-loses-in-stats": 120,
    "time-to-read": 2,
    "time-to-read-a-cup": 1,
    "no-ruling-in-an-outage": 14,
    "stalling-loses": 0,
    "the-cache-is-checked": 22,
}
SEARCHED = 400  # onwards from there, as any change to the product may give a seed another course


@pytest.mark.parametrize("seed", range(3, 9))
def test_a_schedule_of_liars_and_troubles(seed):
    play_schedule(seed)  # its promises assert


@pytest.mark.parametrize("name", WEAKENINGS)
def test_the_schedules_notice_each_safeguard_that_is_taken_out(name):
    seed = FOUND_AT[name]
    assert first_catch(play_schedule, weakened, range(seed, seed + SEARCHED), name)
