import random

import pytest

from p2pspite.common.text import clean, listed


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Zoë 李 🂡", "Zoë 李 🂡"),
        ("\x1b[31mred\x07\x9b", "[31mred"),
        (" two\r\n\tlines\u2028 ", "two lines"),
        ("a\u202eb\u200bc\ufeff", "abc"),
        ("e" + "\u0301" * 50, "e\u0301\u0301"),
        ("\u0301a", "a"),
        ("a\ud800", "a"),
    ],
)
def test_clean_leaves_one_plain_line(text, cleaned):
    assert clean(text) == cleaned


def test_clean_cuts_to_the_limit():
    assert clean("abc def", 4) == "abc"
    assert len(clean("x" * 10**7)) == 200


def test_cleaning_twice_changes_nothing():
    rng = random.Random(0)
    for _ in range(2000):
        once = clean("".join(rng.choices("ab \n\x1b\u0301\u200b\u3000", k=20)), 8)
        assert clean(once, 8) == once
        assert once.isprintable()


def test_listed():
    assert [listed(list("abc"[:count])) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed(["a", "b"], "or") == "a or b"
