"""Run tests on the package with its rules core compiled. It needs uv and a C compiler.

With no arguments: the tests of all that steps a `Game` itself. Otherwise they go to pytest.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
BESIDE_THE_PACKAGE = ("docs", "harness", "plugins", "scripts", "tests")
USUAL_TESTS = (
    "tests/rules",
    "tests/bots/builtin",
    "tests/engine",
    "tests/protocol/test_record.py",
    "tests/session",
    "tests/storage/test_local_record.py",
    "tests/research",
)
_IS_COMPILED = "from p2pspite.rules.native import is_compiled; assert is_compiled()"


@contextmanager
def compiled_python() -> Iterator[Callable[..., int]]:
    """Gives a way to run Python, with arguments, in a compiled copy of the checkout."""
    with tempfile.TemporaryDirectory() as folder:
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        env = os.environ | {"P2PSPITE_COMPILE": "1", "PYTHONPATH": path}

        def python(*arguments: str) -> int:
            return subprocess.call([sys.executable, *arguments], cwd=folder, env=env)

        install = ["uv", "pip", "install", "-q", "--no-deps", "--refresh-package", "p2pspite"]
        place = ["--python", sys.executable, "--target", folder]
        if subprocess.call([*install, *place, ROOT], env=env) or python("-c", _IS_COMPILED):
            sys.exit("The rules core could not be compiled. Install a C compiler.")
        for name in BESIDE_THE_PACKAGE:
            shutil.copytree(ROOT / name, Path(folder, name))
        shutil.copy(ROOT / "pyproject.toml", folder)
        yield python


if __name__ == "__main__":
    with compiled_python() as python:
        sys.exit(python("-m", "pytest", "-q", "-n1", *(sys.argv[1:] or USUAL_TESTS)))
