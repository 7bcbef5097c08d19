"""Windows CPython under Wine, as one host of a test LAN."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.net.namespaces import Lan
from harness.net.namespaces import unavailable as no_lan

ROOT = Path(__file__).parents[2]
FOLDER = Path(os.environ.get("P2PSPITE_WINE") or Path.home() / ".cache" / "p2pspite-wine")
PYTHON = FOLDER / "python" / "python.exe"
VERSION = "3.11"
TOOLS = (
    "hypothesis",
    "noiseprotocol",
    "pyte",
    "pytest",
    "pytest-timeout",
    "pytest-xdist",
    "pyinstaller",
)
# Later versions of NumPy call functions that Wine 8 lacks.
EXTRAS = ("numpy<2", "pettingzoo")
SETTINGS = {
    "WINEPREFIX": str(FOLDER / "prefix"),
    "WINEDEBUG": "-all",
    # PyInstaller looks along the path for the libraries that conda keeps there.
    "WINEPATH": f"Z:{PYTHON.parent / 'Library' / 'bin'}".replace("/", "\\"),
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=",
    "LANG": "C.UTF-8",
    # Otherwise each process may spend most of its life compiling what it imports.
    "PYTHONDONTWRITEBYTECODE": "",
}

# Wine 8 lacks the library from which `cryptography` gets its random numbers.
_FORWARDER = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def unavailable() -> str | None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "Windows programs run only on Linux on x64"
    missing = [name for name in ("wine", "ld", "micromamba", "uv") if not shutil.which(name)]
    return f"install {', '.join(missing)}" if missing else no_lan()


class Windows:
    """One host of a test LAN, as a Windows machine."""

    def __init__(self, lan: Lan, host: int) -> None:
        self._lan, self._host = lan, host

    def program(self, *words: object) -> list[str]:
        """A command for any way of starting one."""
        settings = [f"{name}={value}" for name, value in SETTINGS.items()]
        # What describes a Linux terminal would mislead a Windows program.
        return self._lan.command(self._host, ["env", "-u", "TERM", *settings, "wine", *words])

    def run(self, *words: object, **options: Any) -> int:
        """Its output passes through a pipe, as Python under Wine cannot write to a file."""
        piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(self.program(*words), **piped | options) as process:
            process.stdin.close()
            while data := process.stdout.read1():
                sys.stdout.buffer.write(data)
                sys.stdout.flush()
        return process.returncode


@contextmanager
def windows_on(lan: Lan, host: int) -> Iterator[Windows]:
    """Wine's server makes every socket, so it must itself be in that host's namespace."""
    server = ["env", *(f"{name}={value}" for name, value in SETTINGS.items()), "wineserver"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    Path(SETTINGS["WINEPREFIX"]).mkdir(parents=True, exist_ok=True)
    if subprocess.run(lan.command(host, [*server, "--persistent"]), **quiet).returncode:
        raise RuntimeError(f"Another run is using {FOLDER}.")
    try:
        windows = Windows(lan, host)
        # Wine's services start now, so that they hold no later program's pipes open.
        subprocess.run(windows.program("winecfg", "-v", "win10"), check=True, **quiet)
        yield windows
    finally:
        subprocess.run([*server, "--kill"], **quiet)
        subprocess.run([*server, "--wait"], **quiet)


def set_up() -> None:
    """Python and the libraries. The product itself is imported from this checkout."""
    wanted = [*tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]]
    wanted += [*TOOLS, *EXTRAS]
    libraries = PYTHON.parent / "Lib" / "site-packages"
    done = FOLDER / f"ready-{hashlib.sha256(repr((VERSION, wanted)).encode()).hexdigest()[:12]}"
    if not done.exists():
        shutil.rmtree(PYTHON.parent, ignore_errors=True)
        for stale in FOLDER.glob("ready-*"):
            stale.unlink()
        create = ["micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge"]
        _call(*create, "-p", PYTHON.parent, f"python={VERSION}")
        target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION]
        _call("uv", "pip", "install", "-q", *target, "--no-build", "--target", libraries, *wanted)
        (exports := FOLDER / "forwarder.def").write_text(_FORWARDER)
        library = PYTHON.with_name("bcryptprimitives.dll")
        _call("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports)
        done.touch()
    (libraries / "p2pspite.pth").write_text(f"Z:{ROOT}\n")


def _call(*words: object) -> None:
    subprocess.run([*map(str, words)], check=True)
