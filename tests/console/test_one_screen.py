"""Partners against bots, and several people at one screen, in the console and on the page."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from harness.both_ends import BothEnds, Tapper
from harness.console.staged import Stage, running, staged
from p2pspite.bots.registry import load_bots
from p2pspite.common.errors import SpiteError
from p2pspite.present import shared_screen
from p2pspite.protocol.wire.lineup import Lineup
from p2pspite.review.history import History
from p2pspite.rules import load_rules
from p2pspite.rules.position import position
from p2pspite.rules.rulefile import extend
from p2pspite.session import commands
from p2pspite.session.local import LocalSession, new_game
from p2pspite.session.shared import SharedSession, session_for
from p2pspite.storage.local_record import read_local_record
from p2pspite.storage.record_index import RecordIndex
from p2pspite.storage.saved_game import saved_game
from p2pspite.storage.settings import Settings, remember_nickname
from p2pspite.web.visitor import Visitor

PAIRS = extend({"partners": True})
TABLE = "p1 up: 7; p2 up: 12; p3 up: 12; b1: 4; p1 hand: 5 6 9 9; p3 hand: 10 10"


@pytest.fixture(autouse=True)
def no_wait(monkeypatch):
    monkeypatch.setattr(shared_screen, "TIME_TO_HAND_OVER", 0)


async def test_a_partners_cards_have_letters_and_light_up():
    text = "p1 hand: 9 10; p1 up: 13; p2 up: 12; p4 up: 12; p3 stack: 5 7 ?; p3 s2: 6; b1: 4"
    async with staged(text, rules=PAIRS) as stage:
        assert "+you" in stage.text and "p1 Ann +p3" in stage.text and "[ 5]o" in stage.text
        cards = BothEnds(stage.session).page.visitor.render()["table"]
        assert [(s["colour"], s["isPartner"]) for s in cards["seats"]] == [
            (1, False), (0, True), (1, False), (0, False),
        ]  # fmt: skip
        assert ["p3.up"] in [move["from"] for move in cards["moves"]]
        stage.type("store 9 s1")
        assert "The 5 on greedy B's stack can be played" in stage.prose
        stage.press("n", "o", "enter")
        stage.type("p3 s2")
        stage.type("7")
        assert stage.moves == ["play p3 up b1", "play p3 s2 b1", "play p3 up b1"]
        assert "You play a 7 from greedy B's stack." in stage.prose


class Staged(SharedSession):
    def __init__(self, text):
        self._start_from = position(text)
        super().__init__(new_game(load_rules(), "Ann", [], 0, ["Bob", "Cy"]), load_bots(), 0)

    def _first_position(self):
        (game := self._start_from.copy()).open_window()
        return game

    def _save(self, has_left=False):
        """No seed deals this."""


async def settle():
    for _ in range(20):
        await asyncio.sleep(0)


@asynccontextmanager
async def at_a_page(text):
    visitor = Visitor(Settings(tips=False), load_bots(), lambda *_: None)
    visitor.sit(Staged(text))
    await settle()
    try:
        yield Tapper(visitor)
    finally:
        visitor.dismiss_all()
        await visitor.finish()


async def all_that_the_room_sees(bobs_hand):
    """Ann's turn, with Bob cutting in once, and the cover before Bob's own."""
    pages = []
    async with at_a_page(f"{TABLE}; p2 hand: {bobs_hand}") as page:
        for tap in ("reveal", "move play 5 b1", "cover", "cut", "2", "cover", "reveal"):
            page.tap(tap)
            await settle()
            pages += [page.visitor.render()] if tap != "2" else []
        for tap in ("move store 9 s1",):
            page.tap(tap)
            await settle()
            pages.append(page.visitor.render())
    return [json.dumps(each | {"moment": ""}) for each in pages]


async def test_nothing_that_the_room_sees_depends_on_a_covered_hand():
    with_spites, without = [await all_that_the_room_sees(h) for h in ("stop steal 8", "3 4 11")]
    assert with_spites == without and len(set(without)) > 4
    last = json.loads(without[-1])
    assert not last["table"]["hasHand"] and "Bob's turn" in last["status"]["text"]
    assert not any(card for seat in last["table"]["seats"] for card in seat["hand"])


async def test_anyone_can_cut_in_with_a_spite():
    async with at_a_page(f"{TABLE} stop") as page:
        for tap in ("reveal", "move play 5 b1", "cover", "cut", "3", "move spite stop"):
            page.tap(tap)
            await settle()
        shown = page.visitor.render()
        assert "Spite! Cy stops Ann's turn." in json.dumps(shown) and not shown["table"]["hasHand"]


async def test_an_armed_spite_goes_off_under_its_cover():
    async with at_a_page(f"{TABLE}; p2 hand: stop 8") as page:
        for tap in ("cut", "2", "arm stop", "cover"):
            page.tap(tap)
        assert "stop" not in json.dumps(page.visitor.render())
        for tap in ("reveal", "move play 5 b1", "move play 6 b1"):
            page.tap(tap)
            await settle()
        assert "Spite! Bob stops Ann's turn." in json.dumps(page.visitor.render())


async def test_an_enter_too_many_shows_no_hand(monkeypatch):
    stage = Stage(session := Staged(f"{TABLE}; p2 hand: 8 11"))
    task = asyncio.create_task(session.run())
    await settle()
    assert "Ann's turn. Hand the screen over." in stage.prose
    stage.press("enter")
    assert "Your turn" in stage.prose
    monkeypatch.setattr(shared_screen, "TIME_TO_HAND_OVER", 3600)
    stage.type("store 9 s1")
    stage.press("enter")
    assert "Bob's turn. Hand the screen over." in stage.prose
    stage.type("hint")
    assert "Every hand is covered" in stage.prose
    session.close()
    await task


async def test_enter_hides_a_hand_after_arming_and_so_does_a_page_that_sleeps():
    stage = Stage(session := Staged(f"{TABLE}; p2 hand: stop 8"))
    task = asyncio.create_task(session.run())
    await settle()
    stage.type("cut")
    stage.press("2", "d", "1")
    assert "Your stop is armed" in stage.prose
    stage.press("enter")
    assert session.state.shown is None and "stop" not in stage.prose and not stage.moves
    stage.press("enter")
    assert session.state.shown == 0
    stage.screen.stack[-1].attend(False)
    assert session.state.shown is None
    session.close()
    await task


async def test_a_shared_game_is_saved_resumed_and_counted_for_each_person():
    remember_nickname("Ann")
    lineup = Lineup.of([("bob", 1), ("ann", 2), ("greedy", 3)], [("Ann", "Bob")])
    game = new_game(PAIRS, "Ann", ["greedy"] * 2, 4, ["Bob"], lineup)
    assert game.record.names == ("Ann", "greedy A", "Bob", "greedy B")
    async with running(session_for(game, load_bots(), 0)) as stage:
        await stage.wait_for("Hand the screen over")
        before = stage.session.state.view
    saved = saved_game()
    assert str(saved) == "on one screen: Ann, greedy A, Bob and greedy B"
    assert read_local_record(saved.path).stacks == (2, 3, 1, 3)
    async with running(session := session_for(saved, load_bots(), 0)) as stage:
        assert session.state.view == before
        for person in session.people.values():
            person.do(commands.Autoplay("planner"))
        await stage.wait_for("both stacks are played")
        winners = {session.state.seats[seat].name for seat in session.state.ending.winners}
    index = RecordIndex()
    wins = {(each.name, each.who[1]): each.wins for each in History(index).players}
    won = int("Ann" in winners)
    assert wins == {("Ann", "person"): won, ("Bob", "guest"): won, ("greedy", "bot"): 1 - won}


@pytest.mark.parametrize(
    ("others", "lineup", "advice"),
    [(["ann"], Lineup(), "a name of their own"), (["Bob"], Lineup.of([("Di", 3)]), "Ann or Bob")],
)
def test_a_wrong_name_is_refused(others, lineup, advice):
    with pytest.raises(SpiteError, match=advice):
        new_game(load_rules(), "Ann", [], 0, others, lineup)


def test_names_that_differ_in_case_or_are_long_get_their_own_stacks():
    label = "a-very-long-bot-label-here"
    lineup = Lineup.of([("greedy a", 2), (label, 3)], [("Greedy", label)])
    record = new_game(PAIRS, "Greedy", ["greedy", "random", label], 0, (), lineup).record
    assert (record.names, record.stacks) == (("Greedy", "greedy A", label, "random"), (8, 2, 3, 8))
    alike = new_game(load_rules(), "Greedy", ["greedy"], 0, (), Lineup.of([("Greedy", 1)]))
    assert alike.record.stacks == (1, 8)


async def test_after_a_one_sided_match_it_offers_even_stacks():
    game = new_game(load_rules(), "Ann", ["planner"], 1)
    async with running(session := LocalSession(game, load_bots(), 0)) as stage:
        for number in range(2):
            assert not stage.table.offered("even")
            stage.type("rematch") if number else None
            stage.type("autoplay random")
            await stage.wait_for(f"planner {number + 1} win")
        assert "`even` for a closer game" in stage.prose
        stage.type("even")
        assert "and 8 for planner would make an even game" in stage.prose
        stage.press("y")
        assert len(session._saved.record.deal().stacks[0]) < 5 and session._saved.wins == (0, 2)
