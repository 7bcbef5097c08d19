"""Names in pipes, and output that cannot be written."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.players import P2PSPITE
from p2pspite.rules import load_rules
from p2pspite.session.local import new_game
from p2pspite.storage.saved_game import saved_game
from p2pspite.storage.settings import load_settings

NAME = "Łukasz名"
COMMANDS = [
    ["--version"],
    ["--help"],
    ["rules", "boxed", "--toml"],
    ["bots"],
    ["arena", "random", "random", "--games", "2"],
    ["play", "--plain"],
]
with_posix_files = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


def p2pspite(*words, **options):
    streams = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run([*P2PSPITE, *map(str, words)], **streams | options)


def test_any_name_goes_through_a_pipe_both_ways():
    game = new_game(load_rules(), NAME, ["greedy"], seed=1)
    game.write(finished=False)
    assert NAME in p2pspite("replay", game.path, "--plain").stdout.decode()
    assert json.loads(p2pspite("verify", game.path, "--json").stdout)["players"][0]["name"] == NAME
    said = p2pspite("play", "--plain", input=f"\ufeffpiles {NAME}\r\n{NAME}\r\n".encode()).stdout
    assert "Every pile" in said.decode()
    assert f"`{NAME}` is not a move" in said.decode()
    assert NAME in p2pspite("rules", NAME).stderr.decode()


def test_an_encoding_that_is_asked_for_is_used():
    done = p2pspite("rules", "Łé", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert b"?\xe9" in done.stderr


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
def test_a_reader_that_has_gone_ends_the_program_quietly(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = p2pspite(*command, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@with_posix_files
@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_gives_one_line(command, unbuffered):
    with Path("/dev/full").open("wb") as full:
        done = p2pspite(*command, stdout=full, env=os.environ | {"PYTHONUNBUFFERED": unbuffered})
    assert done.returncode == 1
    (line,) = done.stderr.decode().splitlines()
    assert line.startswith("p2pspite: Cannot write the output: No space left")


@with_posix_files
def test_closed_streams_give_no_traceback():
    done = p2pspite("rules", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"it is closed" in done.stderr
    done = p2pspite("rules", "nonsense", preexec_fn=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (2, b"")


def test_a_game_whose_reader_goes_is_saved(home):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*P2PSPITE, "play", "--plain", "--bot", "easy", "--seed", "3", "--pace", "0"]
    with subprocess.Popen(command, **pipes, text=True) as game:
        while "Your turn" not in game.stdout.readline():
            pass
        game.stdout.close()
        print("table", file=game.stdin, flush=True)
        assert (game.stderr.read(), game.wait()) == ("", 1)
    assert saved_game().record.names[0] == load_settings().nickname
