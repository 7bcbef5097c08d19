"""Installed outside the checkout, from a wheel and from a git URL, it plays a game."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
UV = os.environ.get("UV") or shutil.which("uv")
SEAT = ["--interface", "127.0.0.1", "--json", "--autoplay", "greedy"]

pytestmark = pytest.mark.skipif(not UV, reason="needs uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(UV, "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_plays_a_game(source, tmp_path):
    venv = tmp_path / "venv"
    run(UV, "venv", "--python", sys.executable, venv)
    run(UV, "pip", "install", "--python", venv, source(tmp_path / "dist"))
    assert "numpy" not in run(UV, "pip", "list", "--python", venv)
    program = venv / ("Scripts" if os.name == "nt" else "bin") / "p2pspite"
    (tmp_path / "quick.toml").write_text("stack_size = 2\n")
    away = {"cwd": tmp_path, "env": os.environ | {"P2PSPITE_HOME": str(tmp_path / "home")}}
    table = ["--seats", "2", "--pace", "0", "--no-announce", "--rules", "quick.toml"]
    command = [program, "host", *table, *SEAT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **away) as host:
        try:
            port = json.loads(host.stdout.readline())["port"]
            guest = run(program, "join", f"127.0.0.1:{port}", "--record", "game", *SEAT, **away)
            assert host.stdout.read().splitlines()[-1] == guest.splitlines()[-1]
        finally:
            host.kill()
    verdict = json.loads(run(program, "verify", "game", "--json", **away))
    assert verdict["finished"]
    assert verdict["digest"] == json.loads(guest.splitlines()[-1])["digest"]
