from contextlib import ExitStack

import pytest

from harness.players import ON_LOOPBACK, Player
from harness.web.browsing import PHONE, Device, launched
from harness.web.serving import serving


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens an address in a browser of its own. No page may meet a fault."""
    devices = []

    def visit(url, size=PHONE, **options):
        devices.append(Device(browser, url, size, **options))
        return devices[-1]

    yield visit
    for device in devices:
        device.context.close()
    assert not [fault for device in devices for fault in device.faults]


WEB = ("--no-open", "--no-announce", *ON_LOOPBACK)


def home_of(room, name, pace=0):
    (home := room.folder / name).mkdir(exist_ok=True)
    (home / "settings.toml").write_text(f'nickname = "{name}"\npace = {pace}\n')
    return home


@pytest.fixture
def serve(room):
    """Starts `p2pspite web`, and gives the process and the owner's address."""

    def serve(*flags, name="bob", pace=0):
        web = Player(home_of(room, name, pace), ["web", *WEB, *flags], bot=None)
        return room.processes.enter_context(web), web.wait_for("serving")["url"]

    return serve


@pytest.fixture
def site(room, monkeypatch):
    """The same within this process, once in a test. Gives the owner's address."""
    monkeypatch.setenv("P2PSPITE_HOME", str(home_of(room, "bob")))
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(serving(*WEB, *flags))
