"""Signals, and what a bot's process leaves behind."""

import asyncio
import io
import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from harness.bots.workshop import plugin, wait_for
from p2pspite.console.screens import plain_terminal
from p2pspite.system import event_loop
from p2pspite.system.signals import STOP_REQUESTS
from tests.bots.test_seat import ask, seated

ENGINE = "import filelock, pathlib, time; lock = filelock.FileLock('engine'); lock.acquire()\n"
ENGINE += "pathlib.Path('running').touch(); time.sleep(600)"
REQUESTS = [name for name in STOP_REQUESTS if hasattr(signal, name)]
# Windows has no way to send most signals to another process, so each raises its own.
SIGNALLED = """
import pathlib, signal, sys, threading, time
from p2pspite.cli import main

def send():
    while not pathlib.Path("now").exists():
        time.sleep(0.02)
    signal.raise_signal(getattr(signal, sys.argv[1]))

threading.Thread(target=send, daemon=True).start()
sys.exit(main(sys.argv[2:]))
"""


@contextmanager
def signalled(name, *words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", SIGNALLED, name, *words]
    with subprocess.Popen(command, **pipes, text=True) as process:
        try:
            yield process
        finally:
            process.kill()  # or one that does not stop would be waited for past any time-out


def is_free(name):
    try:
        with FileLock(name, timeout=0):
            return True
    except Timeout:
        return False


def test_what_a_bot_has_started_ends_with_it():
    choose = f"subprocess.Popen([sys.executable, '-c', {ENGINE!r}]); return view.legal[0]"
    with seated("starter", choose, top="import subprocess") as bot:
        ask(bot)
        wait_for(Path("running").exists)
        assert not is_free("engine")
    wait_for(lambda: is_free("engine"))


@pytest.mark.parametrize("name", [*REQUESTS, "SIGINT"])
def test_a_host_stops_in_good_order(name):
    table = ["--seats", "2", "--no-announce", "--interface", "127.0.0.1"]
    with signalled(name, "host", *table, "--json", "--autoplay", "greedy") as host:
        assert json.loads(host.stdout.readline())["event"] == "listening"
        Path("now").touch()
        assert (host.stderr.read(), host.wait()) == ("", 130 if name == "SIGINT" else 1)


@pytest.mark.parametrize("name", REQUESTS)
def test_a_game_in_plain_mode_stops_in_good_order(name):
    with signalled(name, "play", "--plain") as game:
        game.stdout.readline()
        while "turn" not in game.stdout.readline():
            pass
        Path("now").touch()
        assert (game.wait(), game.stderr.read()) == (143, "")


@pytest.mark.parametrize("name", REQUESTS)
def test_an_arena_that_is_told_to_stop_keeps_its_progress(name):
    count = "def __init__(self, rng):\n    open('games', 'a').write('x')"
    choose = "if os.path.getsize('games') > 4: open('now', 'w').close()\nreturn view.legal[0]"
    flags = ["--plugins", plugin("slow", choose, methods=count), "--rules", "quick.toml"]
    flags.append("--trust")
    with signalled(name, "arena", "slow", "random", "--games", "100000", *flags) as arena:
        assert "The same command goes on" in arena.stderr.read()
        assert arena.wait() == 143


def test_ctrl_c_is_not_the_end_of_the_input_where_it_ends_a_read(monkeypatch):
    """As on Windows' console."""
    heard, asked = [], threading.Event()
    reads = iter(["", "quit\n"])

    def read_line(_):
        if (line := next(reads, "")) == "" and not asked.is_set():
            signal.raise_signal(signal.SIGINT)
        return line

    class Console(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(plain_terminal, "read_line", read_line)
    monkeypatch.setattr(plain_terminal, "_KEYBOARD", plain_terminal._Keyboard())
    monkeypatch.setattr(plain_terminal, "_SIGNAL_TIME", 60)
    monkeypatch.setattr(sys, "stdin", Console())

    async def talk():
        done = asyncio.Event()

        def enter(line):
            heard.append(line)
            done.set()

        await plain_terminal.converse(done.wait(), enter, asked.set, done.set)

    event_loop.run(talk())
    assert asked.is_set() and heard == ["quit"]
