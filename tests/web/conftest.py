import pytest

from scripts.players import ON_LOOPBACK, Player
from tests.web.browsing import PHONE, Device, launched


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


@pytest.fixture
def serve(room):
    """Starts `p2pspite web`, and gives the process and the owner's address."""

    def serve(*flags, name="bob", pace=0):
        (home := room.folder / name).mkdir(exist_ok=True)
        (home / "settings.toml").write_text(f'nickname = "{name}"\npace = {pace}\n')
        arguments = ["web", "--no-open", "--no-announce", *ON_LOOPBACK, *flags]
        web = room.processes.enter_context(Player(home, arguments, bot=None))
        return web, web.wait_for("serving")["url"]

    return serve
