"""Whether an install on another system would need a compiler."""

import os
import shutil
import subprocess
from pathlib import Path


def problem(system: str, python: str, project: Path) -> str | None:
    uv = os.environ.get("UV") or shutil.which("uv") or "uv"
    target = ["--python-platform", system, "--python-version", python]
    resolve = [uv, "pip", "compile", "-q", "--no-header", "--no-annotate", *target]
    chosen = subprocess.run([*resolve, project], capture_output=True, text=True)
    if chosen.returncode:
        return chosen.stderr
    only_wheels = [*resolve, "--only-binary", ":all:", "-"]
    found = subprocess.run(only_wheels, input=chosen.stdout, capture_output=True, text=True)
    return found.stderr if found.returncode else None
