"""A build hook that compiles the rules core with mypyc. It needs a C compiler.

It is off unless HATCH_BUILD_HOOKS_ENABLE=1 is set while the package is built or installed.
"""

import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MODULES = ("batches", "dealing", "game", "legal", "sampling", "spites", "state")
SETUP = f"""
from mypyc.build import mypycify
from setuptools import setup

sources = [f"p2pspite/rules/{{module}}.py" for module in {MODULES}]
setup(packages=[], ext_modules=mypycify(sources, group_name="p2pspite.rules.core", debug_level="0"))
"""


class CompileRules(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        # Compiling in a copy keeps stale binaries out of the checkout.
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        folder = Path(self.scratch.name)
        shutil.copytree(Path(self.root, "p2pspite"), folder / "p2pspite")
        # The public names would lead mypy to libraries that a build does not have.
        (folder / "p2pspite" / "__init__.py").write_text("")
        subprocess.run([sys.executable, "-c", SETUP, "build_ext", "-i"], cwd=folder, check=True)
        for binary in (folder / "p2pspite").rglob(f"*{EXTENSION_SUFFIXES[0]}"):
            build_data["force_include"][str(binary)] = binary.relative_to(folder).as_posix()
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self.scratch.cleanup()
