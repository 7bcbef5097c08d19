import gc

import pytest

from tests.lan.room import Room


@pytest.fixture
def room(tmp_path, tmp_path_factory, monkeypatch):
    """Fails the test if any player, in any task, met a fault that nobody foresaw."""
    room = Room(tmp_path)
    monkeypatch.setenv("P2PSPITE_HOME", str(room.home))
    # Otherwise each process may spend most of its life compiling what it imports.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))
    monkeypatch.setattr("p2pspite.lan.match.HEARTBEAT", 0.1)
    with room.processes:
        yield room
    room.seats.clear()
    gc.collect()
    assert not room.mishaps()
