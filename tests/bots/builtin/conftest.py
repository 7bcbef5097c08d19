import pytest

from p2pspite.bots.builtin.search import Search
from p2pspite.engine import hint


@pytest.fixture
def hasty_search(monkeypatch):
    """`search` with work enough for a playout or two, for tests that ask it many times."""
    monkeypatch.setattr(Search.__init__, "__defaults__", (1000,))
    monkeypatch.setattr(hint, "WORK", 1000)
