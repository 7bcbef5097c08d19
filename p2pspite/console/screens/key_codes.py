"""Codes for plain keys that prompt_toolkit does not know.

A terminal sends them while its keypad is in application mode, or when a program has left it
reporting keys in xterm's or kitty's way. Unknown, each would be Esc and then a few characters.
"""

from functools import cache
from typing import Any

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.keys import Keys

from p2pspite.console.input.layouts import KNOWN_KEYS

_KEYPAD = "0123456789./*-+\r=,"
_IN_APPLICATION_MODE = "pqrstuvwxynojmkMXl"
_FIRST_OF_KITTYS_KEYPAD = 57399
_NAMED = {"\r": Keys.Enter, "\t": Keys.Tab, "\x1b": Keys.Escape, "\x7f": Keys.Backspace}
_SHIFT, _CTRL, _CAPS_LOCK, _NUM_LOCK = 1, 4, 64, 128
_LOCKS = (0, _CAPS_LOCK, _NUM_LOCK, _CAPS_LOCK | _NUM_LOCK)


@cache
def teach_key_codes() -> None:
    known: dict[str, Any] = ANSI_SEQUENCES
    for key, last in zip(_KEYPAD, _IN_APPLICATION_MODE, strict=True):
        known[f"\x1bO{last}"] = _NAMED.get(key, key)
    known["\x1bOE"] = Keys.Ignore  # the keypad's 5 without Num Lock
    others = "".join(KNOWN_KEYS)
    keys = [*_NAMED, *map(chr, range(32, 127)), *others, *others.upper()]
    by_number = {ord(key): key for key in keys}
    by_number |= dict(enumerate(_KEYPAD, _FIRST_OF_KITTYS_KEYPAD))
    for number, key in by_number.items():
        meant = _NAMED.get(key, key)
        codes = {f"\x1b[{number}u": meant, f"\x1b[27;2;{number}~": meant}
        for locks in _LOCKS:
            codes[f"\x1b[{number};{1 + locks}u"] = meant
            # Shift and a digit's key is a sign that depends on the layout.
            if key.isalpha() or key in _NAMED:
                codes[f"\x1b[{number};{1 + locks + _SHIFT}u"] = _NAMED.get(key, key.upper())
        if key in "cdz":
            held = [f"\x1b[{number};{1 + locks + _CTRL}u" for locks in _LOCKS]
            codes |= dict.fromkeys([*held, f"\x1b[27;5;{number}~"], Keys(f"c-{key}"))
        known |= codes
