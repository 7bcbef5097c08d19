"""The one-file program of Windows."""

import pytest

from harness.console.terminal import CTRL_C, Terminal
from harness.systems.standalone import check_a_game_found_by_mdns, check_plugins_and_the_arena
from harness.systems.wine import PYTHON, ROOT

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def program(windows, tmp_path_factory):
    stick = tmp_path_factory.mktemp("stick")
    assert windows.run(PYTHON, ROOT / "scripts" / "standalone.py", "--here", "--into", stick) == 0
    return windows.program(stick / "p2pspite.exe")


def test_plugins_the_arena_and_a_table(program, tmp_path):
    check_plugins_and_the_arena(program, tmp_path)
    check_a_game_found_by_mdns(program, tmp_path)


def test_with_no_arguments_it_opens_the_lobby(program, home):
    with Terminal(home, program=program) as terminal:
        terminal.wait_for("call you")
        terminal.type("Ann")
        terminal.wait_for("Host a table")
        terminal.press("h")
        terminal.wait_for("Open the table")
        terminal.press("g")
        terminal.wait_for("p2pspite join 10.77.0.1:")
        terminal.type("add easy")
        terminal.type("deal")
        terminal.wait_for("Build piles")
        terminal.press(CTRL_C)
        terminal.wait_for("Quit for now?")
        terminal.press("y")
        assert terminal.exit_status() == 0
