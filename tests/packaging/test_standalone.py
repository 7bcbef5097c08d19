"""The one-file program of Linux, with no Python on the path and no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from harness.bots.workshop import ROOT, wait_for
from harness.console.terminal import CTRL_C, Terminal
from harness.players import Player
from harness.systems.standalone import check_a_game_found_by_mdns, check_plugins_and_the_arena

HAS_COMPILER = bool(shutil.which("cc")) and Path(sysconfig.get_path("include"), "Python.h").exists()


def check_the_page(program, folder):
    with Player(folder / "web", ["web", "--no-open"], program=program, bot=None) as web:
        script = web.wait_for("serving")["url"].partition("#")[0] + "main.js"
        fetch = f"import urllib.request as r; assert b'connect(' in r.urlopen({script!r}).read()"
        fetched = subprocess.run([*program[:-3], sys.executable, "-c", fetch], check=False)
        web.process.terminate()  # a kill would end only the launcher, not what it unpacked
        web.finish()
    assert fetched.returncode == 0


def check_the_lobby(program, folder):
    with Terminal(folder / "home", program=program) as terminal:
        terminal.wait_for("call you")
        terminal.type("Ann")
        terminal.wait_for("Host a table")
        terminal.click(*terminal.find("Host a table"))
        terminal.wait_for("Open the table")
        terminal.press("g")
        terminal.wait_for("p2pspite join")
        terminal.type("add easy")
        terminal.type("deal")
        terminal.wait_for("Build piles")
        terminal.press(CTRL_C, CTRL_C)
        assert terminal.exit_status() == 0


def check_a_double_click(program, folder):
    """A file manager gives no terminal. Here the desktop's only notes what it is asked to run."""
    (desktop := folder / "bin" / "xterm").write_text(f'#!/bin/sh\necho "$@" > {folder}/asked\n')
    desktop.chmod(0o755)
    quiet = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    subprocess.run([*program[:-1], "DISPLAY=:99", program[-1]], check=True, **quiet)
    wait_for(lambda: (folder / "asked").exists() and (folder / "asked").stat().st_size)
    assert (folder / "asked").read_text() == f"-e {program[-1]}\n"


@pytest.mark.skipif(not (os.environ.get("UV") or shutil.which("uv")), reason="needs uv")
@pytest.mark.timeout(900)
def test_it_is_built_and_plays(make_lan, tmp_path):
    """One test, so that it is built once."""
    lan = make_lan(1)
    built = tmp_path / "stick" / "p2pspite"
    build = [sys.executable, ROOT / "scripts" / "standalone.py", "--into", built.parent]
    subprocess.run(build, check=True)
    assert (b"p2pspite/rules/game.cpython" in built.read_bytes()) == HAS_COMPILER
    (tmp_path / "bin").mkdir()
    bare = ["env", f"PATH={tmp_path / 'bin'}"]
    program = lan.command(0, [*bare, built])
    check_plugins_and_the_arena(program, tmp_path)
    check_a_game_found_by_mdns(program, tmp_path)
    check_the_lobby(program, tmp_path)
    check_the_page(program, tmp_path)
    check_a_double_click(program, tmp_path)
