"""The Win32 console, which Wine draws on a pseudo-terminal."""

import pytest

from harness.console.terminal import CTRL_C, DOWN, ENTER, LEFT, Terminal
from harness.systems.wine import PYTHON
from tests.console.test_terminal import GAME, SETTLED, recorded


@pytest.fixture
def console(windows, home):
    return lambda *words: Terminal(home, *words, program=windows.program(PYTHON, "-m", "p2pspite"))


def test_the_table_is_drawn_and_keys_move_cards(console, home):
    (home / "settings.toml").write_text('nickname = "Łukasz"', encoding="utf-8")
    with console(*GAME, "--pace", "30") as terminal:
        for keys in ("f2", LEFT + ENTER + DOWN + ENTER, "7 s2" + ENTER):
            terminal.wait_for(SETTLED)
            terminal.wait_for("┌UP───┐")
            terminal.press(keys)
            terminal.wait_for("You store a 7")
            terminal.wait_for(". skips to your turn")
            terminal.type("undo")
        terminal.wait_for(SETTLED)
        assert "Łukasz" in terminal.text and not set("★╭") & set(terminal.text)
        terminal.press(CTRL_C)
        terminal.wait_for("Quit for now?")
        terminal.press("y")
        assert terminal.exit_status() == 0
    assert [str(move) for move in recorded(home).moves] == ["play 1 b1"]


def test_ctrl_c_asks_in_plain_mode(console):
    with console(*GAME, "--plain") as terminal:
        terminal.wait_for("Your turn.")
        terminal.press(CTRL_C)
        terminal.wait_for("Type y or n")
        terminal.type("n")
        terminal.type("store 7 s4")
        terminal.wait_for("You store a 7")


def test_ctrl_c_wakes_a_host_that_waits(console):
    with console("host", "--seats", "2", "--json", "--autoplay", "greedy") as terminal:
        terminal.wait_for("listening")
        terminal.press(CTRL_C)
        assert terminal.exit_status() == 130
