"""A game under way: moving, talking, handing over, and going on without someone."""

import asyncio

import pytest

from harness.lan.room import play_out, playing
from p2pspite.common.errors import SpiteError
from p2pspite.lan.find.unfinished import resumable_games
from p2pspite.lan.game.attendance import Attendance
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.game.turns import Turns
from p2pspite.rules import IllegalMove, Move
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.session.table import Presence


def seats_of(viewer, *names):
    return tuple(sorted(viewer.names.index(name) for name in names))


async def awaiting(viewer, *names):
    await viewer.until(lambda: viewer.state.holdup.awaited == seats_of(viewer, *names))
    return viewer.state.holdup.awaited


@playing
async def test_a_person_moves_chats_hands_over_and_takes_back(hall):
    ann, bob = await hall.table("ann", "bob")
    assert "Shuffle verified" in ann.notices
    bob.session.do(commands.SendChat("good\x07 luck"))
    assert await ann.until(lambda: ann.chat) == [("bob", "good luck")]
    bob.session.do(commands.Autoplay("greedy"))
    ann.session.do(commands.Autoplay("greedy"))
    ann.session.do(commands.Autoplay(None))
    await ann.turn()
    assert not bob.state.view.legal
    with pytest.raises(IllegalMove):
        ann.session.do(commands.Choose(Move.parse("play 13 b1")))
    with pytest.raises(IllegalMove, match="not your move"):
        bob.session.do(commands.Choose(ann.state.view.legal[0]))
    assert ann.state.view.seat not in [event["seat"] for event in ann.events("move")]

    count, move = len(ann.events("move")), ann.state.view.legal[0]
    ann.session.do(commands.Choose(move))
    assert not ann.state.view.legal
    await bob.until(lambda: len(bob.events("move")) > count)
    assert bob.events("move")[count]["move"] == str(move)
    await play_out(ann, bob)


@playing
async def test_holds_reach_the_others_and_run_out(hall):
    ann, bob = await hall.table("ann", "bob")
    for left in (1, 0):
        ann.session.do(commands.Hold())
        await ann.until(lambda left=left: ann.state.holds_left == left)
    await bob.until(lambda: bob.notices.count("ann holds the table") == 2)
    assert bob.has("window_left")
    with pytest.raises(SpiteError, match="only 2 times a turn"):
        ann.session.do(commands.Hold())


