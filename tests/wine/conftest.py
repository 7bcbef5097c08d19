"""These tests run on Linux, and watch Windows programs from outside."""

import pytest

from harness.net.namespaces import Lan
from harness.systems.wine import set_up, windows_on


@pytest.fixture(scope="session")
def lan():
    with Lan(2) as lan:
        yield lan


@pytest.fixture(scope="session")
def windows(lan):
    """The LAN's first host. The other is Linux."""
    set_up()
    with windows_on(lan, 0) as windows:
        yield windows


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"
