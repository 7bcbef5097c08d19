"""Making other people's text safe to show."""

import unicodedata

MAX_NAME = 20
MAX_TABLE_NAME = 40
MAX_CHAT = 200

_MAX_MARKS_ON_A_LETTER = 2


def clean(text: str, limit: int = MAX_CHAT) -> str:
    """One line of at most `limit` characters, free of control, bidi and zero-width ones."""
    kept: list[str] = []
    marks = _MAX_MARKS_ON_A_LETTER
    for character in text[: limit * 8]:
        category = unicodedata.category(character)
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


def listed(words: list[str], joiner: str = "and") -> str:
    """The words as in a sentence: "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"
