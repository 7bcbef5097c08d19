import pytest

from tests.protocol.simulator.shortcuts import checking_once


@pytest.fixture(autouse=True)
def proofs_checked_once():
    with checking_once():
        yield
