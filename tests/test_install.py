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


def wheel(folder, compiler="no-such-compiler", **settings):
    env = os.environ | {"CC": compiler, **settings}
    run(UV, "build", "--wheel", "--out-dir", folder, ROOT, env=env)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.skipif(os.name == "nt", reason="CC does not choose the compiler there")
def test_a_compiler_that_fails_leaves_plain_python_unless_compiling_is_insisted_on(tmp_path):
    assert wheel(tmp_path, compiler="false").name.endswith("-py3-none-any.whl")
    with pytest.raises(AssertionError, match="CalledProcessError"):
        wheel(tmp_path, compiler="false", P2PSPITE_COMPILE="1")


def test_compiling_can_be_turned_off(tmp_path):
    assert wheel(tmp_path, compiler="cc", P2PSPITE_COMPILE="0").name.endswith("-py3-none-any.whl")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_plays_a_game(source, tmp_path):
    """Both are plain Python. `packaging/test_standalone.py` has an install that compiles."""
    venv = tmp_path / "venv"
    run(UV, "venv", "--python", sys.executable, venv)
    run(
        UV,
        "pip",
        "install",
        "--python",
        venv,
        source(tmp_path / "dist"),
        env=os.environ | {"CC": "no-such-compiler"},
    )
    assert "numpy" not in run(UV, "pip", "list", "--python", venv)
    assert any(venv.rglob("p2pspite/web/static/main.js"))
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
