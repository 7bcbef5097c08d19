"""Terminals as they are: their key codes, widths and colours."""

import re

import pytest

from harness.console.terminal import Terminal, WideScreen
from p2pspite.console.drawing import theme
from p2pspite.console.drawing.theme import Glyphs
from tests.console.test_terminal import GAME, SETTLED

# Each stores the 7, whose letter is f, on s2.
KEY_CODES = {
    "full-width": "\uff46\uff12",
    "application keypad": "f\x1bOr",
    "its enter": "store 7 s\x1bOr\x1bOM",
    "kitty": "\x1b[102u\x1b[57401;129u",
    "kitty's enter": "7\u3000s2\x1b[13;65u",
    "xterm's other keys": "\x1b[27;2;70~2",
    "kitty in Russian, after the keypad's 5": "\x1bOE\x1b[1072u2",
    "xterm in Russian capitals": "\x1b[27;2;1040~2",
    "line feed": "7 s2\n",
}


@pytest.mark.parametrize("keys", KEY_CODES.values(), ids=KEY_CODES)
def test_each_code_for_a_digit_a_letter_or_enter_works(home, keys):
    with Terminal(home, *GAME, "--pace", "30") as terminal:
        terminal.wait_for(SETTLED)
        terminal.press(keys)
        terminal.wait_for("You store a 7")


def test_a_carriage_return_and_a_line_feed_are_one_enter(home):
    with Terminal(home, *GAME, "--pace", "30") as terminal:
        terminal.wait_for(SETTLED)
        terminal.press("\r\n", "?")
        terminal.wait_for("Help")
        terminal.press("q")
        terminal.wait_for("stores it and ends your turn")
        assert "You store" not in terminal.text


@pytest.mark.parametrize(("answers", "language"), [(True, "C"), (False, "ja_JP")])
def test_frames_hold_where_ambiguous_characters_are_wide(home, monkeypatch, answers, language):
    monkeypatch.setattr(Terminal, "answers", answers)
    (home / "settings.toml").write_text('nickname = "Zoé 名①"', encoding="utf-8")
    env = {"LANG": f"{language}.UTF-8"}
    with Terminal(home, *GAME, env=env, screen=WideScreen) as wide:
        wide.until(lambda: SETTLED in wide.text and "+UP---+" in wide.text)
        assert "Zoe 名?" in wide.text
        (home / "other").mkdir()
        (home / "other" / "settings.toml").write_text('nickname = "Zoe xx?"\nascii = true')
        with Terminal(home / "other", *GAME) as narrow:
            narrow.wait_for(SETTLED)
            wide.until(lambda: wide.text.replace("名", "xx") == narrow.text)


def test_a_narrow_terminal_in_an_east_asian_locale_gets_its_frames(home):
    with Terminal(home, *GAME, env={"LANG": "zh_CN.UTF-8"}) as terminal:
        terminal.wait_for("╭UP───╮")


@pytest.mark.parametrize(
    ("kind", "allowed"),
    [
        ("vt100", set()),
        ("linux", {31, 32, 35, 36}),
        ("screen", {31, 32, 35, 36}),
        ("xterm", {31, 32, 35, 36}),
    ],
)
def test_only_colours_that_the_terminal_has_are_used(home, kind, allowed):
    with Terminal(home, *GAME, env={"TERM": kind}) as terminal:
        terminal.wait_for(SETTLED)
        codes = ";".join(re.findall(r"\x1b\[([\d;]+)m", terminal.transcript)).split(";")
        colours = {int(code) for code in codes} - {0, 1, 7, 8}
        assert colours <= allowed and bool(colours) == bool(allowed)
        if kind == "linux":
            assert "┌UP───┐" in terminal.text


def test_the_basic_glyphs_are_those_of_a_console_font():
    own = "".join(map(chr, theme._TO_ASCII))
    drawn = Glyphs.BASIC.fit(own[: own.index("“")])
    # Code page 437 has pictures in place of its control characters.
    assert set(drawn) <= {*bytes(range(256)).decode("cp437"), *"♦•►▲←→"}


def test_each_colour_stands_out_from_black_and_from_white():
    def linear(byte):
        return byte / 255 / 12.92 if byte <= 10 else ((byte / 255 + 0.055) / 1.055) ** 2.4

    for colour in set(
        re.findall(r"#(\w{6})", " ".join(s for s in theme.STYLES.values() if "bg:" not in s))
    ):
        red, green, blue = map(linear, bytes.fromhex(colour))
        light = 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        assert min(light / 0.05, 1.05 / light) >= 3.5, colour
