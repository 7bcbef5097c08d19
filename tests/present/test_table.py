"""What a table's presenter says and asks, whichever front end draws it."""

import asyncio

import pytest

from harness.both_ends import BothEnds
from harness.lan.room import play_out, playing
from harness.tournament.club import enter, organise, resume
from p2pspite.present import status
from p2pspite.session import commands
from p2pspite.session.news import Topic
from p2pspite.storage.named_rules import find_rules


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path / "home"))


@playing
async def test_one_who_was_voted_off_and_comes_back_late_learns_who_won(hall):
    ann, bob, cy = await hall.apart("ann", "bob", "cy")
    await cy.quit()
    for seat in (ann, bob):
        await seat.until(lambda seat=seat: seat.state.holdup.awaited)
        seat.session.do(commands.Vote(seat.state.holdup.awaited))
    await play_out(ann, bob)
    await asyncio.sleep(30)
    with hall.on("cy"):
        (cy := hall.resume()).session.listen((news := []).extend)
    await cy.ending()
    winner = ann.state.seats[ann.state.ending.winner].name
    assert Topic.WON_WITHOUT_YOU.of(winner) in news
    assert status.cheer(cy.state) == f"{winner} wins"


@playing
async def test_a_joiner_can_save_the_house_rules_and_is_asked_before_replacing_them(hall):
    ann = hall.host("ann", rules=hall.rules_with(turn_limit=7))
    bob = await hall.join(ann, "bob")
    await bob.until(lambda: bob.state.seats)
    console = BothEnds(bob.session).console
    console.type("save Sunday")
    assert "Saved." in console.prose and find_rules("sunday").turn_limit == 7
    ann.session.do(commands.UseRules(hall.rules_with(turn_limit=9)))
    await bob.until(lambda: bob.state.table.rules.turn_limit == 9)
    console.type("save sunday")
    assert "Replace the rules" in console.prose and find_rules("sunday").turn_limit == 7
    console.press("y")
    assert find_rules("sunday").turn_limit == 9


@playing
async def test_a_question_lapses_when_the_name_passes_to_another_player(hall):
    ann = hall.host("ann")
    with hall.on("first"):
        first = await hall.join(ann, "bob")
    await ann.until(lambda: len(ann.names) == 2)
    with hall.on("second"):
        await hall.join(ann, "bob")
    await ann.until(lambda: len(ann.names) == 3)
    table = BothEnds(ann.session).table
    table.take(table.offered("remove PLAYER"), "bob")
    assert table.question
    first.session.do(commands.Leave())
    await ann.until(lambda: ann.names == ["ann", "bob"])
    assert not table.question


@playing
async def test_a_path_is_taken_as_it_is_typed(hall, tmp_path):
    (path := tmp_path / "two  spaces.toml").write_text("stack_size = 4")
    ann = hall.host("ann")
    await ann.until(lambda: ann.state.seats)
    BothEnds(ann.session).console.type(f"rules {path}")
    await ann.until(lambda: ann.state.table.rules.stack_for(2) == 4)


@playing
async def test_work_for_a_screen_that_has_been_closed_is_not_begun(hall):
    person, done = BothEnds(hall.host("ann").session), []
    front, table = person.table.front, person.table
    async with front.thinking:
        front.start(front.think(table, lambda: done.append(1)))
        await asyncio.sleep(0)
        front.dismiss(table)
    await front.finish()
    assert not done


@playing
async def test_saving_rules_at_the_result_opens_no_rematch(hall):
    ann, bob = await hall.table("ann", "bob")
    await play_out(ann, bob)
    console = BothEnds(ann.session).console
    console.type("save Sunday")
    await asyncio.sleep(30)
    assert find_rules("sunday") and ann.state.ending and not status.is_ready(ann.state)
    console.type("back")
    assert not ann.state.own.autoplay


@playing
async def test_an_early_start_is_offered_only_once_enough_have_entered(hall):
    organiser = organise(hall, 7, bots=["greedy"])
    await organiser.until(lambda: (cup := organiser.state.tournament) and len(cup.standings) == 2)
    console = BothEnds(organiser.session).console
    assert "Start with these" not in console.prose
    console.type("deal")
    assert "at least 3 entrants" in console.prose
    ann = enter(hall, "ann", await organiser.address())
    await organiser.until(lambda: "Start with these" in console.prose)
    await ann.quit()
    await asyncio.sleep(5)
    console.type("deal")
    console.press("y")
    assert "with ann back" in console.prose
    resume(hall, "ann")
    await asyncio.sleep(10)
    console.type("deal")
    console.press("y")
    await organiser.until(lambda: organiser.state.tournament.round == 1)
