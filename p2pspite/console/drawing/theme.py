"""Colours and marks. Each colour is a mid-tone, legible on black and on white."""

import codecs
import locale
import sys

STYLES = {
    "faint": "#808080",
    "strong": "bold",
    "red": "#d70000 bold",
    "wild": "#af5fd7 bold",
    "malice": "#d75f00 bold",
    "playable": "#00875f bold",
    "changed": "#0087af bold",
    "key": "#0087af bold",
    "cursor": "reverse",
    "turn": "#00875f bold reverse",
    "bar": "reverse",
    "warning": "#d75f00 bold",
}

RED_MARK = "♦"
WILD_MARK = "★"
MALICE_MARK = "!"
CHANGED_MARK = "•"
TURN_MARK = "►"

# One cell for one cell, so that the layout is the same in both.
TO_ASCII = str.maketrans(
    dict.fromkeys("╭╮╰╯", "+")
    | dict.fromkeys("╔╗╚╝║█", "#")
    | dict(zip("─│═░·…♦★•►▲←→«»", "-|=:-~%*@>^<><>", strict=True))
)


def needs_ascii() -> bool:
    """Whether the terminal cannot be trusted with UTF-8."""
    # Python writes UTF-8 in the C locale too, so the stream's own encoding is not enough.
    encodings = [sys.stdout.encoding] + ([] if sys.platform == "win32" else [locale.getencoding()])
    try:
        return any(codecs.lookup(encoding).name != "utf-8" for encoding in encodings)
    except LookupError:
        return True
