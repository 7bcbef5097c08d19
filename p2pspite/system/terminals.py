"""What a terminal says of itself, and giving it back to the shell for a while."""

import codecs
import locale
import os
import re
import signal
import sys
import time
from contextlib import suppress
from functools import cache

from p2pspite.system import IS_WINDOWS

_WITH_256_COLOURS = ("256", "direct", "kitty", "alacritty", "foot", "wezterm", "ghostty")
_EAST_ASIAN_CODE_PAGES = (932, 936, 949, 950)


def _kind() -> str:
    return os.environ.get("TERM", "").lower()


def colour_count() -> int:
    """0, 8 or 256. On Windows the console's own interface may have fewer."""
    kind = _kind()
    if os.environ.get("NO_COLOR") or re.search(r"^vt\d|-m$|-mono$", kind):
        return 0
    # A multiplexer passes COLORTERM on from the terminal around it, whatever it can do itself.
    is_rich = os.environ.get("COLORTERM") and not kind.startswith(("screen", "linux"))
    if is_rich or any(mark in kind for mark in _WITH_256_COLOURS) or (IS_WINDOWS and not kind):
        return 256
    return 8


@cache
def has_utf8() -> bool:
    """Of the output as it is at first: a screen holds `sys.stdout` back while it shows."""
    # Python writes UTF-8 in the C locale too, so the stream's own encoding is not enough.
    encodings = [sys.stdout.encoding] + ([] if IS_WINDOWS else [locale.getencoding()])
    try:
        return all(codecs.lookup(encoding).name == "utf-8" for encoding in encodings)
    except LookupError:
        return False


def has_small_font() -> bool:
    """Linux's console and the classic one of Windows have no second font to fall back on."""
    return _kind() == "linux" or _is_classic_console()


def may_draw_wide() -> bool:
    """A first guess at whether characters of ambiguous width take two cells."""
    if sys.platform == "win32":
        from p2pspite.system.windows import console_code_page

        return _is_classic_console() and console_code_page() in _EAST_ASIAN_CODE_PAGES
    names = (os.environ.get(key, "") for key in ("LC_ALL", "LC_CTYPE", "LANG"))
    # Python puts C.UTF-8 in place of a locale that is not installed, as happens over SSH.
    chosen = (name for name in names if name not in ("", "C.UTF-8"))
    return next(chosen, "").startswith(("ja", "ko_", "zh"))


def _is_classic_console() -> bool:
    return IS_WINDOWS and not any(map(os.environ.get, ("WT_SESSION", "TERM_PROGRAM", "TERM")))


def accepts_vt_in_vain() -> bool:
    """Wine's console takes the mode for escape codes, and then prints them as they are."""
    if sys.platform == "win32":
        from p2pspite.system.windows import is_wine

        return is_wine()
    return False


def can_suspend() -> bool:
    return not IS_WINDOWS


def suspend() -> None:
    """Stop as Ctrl-Z usually does, with the rest of the job. Returns after `fg`."""
    if sys.platform != "win32":
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(0, signal.SIGTSTP)
        wait_for_foreground()
        signal.signal(signal.SIGTSTP, handler)


def wait_for_foreground() -> None:
    """After `bg`, stop again: the terminal is the shell's, and setting its modes would fail."""
    if sys.platform != "win32":
        with suppress(OSError):
            while os.tcgetpgrp(sys.stdin.fileno()) not in (os.getpgrp(), 0):
                os.kill(0, signal.SIGTTOU)
                time.sleep(0.02)
