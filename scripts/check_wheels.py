"""Check that installing needs no compiler, on every system and Python that p2pspite names.

    uv run python scripts/check_wheels.py

It resolves as an ordinary install does, which takes a newer release with no wheel over an older
one that has one. Then it asks for a wheel of exactly each version that was chosen.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
SYSTEMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def problem(system: str, python: str, project: Path = PROJECT) -> str | None:
    uv = os.environ.get("UV") or shutil.which("uv") or "uv"
    target = ["--python-platform", system, "--python-version", python]
    resolve = [uv, "pip", "compile", "-q", "--no-header", "--no-annotate", *target]
    chosen = subprocess.run([*resolve, project], capture_output=True, text=True)
    if chosen.returncode:
        return chosen.stderr
    only_wheels = [*resolve, "--only-binary", ":all:", "-"]
    found = subprocess.run(only_wheels, input=chosen.stdout, capture_output=True, text=True)
    return found.stderr if found.returncode else None


def main() -> int:
    targets = list(product(SYSTEMS, PYTHONS))
    with ThreadPoolExecutor(4) as pool:
        problems = list(pool.map(lambda target: problem(*target), targets))
    for (system, python), found in zip(targets, problems, strict=True):
        if found:
            print(f"{system}, Python {python}:\n{found}")
    print(f"{problems.count(None)} of {len(targets)} installs need only wheels.")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
