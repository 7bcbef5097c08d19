"""Keys as other keyboards and input modes type them."""

import re
import unicodedata
from collections.abc import Iterable

from p2pspite.common.text import clean

_QWERTY = "qwertyuiopasdfghjklzxcvbnm"
# What each layout types on those keys. A space is a key that types no letter.
_LETTERS = {
    "Russian": "йцукенгшщзфывапролдячсмить",
    "Ukrainian, Belarusian": "       ў   і              ",  # noqa: RUF001
    "Greek": " ςερτυθιοπασδφγηξκλζχψωβνμ",
    "Hebrew": "  קראטוןםפשדגכעיחלךזסבהנמצ",
    "Arabic": "ضصثقفغعهخحشسيبلاتنمئءؤر ىة",
    "Korean": "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ",
    "Turkish": "       ı                  ",  # noqa: RUF001
}
# The row of digits without Shift. Lithuanian has two of the Czech letters, on other keys.
_DIGITS = {
    "French": "&é\"'(-è_ç",
    "Belgian": "     §   ",
    "Czech": "+ěščřžýáí",
    "Slovak": " ľ  ť    ",
}


def _by_character(keys: str, layouts: Iterable[str]) -> dict[str, str]:
    pairs = (pair for typed in layouts for pair in zip(typed, keys, strict=True))
    return {character: key for character, key in pairs if character != " "}


_LETTER_AT = _by_character(_QWERTY, _LETTERS.values())
_DIGIT_AT = _by_character("123456789", _DIGITS.values())
KNOWN_KEYS = frozenset([*_LETTER_AT, *_DIGIT_AT])
_UNSHIFTED_NUMBER = re.compile(rf"(?i)[bsp]?[0-9{re.escape(''.join(_DIGIT_AT))}]+")


def plain_form(text: str) -> str:
    """With ASCII for what is surely the same: full-width forms, and any script's digits."""
    return text if text.isascii() else "".join(map(_plain_character, text))


def _plain_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    usual = unicodedata.normalize("NFKD", character)
    is_wide = unicodedata.east_asian_width(character) == "F"
    return usual[0] if (is_wide or character == "İ") and usual[0].isascii() else character


def latin(text: str) -> str:
    """What the same keys would have typed on a Latin layout, in lower case."""
    return "".join(_LETTER_AT.get(each, each) for each in plain_form(text).lower())


def digit_on(key: str) -> str:
    """The digit that may share this character's key. Empty if none is known to."""
    return _DIGIT_AT.get(key.lower(), "")


def as_meant(line: str, names: Iterable[str] = ()) -> str:
    """A typed command or move, whatever the layout. Words that begin a player's name stay."""
    in_names = [word for name in names for word in name.casefold().split()]

    def meant(word: str) -> str:
        if any(each.startswith(word.casefold()) for each in in_names) and len(word) > 2:
            return word
        if word.casefold() in in_names:
            return word
        if _UNSHIFTED_NUMBER.fullmatch(word := latin(word)):
            return "".join(_DIGIT_AT.get(each, each) for each in word)
        return word

    return " ".join(map(meant, plain_form(line).split()))


def advice(typed: str) -> str:
    """Empty unless this looks like another layout's doing."""
    if plain_form(typed).isascii():
        return ""
    return f"Your keyboard typed `{clean(typed, 20)}`. Switch it to Latin letters and digits."
