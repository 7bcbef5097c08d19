"""Starting the standalone program from a file manager, where there is no shell around it."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

from p2pspite.system import NAME

_OWN_WINDOW = "P2PSPITE_OWN_WINDOW"
# Each with the words that come before the command that it is to run.
_TERMINALS = {
    "xdg-terminal-exec": [],
    "x-terminal-emulator": ["-e"],
    "gnome-terminal": ["--"],
    "ptyxis": ["--"],
    "konsole": ["-e"],
    "xfce4-terminal": ["-x"],
    "xterm": ["-e"],
}


def reopen_in_terminal() -> bool:
    """Whether it has done so. Windows and macOS open one by themselves, and Linux does not."""
    has_desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    has_terminal = any(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if NAME != "linux" or has_terminal or not has_desktop or _OWN_WINDOW in os.environ:
        return False
    # This copy's unpacked files go when it ends, and its libraries are not for other programs.
    env = os.environ | {_OWN_WINDOW: "1", "PYINSTALLER_RESET_ENVIRONMENT": "1"}
    env.pop("LD_LIBRARY_PATH", None)
    if libraries := env.pop("LD_LIBRARY_PATH_ORIG", None):
        env["LD_LIBRARY_PATH"] = libraries
    for name, words in _TERMINALS.items():
        if terminal := shutil.which(name):
            subprocess.Popen([terminal, *words, sys.executable], env=env, start_new_session=True)
            return True
    return False


def keep_window_open() -> None:
    """A window that closes with the program would take its last words along."""
    if sys.platform == "win32":
        from p2pspite.system.windows import programs_in_console

        # One process unpacks the program, and another runs it.
        is_own = 0 < programs_in_console() <= 2
    else:
        is_own = _OWN_WINDOW in os.environ
    if is_own and sys.stdin and sys.stdin.isatty():
        with suppress(EOFError, OSError, KeyboardInterrupt):
            input("Press Enter to close this window.")
