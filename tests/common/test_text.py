import random
from dataclasses import replace

import pytest

from p2pspite.common.text import clean, decoded, listed
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.wire.opening import Member, Opening, Terms
from p2pspite.rules import load_rules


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
        ("\u3164\u115f\u1160\uffa0 \u2800\U0001d159\U000e0fff", ""),
        ("A\u034fn\ufe0fn\u3164\U000e0100", "Ann"),
        ("\u2764\ufe0f\ufe0f", "\u2764\ufe0f"),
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
        once = clean("".join(rng.choices("ab \n\x1b\u0301\u200b\u3000\u3164\u2764\ufe0f", k=20)), 8)
        assert clean(once, 8) == once
        assert once.isprintable()


def test_listed():
    assert [listed(list("abc"[:count])) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed(["a", "b"], "or") == "a or b"


def test_a_stored_opening_with_invisible_names_still_opens_with_every_seat_apart():
    terms = Terms("t", replace(load_rules(), name="\u3164"), pace=0, patience=60)
    lender = Member(Identity().key, "\u3164", bytes(16), guests=("Kid", "Kid\u3164", "Kid#2"))
    seats = Opening.draw_up(terms, [lender]).seats
    assert [seat.name for seat in seats] == ["player", "Kid", "Kid#2", "Kid#2#2"]
    assert len({seat.guest for seat in seats}) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["5€", "ÄÖÜ", "Zoë", "½", "é coding: cp1252"])
def test_a_short_file_is_read_exactly(name, encoding):
    text = f'nickname = "{name}"\n'
    assert decoded(text.encode(encoding)) == text
