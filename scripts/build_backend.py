"""Hatchling's build, plus the rules core compiled with mypyc wherever that works.

Otherwise the same source is installed as plain Python, as it is in an editable install, where a
binary would hide each edit. P2PSPITE_COMPILE=0 asks for plain Python, and 1 insists on compiling.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from hatchling import build
from hatchling.build import *  # noqa: F403 - the hooks that are not replaced here
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MYPYC = ["mypy==2.5.0", "setuptools"]
NEWEST_PYTHON_OF_MYPYC = (3, 15)
RULES = ("batches", "dealing", "game", "legal", "lookup", "sampling", "spites", "state")
SEARCH = ("choices", "pieces", "plans", "playouts", "spot")
JUDGEMENT = ("features", "judge", "unseen", "value_network")
MODULES = (
    *(f"rules/{name}" for name in RULES),
    *(f"engine/{name}" for name in SEARCH + JUDGEMENT),
    "research/cells",
)
# Level 3 takes twice as long to compile, and runs no faster.
SETUP = f"""
from mypyc.build import mypycify
from setuptools import setup

sources = [f"p2pspite/{{module}}.py" for module in {MODULES}]
options = dict(group_name="p2pspite.rules.core", opt_level="2", debug_level="0")
# A build has none of the package's dependencies, and the compiled modules call none.
setup(packages=[], ext_modules=mypycify(["--ignore-missing-imports", *sources], **options))
"""
TRIAL = """
from p2pspite.rules import Game

game = Game(seed=0)
while not game.result:
    game.apply(game.view().legal[-1])
"""


def get_requires_for_build_wheel(config_settings=None) -> list[str]:
    return build.get_requires_for_build_wheel(config_settings) + MYPYC * _should_compile()


class CompileRules(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        # Compiling in a copy keeps stale binaries out of the checkout.
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable" or not _should_compile():
            return
        folder = Path(self.scratch.name)
        try:
            _compile(Path(self.root), folder)
        except subprocess.CalledProcessError:
            if os.environ.get("P2PSPITE_COMPILE") == "1":
                raise
            self.app.display_warning("The rules core did not compile, so it stays plain Python.")
            return
        for binary in (folder / "p2pspite").rglob(f"*{EXTENSION_SUFFIXES[0]}"):
            build_data["force_include"][str(binary)] = binary.relative_to(folder).as_posix()
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self.scratch.cleanup()


def _should_compile() -> bool:
    if (asked := os.environ.get("P2PSPITE_COMPILE")) in ("0", "1"):
        return asked == "1"
    supported = (
        sys.implementation.name == "cpython" and sys.version_info[:2] <= NEWEST_PYTHON_OF_MYPYC
    )
    return supported and _may_have_compiler()


def _may_have_compiler() -> bool:
    if sys.platform == "win32":
        return True  # only setuptools knows where to look
    # Without the developer tools, macOS has a `cc` that opens an offer to install them.
    if sys.platform == "darwin" and subprocess.run(["xcode-select", "-p"]).returncode:
        return False
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    return shutil.which(shlex.split(compiler)[0]) is not None


def _compile(root: Path, folder: Path) -> None:
    """Build the binaries in `folder`, and play a game on them."""
    shutil.copytree(root / "p2pspite", folder / "p2pspite")
    # The public names would lead mypy to libraries that a build does not have.
    (folder / "p2pspite" / "__init__.py").write_text("")
    for program in ([SETUP, "build_ext", "--inplace", "--parallel", "2"], [TRIAL]):
        subprocess.run([sys.executable, "-c", *program], cwd=folder, check=True)
