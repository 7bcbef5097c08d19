"""Colours and marks, and what stands for them on a terminal that has fewer."""

import unicodedata
from enum import Enum

from prompt_toolkit.utils import get_cwidth

# Each colour is a mid-tone, legible on black and on white.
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
    "qr": "#ffffff bg:#000000",
}
# Of the eight, blue is lost on black and yellow on white. Bold would make green and cyan pale.
EIGHT_COLOUR_STYLES = STYLES | {
    "faint": "",
    "red": "ansired bold",
    "wild": "ansimagenta bold",
    "malice": "ansired",
    "playable": "ansigreen",
    "changed": "ansicyan",
    "key": "ansicyan",
    "turn": "ansigreen reverse",
    "warning": "ansired bold",
    "qr": "ansigray bg:ansiblack",
}

RED_MARK = "♦"
WILD_MARK = "★"
MALICE_MARK = "!"
CHANGED_MARK = "•"
TURN_MARK = "►"

# One cell for one cell, so that the layout is the same in all.
_TO_BASIC = str.maketrans("╭╮╰╯★…", "┌┐└┘*~")
_TO_ASCII = str.maketrans(
    dict.fromkeys("╭╮╰╯", "+")
    | dict.fromkeys("╔╗╚╝║█", "#")
    | {"▄": "_", "└": "+"}
    | dict(zip("─│═░·…♦★•►▲←→«»“”\u2018\u2019—\u2013", "-|=:-~%*@>^<><>\"\"''--", strict=True))
)


class Glyphs(Enum):
    """The characters that a terminal can be trusted to draw, each in the cells meant for it."""

    ALL = "all"
    BASIC = "basic"  # code page 437, which console fonts have
    UNAMBIGUOUS = "unambiguous"  # none that East Asian terminals draw two cells wide
    ASCII = "ascii"

    def fit(self, text: str) -> str:
        """The text with stand-ins. A wide character that has none becomes two marks."""
        if self is Glyphs.ALL or text.isascii():
            return text
        if self is Glyphs.BASIC:
            return text.translate(_TO_BASIC)
        return "".join(map(self._stand_in, text.translate(_TO_ASCII)))

    def _stand_in(self, character: str) -> str:
        is_ambiguous = unicodedata.east_asian_width(character) == "A"
        if character.isascii() or (self is Glyphs.UNAMBIGUOUS and not is_ambiguous):
            return character
        if (cells := get_cwidth(character)) != 1:
            return "?" * cells
        letter = unicodedata.normalize("NFD", character)[0]
        return letter if letter.isascii() else "?"
