"""What the tests of plugins and the arena share."""

import json
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pytest

from p2pspite.arena.code import own_digest
from p2pspite.cli import main

ROOT = Path(__file__).parents[2]
FIRST = ROOT / "plugins" / "first.py"
SAMPLES = ROOT / "tests" / "samples"

_PLUGIN = """\
import os, pathlib, random, sys, time
from p2pspite import *
{top}

class Tested(Bot):
{body}

@hookimpl
def p2pspite_bots():
    return {{{name!r}: Tested}}
"""
_PROGRAM = """\
import json, os, pathlib, sys, time
{top}
def answer(move):
    print(json.dumps({{"move": move}}), flush=True)

heard = open({notes}, "w", buffering=1)
for line in sys.stdin:
    heard.write(line)
    if (message := json.loads(line))["type"] == "choose":
{choose}
heard.write('"end of input"')
heard.close()
"""


def _has_all_of_landlock():
    """Not by the product's probe, which would skip the tests just when they should fail."""
    if sys.platform != "linux":
        return False
    import py_landlock

    with suppress(py_landlock.LandlockError):
        return py_landlock.get_abi_version() >= 6
    return False


needs_confinement = pytest.mark.skipif(not _has_all_of_landlock(), reason="it needs Linux 6.12")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty data folder, and an empty current folder that holds the rule set `quick.toml`."""
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path / "home"))
    own_digest.cache_clear()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    Path("quick.toml").write_text("stack_size = 2\nturn_limit = 30\n")
    return tmp_path / "home"


def plugin(name, choose="return view.legal[0]", *, top="", methods="", folder="."):
    """Write a plugin with one bot, given the body of its `choose`."""
    body = f"def choose(self, view):\n{_indented(choose)}\n{textwrap.dedent(methods)}"
    path = Path(folder, f"{name}.py").absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_PLUGIN.format(top=textwrap.dedent(top), body=_indented(body), name=name))
    return path


def program(choose, top="", *, keeps_notes=False):
    """Write a `cmd:` bot, given what it does at each `choose`, and give its spec."""
    notes = 'f"heard-{os.getpid()}"' if keeps_notes else "os.devnull"
    code = _PROGRAM.format(top=top, choose=textwrap.indent(choose, " " * 8), notes=notes)
    Path("program.py").write_text(code)
    return f'cmd:"{sys.executable}" program.py'


def _indented(code):
    return textwrap.indent(textwrap.dedent(code), "    ")


def run(capture, command, status=0):
    """Run a command, and give what it printed. Words in a string must not need quotes."""
    try:
        ended = main(command.split() if isinstance(command, str) else [*map(str, command)])
    except SystemExit as stop:
        ended = stop.code
    printed = capture.readouterr()
    assert ended == status, printed
    return printed


def arena(capture, flags):
    return json.loads(run(capture, f"arena {flags} --rules quick.toml --json").out)


def untimed(results):
    """Less what says how the games were run."""
    bots = [bot | {"seconds_per_move": 0} for bot in results["bots"]]
    return results | {"seconds": 0, "bots": bots, "confined": None}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
