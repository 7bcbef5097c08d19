"""A real install of the last release, made from this checkout's history."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

RELEASE = "f3c0b2b"
ROOT = Path(__file__).parents[2]


def released_program(folder):
    """Installed once in `folder`, which all the test workers share."""
    uv = os.environ.get("UV") or shutil.which("uv")
    has_it = ["git", "-C", ROOT, "cat-file", "-e", f"{RELEASE}^{{commit}}"]
    if not uv or not shutil.which("git") or subprocess.run(has_it, capture_output=True).returncode:
        pytest.skip(f"needs uv, and a git checkout that has commit {RELEASE}")
    venv, source = folder / "released", folder / "released.zip"
    program = venv / ("Scripts/p2pspite.exe" if os.name == "nt" else "bin/p2pspite")
    with FileLock(folder / "released.lock"):
        if not program.exists():
            for command in (
                ["git", "-C", ROOT, "archive", "--prefix=p2pspite/", "-o", source, RELEASE],
                [uv, "venv", "-q", "--clear", "--python", sys.executable, venv],
                [uv, "pip", "install", "-q", "--python", venv, f"p2pspite @ {source.as_uri()}"],
            ):
                subprocess.run(command, check=True, env=os.environ | {"P2PSPITE_COMPILE": "0"})
    return (program,)