@playing
async def test_a_host_who_leaves_takes_their_bot_and_costs_the_rest_no_redeal(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy", bots=["greedy"])
    ann.session.do(commands.Leave())
    await ann.task
    assert ann.state.ending.reason == "left"
    found = await play_out(bob, cy)
    assert found.ledger.position.epoch == 0
    left = sorted((event["seat"], event["why"]) for event in bob.events("left"))
    assert left == [(seat, "left") for seat in seats_of(bob, "ann", "greedy")]
    assert resumable_games() == []


@playing
async def test_a_leave_is_announced_before_it_reaches_the_log(hall):
    seats = await hall.table("ann", "bob", "cy")
    view = seats[0].state.view
    leaver = next(seat for seat in seats if seat.state.view.seat == (view.active + 2) % 3)
    name = leaver.names[leaver.state.view.seat]
    leaver.session.do(commands.Leave())
    for seat in set(seats) - {leaver}:
        await seat.until(lambda seat=seat: f"{name} gives up their seat" in seat.notices)
        assert not seat.events("left")


@playing
async def test_a_leave_before_the_keys_are_made_waits_for_them_and_whoever_stays_wins(hall):
    ann = hall.host(seats=2)
    bob = await hall.join(ann, "bob")
    bob.session.listen(
        lambda _: bob.state.stage is Stage.DEALING and bob.session.do(commands.Leave())
    )
    assert (await ann.ending()).winner == ann.names.index("ann")


@playing
async def test_a_game_that_nobody_else_comes_back_to_can_be_left(hall):
    for seat in await hall.table("ann", "bob"):
        await seat.quit()
    back = hall.resume()
    await back.reach(Stage.REJOINING)
    back.session.do(commands.Leave())
    await back.task
    assert len(resumable_games()) == 1


@playing
async def test_the_rest_vote_two_off_at_once_and_a_latecomer_hears_of_it(hall):
    ann, bob, *rest = await hall.table("ann", "bob", "cy", "dee", "eve")
    with pytest.raises(SpiteError, match="whom the table is waiting for"):
        bob.session.do(commands.Vote(seats_of(bob, "ann")))
    await asyncio.gather(ann.quit(), bob.quit())
    for seat in rest[:2]:
        seat.session.do(commands.Vote(await awaiting(seat, "ann", "bob")))
    eve = rest[2]
    absent = await awaiting(eve, "ann", "bob")
    await eve.until(lambda: len(eve.state.holdup.votes) == 2)
    assert {eve.state.seats[seat].presence for seat in absent} == {Presence.QUIT}
    assert "vote is carried" not in eve.notices

    eve.session.do(commands.Vote(absent))
    await eve.until(lambda: len(eve.events("left")) == 2)
    assert {eve.state.seats[seat].presence for seat in absent} == {Presence.VOTED_OFF}
    late = hall.resume()
    assert (await late.ending()).reason == "removed"
    assert late.state.stage is Stage.WATCHING
    assert late.state.view.hand == () and not late.state.ending.allows_rematch
    assert list((await play_out(*rest)).ledger.table.gone.values()) == ["removed"] * 2
    await late.until(lambda: len(late.events("move")) == len(eve.events("move")))
    assert late.state.ending.message == "The others voted to go on without you."
    await late.reach(Stage.BETWEEN_GAMES)
    assert [seat.points for seat in late.state.seats] == [seat.points for seat in eve.state.seats]


@playing
async def test_a_vote_lapses_when_the_player_is_back(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy")
    await cy.quit()
    ann.session.do(commands.Vote(await awaiting(ann, "cy")))
    await bob.until(lambda: bob.state.holdup.votes)
    cy = hall.resume()
    await bob.until(lambda: not bob.state.holdup.votes and "cy came back" in bob.notices)
    assert not (await play_out(ann, bob, cy)).ledger.table.gone


@playing
async def test_a_host_and_its_bots_are_no_majority(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy", bots=["greedy", "greedy"])
    await asyncio.gather(bob.quit(), cy.quit())
    with pytest.raises(SpiteError, match="more than half"):
        ann.session.do(commands.Vote(await awaiting(ann, "bob", "cy")))


@playing
async def test_an_unattended_minority_gives_up_and_keeps_the_game(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy", patience=0.5, unattended=True)
    await asyncio.gather(bob.quit(), cy.quit())
    ann.session.do(commands.Autoplay("greedy"))
    await ann.task
    assert (ann.state.ending.reason, ann.events("left")) == ("abandoned", [])
    assert len(resumable_games()) == 3


@playing
async def test_a_fault_in_a_background_task_is_logged_and_the_link_heals(hall, monkeypatch, capfd):
    receive = LanGame.receive

    async def fail_once(*_):
        monkeypatch.setattr(LanGame, "receive", receive)
        raise ZeroDivisionError

    monkeypatch.setattr(LanGame, "receive", fail_once)
    await play_out(*await hall.table("ann", "bob"))
    assert "ZeroDivisionError" in hall.logged_faults()[0] and capfd.readouterr().err == ""
    (hall.home / "logs/network.log").unlink()


@playing
async def test_a_fault_that_stops_the_game_becomes_advice(hall, monkeypatch):
    monkeypatch.setattr(Turns, "update", lambda *_: 1 / 0)
    with pytest.raises(SpiteError, match=r"network\.log.*p2pspite resume"):
        await hall.host(seats=2, bots=["greedy"]).task
    assert "ZeroDivisionError" in hall.logged_faults()[0]
    (hall.home / "logs/network.log").unlink()


@playing
async def test_a_result_without_its_countersignatures_is_shown_and_later_confirmed(
    hall, monkeypatch
):
    is_holding, send = [True], Attendance.send

    def hold_back(attendance, link, data):
        is_result = data.startswith(b"\x92\xa3say") and b"\xa6result" in data[:20]
        if not (is_result and is_holding):
            send(attendance, link, data)

    monkeypatch.setattr(Attendance, "send", hold_back)
    seats = await hall.table("ann", "bob", "cy")
    for seat in seats:
        seat.session.do(commands.Autoplay("greedy"))
    for seat in seats:
        ending = await seat.ending()
        assert not ending.confirmed and "not confirmed" in ending.message
    is_holding.clear()
    for seat in seats:
        await seat.until(lambda seat=seat: seat.state.ending.confirmed)
        assert not seat.state.ending.message
