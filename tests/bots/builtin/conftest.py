import pytest

from p2pspite.bots.builtin import search


@pytest.fixture
def hasty_search(monkeypatch):
    """`search` with work enough for a playout or two, for tests that ask it many times."""
    monkeypatch.setattr(search, "_WORK", 300)
    monkeypatch.setattr(search.Search, "effort", search.Effort(positions=20, finalists=2))
