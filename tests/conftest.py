import gc
import itertools
import os
import signal
import sys
from contextlib import ExitStack, nullcontext

import pytest

from harness.lan.room import Hall, Room
from harness.net.namespaces import Lan, unavailable
from harness.seeding import seeded_processes, seeded_secrets
from harness.shortcuts import checking_once, stand_in_group
from tests.tiers import (  # noqa: F401 - pytest finds its hooks here
    pytest_collection_modifyitems,
    pytest_ignore_collect,
    pytest_xdist_auto_num_workers,
)


def pytest_configure():
    # Otherwise each process may spend most of its life compiling what it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # The threads of NumPy's libraries spin while they wait, and no core is free for that.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # After `&` or `nohup` these are ignored, and the programs under test would inherit that.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_collection_finish():
    # What has been imported lives for good. Searching it for garbage would take longer than most
    # tests do, and `room` and `hall` search after each.
    gc.freeze()


@pytest.fixture(scope="session")
def _starts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starts")
    return (folder / str(number) for number in itertools.count())


@pytest.fixture(autouse=True)
def _seeded_deals(request, _starts):
    """Every deal follows from the test's name, here and in each process that the test starts."""
    name = request.node.name.encode("unicode_escape").decode()[:200]
    with seeded_processes(name, next(_starts)):
        yield


@pytest.fixture
def make_lan():
    """Makes LANs of network namespaces, or skips the test and says why it cannot."""
    if reason := unavailable():
        pytest.skip(reason)
    with ExitStack() as stack:
        yield lambda hosts, **options: stack.enter_context(Lan(hosts, **options))


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Fails the test if any player, in any task, met a fault that nobody foresaw."""
    room = Room(tmp_path)
    monkeypatch.setenv("P2PSPITE_HOME", str(room.home))
    monkeypatch.setattr("p2pspite.lan.lobby.offers.TIME_TO_READ", 0.0)
    with room.processes:
        yield room
    room.seats.clear()
    gc.collect()
    assert not room.logged_faults()


@pytest.fixture
def hall(tmp_path, request):
    """The same in memory, on a clock that leaps, and with integers in place of the curve."""
    hall = Hall(tmp_path)
    group = nullcontext() if request.node.get_closest_marker("real_curve") else stand_in_group()
    with hall.standing_in(), group, seeded_secrets(request.node.name), checking_once():
        yield hall
        hall.seats.clear()
        gc.collect()
    assert not hall.logged_faults()
