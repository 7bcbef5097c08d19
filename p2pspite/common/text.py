"""Reading other people's text, making it safe to show, and putting sentences together."""

import math
import re
import unicodedata
from collections.abc import Iterable

MAX_NAME = 20
MAX_TABLE_NAME = 40
MAX_CHAT = 200

_MAX_MARKS_ON_A_LETTER = 2
# What draws nothing though it is no control or space: Unicode's Default_Ignorable_Code_Point,
# and the blanks of Braille, music and hieroglyphs.
_UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufffc\U00013441\U00013442\U00016fe4\U0001d159\U000e0000-\U000e0fff]"
)
_EMOJI_STYLES = "\ufe0e\ufe0f"
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1", "utf_16_le"]


def clean(text: str, limit: int = MAX_CHAT) -> str:
    """One line of at most `limit` characters, free of control, bidi and invisible ones."""
    kept: list[str] = []
    marks = _MAX_MARKS_ON_A_LETTER
    for character in text[: limit * 8]:
        category = unicodedata.category(character)
        if _UNSEEN.match(character) and not (character in _EMOJI_STYLES and _ends_in_symbol(kept)):
            continue
        if character.isspace():
            kept.append(" ")
            marks = _MAX_MARKS_ON_A_LETTER
        elif category[0] == "M":
            marks += 1
            if marks <= _MAX_MARKS_ON_A_LETTER:
                kept.append(character)
        # Unassigned code points stay: which they are depends on the Python version.
        elif category[0] != "C" or category == "Cn":
            kept.append(character)
            marks = 0
    return " ".join("".join(kept).split())[:limit].rstrip()


def _ends_in_symbol(characters: list[str]) -> bool:
    return bool(characters) and unicodedata.category(characters[-1]) == "So"


def folded(name: str, limit: int) -> str:
    """A name in the form in which two are compared."""
    return unicodedata.normalize("NFKC", clean(name, limit)).casefold()


def decoded(data: bytes) -> str:
    """A file's text, however an editor saved it.

    The first reading that fits is taken: the library's own best misreads a short `5€` in UTF-8.
    """
    from charset_normalizer import from_bytes

    fitting = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return str(min(fitting, key=lambda each: ("\0" in str(each), _ENCODINGS.index(each.encoding))))


def count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A question that offers the closest known word; empty if none is close."""
    import difflib

    close = difflib.get_close_matches(word, list(known), n=1)
    return f"Did you mean `{close[0]}`?" if close else ""


def sentence(words: str) -> str:
    """The words with a full stop, unless they already end a sentence."""
    return words if words.endswith((".", "?")) else f"{words}."


def listed(words: list[str], joiner: str = "and") -> str:
    """The words as in a sentence: "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"


def progress_bar(doing: str, done: int, total: int) -> str:
    filled = 30 * done // max(1, total)
    return f"{doing} [{'#' * filled}{'-' * (30 - filled)}] {done} of {total}"
