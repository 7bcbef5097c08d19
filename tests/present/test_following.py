"""A person who looks away can tell what happened, and a new one is given time to read."""

import asyncio

import pytest

from harness.both_ends import BothEnds
from harness.console.staged import StagedSession, running
from harness.lan.clock import ThreadlessBot
from harness.lan.room import playing
from p2pspite.common import clock
from p2pspite.present.recap import AGAIN_SECONDS
from p2pspite.present.tips import pace_against_bots
from p2pspite.storage.home import folder
from p2pspite.storage.settings import remember

RIVALS_TURN = "turn: p2; p1 hand: 12 12; p1 stack: 13 13; p2 stack: 5 11; b1: 4; draw: 9 9 9 9 9 9"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("p2pspite.session.local.SeatedBot", ThreadlessBot)


def table_on(person):
    return person.page.visitor.render()["table"]


@playing
async def test_the_account_stays_through_the_turn_and_its_moves_are_shown_again(hall):
    person = BothEnds(session := StagedSession(f"{RIVALS_TURN}; p2 hand: 6 12", pace=1), tips=False)
    hall.sit(session)
    account = "greedy played 2 cards (1 from the stack) and stored the 12."
    await person.console.wait_for(account)
    now = table_on(person)
    assert now["said"]["text"] == account and set(now["changed"]) == {"b1", "p2.up", "p2.s1"}

    person.page.tap("again")
    person.console.type("again")
    seen = []
    for seconds in (AGAIN_SECONDS / 2, 13 * 0.25, AGAIN_SECONDS):  # a long one stays to be read
        await asyncio.sleep(seconds)
        seen.append(table_on(person)["said"]["text"])
        assert not table_on(person)["moves"] and seen[-1] in person.console.prose
    assert seen == [
        "greedy plays a 5 from the stack, and turns up an 11.",
        "greedy plays a 6.",
        "greedy stores a 12.",
    ]
    await asyncio.sleep(AGAIN_SECONDS)
    assert table_on(person) | {"flights": []} == now | {"flights": []}


@playing
async def test_the_account_tells_of_a_card_that_played_itself(hall):
    table = RIVALS_TURN.replace("12 12", "12 1") + "; p2 hand: 12"
    async with running(StagedSession(table, pace=1), auto_forced=True, tips=False) as stage:
        await stage.wait_for("Your 1 had to be played. greedy played 1 card")


@playing
async def test_the_victim_of_malice_is_told_who_did_it(hall):
    table = "turn: p2; p1 hand: 9; p1 stack: 7 7; p2 stack: 13 11; p2 hand: 12; b1: 12; draw: 9 9 9"
    person = BothEnds(session := StagedSession(table, pace=1), tips=False)
    await hall.sit(session).turn()
    shown = table_on(person)
    assert shown["said"]["text"].startswith("Malice! greedy put 1 card under your stack. greedy")
    cues = [(each["cue"], each["victim"]) for each in shown["flights"]]
    assert ("complete", None) in cues and ("malice", "p1") in cues


@playing
async def test_bots_wait_until_a_tip_is_put_away(hall):
    table = RIVALS_TURN.replace("12 12", "stop") + "; p2 hand: 12"
    async with running(StagedSession(table, pace=1), tips=True) as stage:
        for tip in ("Empty your stack to win", "Your stop is a Spite", "is a Wild"):
            await asyncio.sleep(300)
            assert tip in stage.prose and "The game waits for you" in stage.prose
            assert not stage.moves
            stage.press("escape")
        await stage.wait_for("greedy played 1 card")


@pytest.mark.parametrize(("pace", "seconds"), [(1, 0.8), (3, 13 * 0.25)])
@playing
async def test_at_a_slow_pace_a_bot_waits_until_its_last_move_is_read(hall, pace, seconds):
    seat = hall.sit(StagedSession(f"{RIVALS_TURN}; p2 hand: 6 12", pace=pace))
    times = []
    for height in (5, 6):  # "greedy plays a 5 from the stack, and turns up an 11."
        await seat.until(lambda n=height: seat.state.view and len(seat.state.view.builds[0]) == n)
        times.append(clock.now())
    assert times[1] - times[0] == pytest.approx(seconds, abs=0.05)


@playing
async def test_an_armed_spite_is_marked(hall):
    person = BothEnds(session := StagedSession("p1 hand: stop 5"), tips=False)
    await hall.sit(session).turn()
    assert not table_on(person)["armed"]
    person.page.tap("arm stop")
    assert table_on(person)["armed"] == ["p1.hand.stop"]


@playing
async def test_a_wild_is_never_spent_by_a_tap_alone(hall):
    session = StagedSession("p1 hand: stop 5; p1 stack: 12 3; b1: 10; b2: 4")
    person = BothEnds(session, tips=False)
    await hall.sit(session).turn()
    asks = {each["id"]: each["asksFirst"] for each in table_on(person)["moves"]}
    assert asks["move wild stop up b1"] and not asks["move play 5 b2"]


def test_first_games_are_slow_until_a_pace_is_chosen():
    paces = []
    for game in range(5):
        paces.append(pace_against_bots())
        (folder("records") / f"{game}.spite").touch()
    assert paces == [3, 3, 2, 2, 1]
    for record in folder("records").iterdir():
        record.unlink()
    remember(pace=1)
    assert pace_against_bots() == 1
