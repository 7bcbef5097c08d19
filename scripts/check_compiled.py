"""Build the compiled form of the package aside, then test its rules core.

With --measure it also runs the rules benchmark on it. It needs uv and a C compiler.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
# The package is imported before pytest puts the checkout, with its plain form, on the path.
TEST = """
import sys, pytest, p2pspite.rules.game as core
assert not core.__file__.endswith(".py"), "the build did not compile the rules core"
sys.exit(pytest.main(["-q", "-n0", *sys.argv[1:]]))
"""


def main() -> int:
    measure = sys.argv[1:] == ["--measure"]
    with tempfile.TemporaryDirectory() as folder:
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        env = os.environ | {"HATCH_BUILD_HOOKS_ENABLE": "1", "PYTHONPATH": path}
        install = ["uv", "pip", "install", "-q", "--no-deps", "--refresh-package", "p2pspite"]
        for command in (
            [*install, "--python", sys.executable, "--target", folder, "."],
            [sys.executable, "-P", "-c", TEST, "tests/rules"],
            *([[sys.executable, "scripts/benchmarks/rules.py"]] if measure else []),
        ):
            if status := subprocess.run(command, cwd=ROOT, env=env).returncode:
                return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
