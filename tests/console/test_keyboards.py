"""Digits and letters as other layouts and input modes type them."""

from functools import partial

import pytest

from harness.console.staged import staged
from p2pspite.bots.registry import builtin_bots
from p2pspite.console.front import FullScreen
from p2pspite.console.input import layouts
from p2pspite.present.parts import Action, Call, Form
from p2pspite.present.presenter import FormPresenter
from p2pspite.storage.settings import Settings

# The 9 has the letter d.
TABLE = "p1 hand: 5 9 11; p1 up: 12; b1: 4"
WIDE_D, WIDE_1, ARABIC_1 = "\uff44", "\uff11", "\u0661"
IN_RUSSIAN = {"d": "\u0432", "y": "\u043d", "help": "\u0440\u0443\u0434\u0437"}


@pytest.mark.parametrize(
    "keys",
    [
        f"d{WIDE_1}",
        f"{WIDE_D}{ARABIC_1}",
        "D1",
        f"{IN_RUSSIAN['d']}1",
        f"{IN_RUSSIAN['d'].upper()}1",
        "δ1",
        "ג1",
        "ي1",
        "ㅇ1",
    ],
)
async def test_a_letter_and_a_digit_store_a_card(keys):
    async with staged(TABLE) as stage:
        stage.press(keys[0], layouts.plain_form(keys[1]))
        assert stage.moves == ["store 9 s1"]


@pytest.mark.parametrize(("key", "pile"), [*zip("&é\"'+ěščÉŠ", "1234123423", strict=True)])
async def test_an_unshifted_digit_points_at_its_pile_and_enter_takes_it(key, pile):
    async with staged(TABLE) as stage:
        stage.press("d", key)
        assert f"`{key}` may be your {pile} key. Enter takes it: store s{pile}" in stage.prose
        assert not stage.moves
        stage.press("enter")
        assert stage.moves == [f"store 9 s{pile}"]


@pytest.mark.parametrize(
    "line", ["9 s&", "ç s&", "\uff19\u3000\uff53\uff11", "\u044b\u0435\u0449\u043a\u0443 9 \u044b1"]
)
async def test_a_typed_move_is_read_in_any_layout(line):
    async with staged(TABLE) as stage:
        stage.screen.enter(line)
        assert stage.moves == ["store 9 s1"]


async def test_a_command_is_read_in_any_layout():
    async with staged(TABLE) as stage:
        stage.type(IN_RUSSIAN["help"])
        assert "Help" in stage.lines()[0]


def test_a_players_name_is_not_taken_for_another_layout():
    name = "\u0418\u0432\u0430\u043d"
    assert layouts.as_meant(f"steal {name} s&", [name]) == f"steal {name} s1"
    assert layouts.as_meant(f"steal {name[:3]}", [name]) == f"steal {name[:3]}"


@pytest.mark.parametrize("keys", ["ก", "dą", "あ"])
async def test_any_other_letter_gets_a_hint(keys):
    async with staged(TABLE) as stage:
        stage.press(*keys)
        assert f"Your keyboard typed `{keys}`. Switch it to Latin" in stage.prose
        stage.press("enter")
        assert "Switch it to Latin" in stage.prose and not stage.moves


async def test_what_is_said_gets_no_hint():
    async with staged(TABLE) as stage:
        stage.press(*"say ก")
        assert "Switch it" not in stage.prose


async def test_a_keypad_without_num_lock_gets_a_hint():
    async with staged(TABLE) as stage:
        stage.press("d", "end")
        assert "turn Num Lock on" in stage.prose


async def test_a_question_is_not_answered_by_a_guess():
    async with staged(TABLE) as stage:
        stage.type("leave")
        stage.press(IN_RUSSIAN["y"])
        assert "Give up your seat" in stage.prose and "Switch it to Latin" in stage.prose
        stage.press("n")
        assert "Give up your seat" not in stage.prose


@pytest.mark.parametrize(
    ("key", "value"), [("é", "second"), (IN_RUSSIAN["d"], "d"), (WIDE_D, "d"), ("ก", None)]
)
async def test_a_menu_takes_its_keys_in_any_layout(key, value):
    screen, chosen = FullScreen(Settings(), builtin_bots()), []

    class Menu(FormPresenter):
        def form(self):
            keys = {"2": "second", "d": "d"}.items()
            return Form(
                "Menu", [Action(v, v, Call(partial(chosen.append, v)), key=k) for k, v in keys]
            )

    screen.open(Menu(screen))
    screen.press(key)
    assert chosen == ([value] if value else [])
    assert bool(screen.reply and "Switch it to Latin" in screen.reply.text) == (value is None)
