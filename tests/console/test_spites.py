"""The Spite window: playing out of turn, holding and arming."""

import asyncio

import pytest

from harness.console.staged import FOR_EVER, staged
from p2pspite.session import commands
from p2pspite.session.window import HOLD_SECONDS

# The bot plays its 5, and then its UP card fits.
THREAT = "turn: p2; p1 up: 13; p2 hand: 5 12 12; p2 stack: 6 12 12; b1: 4; draw: 9 9 9 9 10 10"


async def test_a_spite_is_played_out_of_turn_with_two_keys():
    async with staged(f"{THREAT}; p1 hand: stop") as stage:
        assert "★ stop: end an opponent's turn at once" in stage.text
        stage.press("c", "enter")
        await stage.wait_for("Spite! You stop greedy's turn.")
        assert stage.moves == ["spite stop"]


async def test_enter_alone_never_spends_a_spite():
    async with staged(f"{THREAT}; p1 hand: stop") as stage:
        stage.press("enter", "enter", "enter")
        assert stage.session.state.chosen is None and not stage.moves


async def test_with_no_spite_there_is_no_countdown_and_a_key_skips_to_my_turn():
    async with staged(f"{THREAT}; p1 hand: 9") as stage:
        assert "Spite window" not in stage.text and stage.screen.keys().startswith(". skips")
        stage.press(".")
        await stage.wait_for("Your turn")
        assert stage.moves[:2] == ["play 5 b1", "play up b1"]


async def test_skipping_stops_where_my_spite_could_stop_an_up_card():
    async with staged(f"{THREAT}; p1 hand: stop") as stage:
        stage.press(".")
        await stage.wait_for("greedy plays a 5")
        await asyncio.sleep(0.05)
        assert stage.moves == ["play 5 b1"] and stage.table.window_left > FOR_EVER


async def test_one_who_holds_a_spite_sees_the_countdown_and_may_hold_twice(monkeypatch):
    monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: 0.0)
    async with staged(f"{THREAT}; p1 hand: stop") as stage:
        assert "Spite window" in stage.text
        left = stage.table.window_left
        stage.press(" ", " ", " ")
        assert stage.table.window_left == left + 2 * HOLD_SECONDS
        assert "only 2 times a turn" in stage.text


@pytest.mark.parametrize(
    ("card", "move"),
    [("stop", "stop"), ("swap", "swap p2"), ("bury", "bury p2"), ("sweep", "sweep b1")],
)
async def test_an_armed_spite_waits_for_the_up_card_even_at_pace_zero(card, move):
    async with staged(f"{THREAT}; p1 hand: {card}; b2: 2") as stage:
        stage.type(f"arm {card}")
        assert f"{card} (armed)" in stage.text
        stage.session.do(commands.Configure("pace", 0))
        await stage.wait_for("Your turn")
        assert stage.moves[:2] == ["play 5 b1", f"spite {move}"]


async def test_an_armed_steal_takes_the_card_that_fits():
    async with staged(f"{THREAT}; p1 hand: steal; p2 s1: 11; p2 s3: 5") as stage:
        stage.type("arm")
        await stage.wait_for("Spite! You steal greedy's stored 5.")


async def test_a_disarmed_spite_stays_in_hand():
    async with staged(f"{THREAT}; p1 hand: stop") as stage:
        stage.press("c", "1")
        assert "(armed)" in stage.text
        stage.type("disarm")
        stage.session.do(commands.Configure("pace", 0))
        await stage.wait_for("Your turn")
        assert stage.moves[:2] == ["play 5 b1", "play up b1"]


async def test_the_screen_is_the_same_whether_or_not_a_bot_holds_a_spite():
    screens = []
    for card in ("bury", "9"):
        async with staged(f"p1 hand: 5 9; p1 up: 13; p2 up: 7; p2 hand: {card}", FOR_EVER) as stage:
            screens.append(stage.text)
    assert screens[0] == screens[1]
