"""Build p2pspite as one file for this system, which needs no Python and no network.

    uv run python scripts/standalone.py [--into FOLDER]

It installs this checkout and PyInstaller in an environment of their own, so the rules core is
compiled where it can be, and nothing else that is installed here gets in.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYINSTALLER = "pyinstaller>=6.10"
START = "import sys\nfrom p2pspite.cli.standalone import main\nsys.exit(main())\n"
# A plugin may import the rest of the standard library. These need large libraries of the system.
LEFT_OUT = (
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib", "curses", "readline", "dbm"),
    *("ensurepip", "venv", "lib2to3", "distutils", "pydoc_data", "antigravity", "this", "test"),
    *("nis", "crypt", "ossaudiodev", "msilib"),
    # These only come in through optional imports.
    *("setuptools", "pkg_resources", "numpy", "distributed", "pettingzoo", "pyspiel", "pytest"),
    *("pygments", "gymnasium", "IPython"),
)
SPEC = """
import sys
from importlib.util import find_spec
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

named = [name for name in sys.stdlib_module_names if name[0] != "_" and name not in {left_out}]
standard = list(filter(find_spec, named))
own = [name for name in collect_submodules("p2pspite") if not name.endswith("__main__")]
# The arena reads these to notice that the code has changed.
with_source = ["p2pspite.arena", "p2pspite.bots", "p2pspite.engine", "p2pspite.rules"]
found = Analysis(
    ["start.py"],
    datas=collect_data_files("p2pspite"),
    hiddenimports=[*own, *collect_submodules("zeroconf"), *standard, "_cffi_backend"],
    excludes={left_out},
    module_collection_mode=dict.fromkeys(with_source, "pyz+py"),
)
EXE(
    PYZ(found.pure), found.scripts, found.binaries, found.datas,
    name="p2pspite",
    strip=sys.platform == "linux",
    upx=False,
    # Everything is unpacked at every start, and copying is far quicker than inflating.
    cdict={{}},
    append_pkg=True,
)
"""


def build_here(into: Path) -> None:
    """From what this interpreter has installed."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "start.py").write_text(START)
        Path(folder, "p2pspite.spec").write_text(SPEC.format(left_out=list(LEFT_OUT)))
        flags = ["--noconfirm", "--log-level", "ERROR", "--distpath", str(into)]
        command = [sys.executable, "-m", "PyInstaller", *flags, "p2pspite.spec"]
        subprocess.run(command, cwd=folder, check=True)


def build(into: Path) -> None:
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        sys.exit("This needs uv. Run it as `uv run python scripts/standalone.py`.")
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "Scripts/python.exe" if os.name == "nt" else "bin/python")
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
        install = [uv, "pip", "install", "-q", "--python", python, "--reinstall-package"]
        subprocess.run([*install, "p2pspite", ROOT, PYINSTALLER], check=True)
        subprocess.run([python, __file__, "--here", "--into", into], check=True)


def program_in(folder: Path) -> Path:
    return folder / ("p2pspite.exe" if os.name == "nt" else "p2pspite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--into", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument(
        "--here", action="store_true", help="use the p2pspite and PyInstaller of this Python"
    )
    args = parser.parse_args()
    into = args.into.resolve()
    try:
        if args.here:
            build_here(into)
            print(f"{program_in(into)}: {program_in(into).stat().st_size / 2**20:.0f} MB")
        else:
            build(into)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main()
