"""Check that installing needs no compiler, on every system and Python that p2pspite names.

    uv run python -m scripts.check_wheels

It resolves as an ordinary install does, which takes a newer release with no wheel over an older
one that has one. Then it asks for a wheel of exactly each version that was chosen.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from harness.systems.wheels import problem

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


def main() -> int:
    targets = list(product(SYSTEMS, PYTHONS))
    with ThreadPoolExecutor(4) as pool:
        problems = list(pool.map(lambda target: problem(*target, PROJECT), targets))
    for (system, python), found in zip(targets, problems, strict=True):
        if found:
            print(f"{system}, Python {python}:\n{found}")
    print(f"{problems.count(None)} of {len(targets)} installs need only wheels.")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
