"""A few of the evenings that `scripts/evenings.py` runs by the thousand."""

import pytest

from harness.lan.evening import spend_evening
from harness.shortcuts import stand_in_group


@pytest.mark.parametrize("seed", [*range(4), 70, 556, 1063, 1229])
def test_nobody_waits_without_a_true_reason_and_no_record_is_lost(seed, tmp_path):
    with stand_in_group():
        assert spend_evening(seed, tmp_path).total() >= 5
