"""`p2pspite` alone. It uses real mDNS, so it runs in a network namespace of its own."""

import shutil
import subprocess
import sys

import pytest

from p2pspite.storage.settings import load_settings
from tests.console.terminal import CTRL_C, ENTER, ESCAPE, Terminal

ISOLATED = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
PROGRAM = [sys.executable, "-m", "p2pspite"]


@pytest.fixture(autouse=True)
def namespaces():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    if not tools or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("network namespaces are not available, and mDNS must not reach a real network")


def lobby(home, *arguments):
    return Terminal(home, *arguments, program=[*ISOLATED, *PROGRAM])


def beside(terminal, home, *arguments):
    """Another player in the same namespace."""
    enter = ["nsenter", "--net", "--target", str(terminal.process.pid)]
    return Terminal(home, *arguments, program=[*enter, *PROGRAM])


def test_a_table_appears_live_and_is_joined_with_one_key(home, tmp_path):
    with lobby(home) as bo:
        bo.wait_for("Host a table")
        bo.press("n")
        bo.wait_for("call you")
        bo.type("Bo")
        bo.wait_for("Name: Bo")
        assert load_settings().nickname == "Bo"
        with beside(bo, tmp_path / "ann") as ann:
            ann.wait_for("Host a table")
            ann.click(*ann.find("Host a table"))
            ann.wait_for("p2pspite join")
            bo.wait_for("1  Join Ann's table  (1 of 5 seats, boxed")
            bo.press("1")
            ann.wait_for("2. Bo")
            ann.press(ENTER)
            bo.wait_for("Build piles")
            bo.press(CTRL_C, CTRL_C)
            assert bo.exit_status() == 0
            with beside(ann, home) as again:
                again.wait_for("Resume: Ann's table")
                again.press(ENTER)
                again.wait_for("Build piles")


def test_a_game_against_bots_is_set_up_and_later_continued(home):
    with lobby(home) as terminal:
        terminal.wait_for("Host a table")
        terminal.press("j")
        terminal.wait_for("HOST:PORT")
        terminal.type("kitchen")
        terminal.wait_for("`kitchen` is not an address")
        terminal.press("w")
        terminal.wait_for("No games are recorded")
        terminal.press(ESCAPE)
        terminal.wait_for("Host a table")
        terminal.press("p", "o", "r", "1")
        terminal.wait_for("classic rules")
        assert "p3 greedy B" in terminal.text
        terminal.press(CTRL_C, CTRL_C)
        assert terminal.exit_status() == 0
    assert load_settings().level == "easy"
    with lobby(home, "--plain") as terminal:
        terminal.wait_for_line("c: Continue your game against greedy A and greedy B")
        terminal.type("c")
        terminal.wait_for_line("Your turn.")


def test_join_with_several_tables_asks_which(home, tmp_path):
    with lobby(tmp_path / "one", "host", "--table", "Attic") as attic:
        attic.wait_for("p2pspite join")
        with (
            beside(attic, tmp_path / "two", "host", "--table", "Cellar") as cellar,
            beside(attic, tmp_path / "three") as watcher,
        ):
            watcher.wait_for("2  Join Cellar")
            with beside(attic, home, "join", "--name", "Bo") as bo:
                bo.wait_for("Which table?")
                bo.click(*bo.find("Cellar"))
                cellar.wait_for("2. Bo")
