"""Ctrl-Z, under a real shell that has the pseudo-terminal to itself."""

import os
import shlex
import shutil
import sys

import pytest

from harness.console.terminal import CTRL_C, Terminal
from tests.console.test_terminal import GAME, SETTLED

CTRL_Z = "\x1a"
SHELL = ["bash", "--norc", "--noprofile", "--noediting", "-i"]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("detour", [False, True], ids=["fg", "bg and then fg"])
def test_ctrl_z_gives_the_shell_back_and_fg_the_game(home, detour):
    with Terminal(home, program=SHELL, env={"PS1": "shell> ", "HISTFILE": ""}) as terminal:
        terminal.wait_for("shell>")
        # The game stops its whole job, so the shell must lead a session that holds nothing else.
        assert os.getsid(terminal.process.pid) == terminal.process.pid
        terminal.type("set -b; " + shlex.join([sys.executable, "-m", "p2pspite", *GAME]))
        terminal.wait_for(SETTLED)
        assert not terminal.is_restored
        terminal.press(CTRL_Z)
        at = terminal.wait_for_line("shell>", terminal.wait_for_line("Stopped"))
        assert terminal.is_restored
        if detour:
            terminal.type("bg")
            at = terminal.wait_for_line("Stopped", at)
            assert terminal.is_restored
        terminal.type("clear; fg; echo status $?")
        terminal.wait_for_line("Build piles", at)
        terminal.press("f2")
        terminal.wait_for("You store a 7")
        terminal.press(CTRL_C, CTRL_C)
        terminal.wait_for_line("status 0", at)
        assert terminal.is_restored
