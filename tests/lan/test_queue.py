"""Waiting for a seat, and giving one up."""

import asyncio

import pytest

from harness.lan.room import play_out, playing, refusal
from p2pspite.session import commands
from p2pspite.session.states import Stage


async def queue_up(hall, name, place, **chosen):
    with hall.on(name):
        seat = hall.look(name, waits=True, **chosen)
    await seat.until(lambda: seat.has("place_in_queue") == place)
    return seat


async def next_players(seats):
    """All press Enter, and whoever hosts deals. Gives those who then have a seat."""
    await asyncio.sleep(2)
    for seat in seats:
        if seat.state.stage is Stage.BETWEEN_GAMES:
            seat.session.do(commands.Rematch())
    await asyncio.sleep(3)
    (host,) = (seat for seat in seats if seat.state.is_host)
    host.session.do(commands.Deal())
    await host.reach(Stage.PLAYING)
    await asyncio.sleep(2)
    return [seat for seat in seats if seat.state.stage is Stage.PLAYING]


def names_of(seats):
    return sorted(seat.names[seat.state.own_seat] for seat in seats)


@playing
async def test_seats_go_round_in_turn_and_everyone_has_one_score(hall):
    seats = await hall.apart("ann", "bob", code="fig")
    playing_now = list(seats)
    seats += [await queue_up(hall, "cy", 1, code="fig"), await queue_up(hall, "dee", 2, code="fig")]
    await seats[1].until(lambda: seats[1].state.table.queue == ("cy", "dee"))
    for expected in (["ann", "cy"], ["cy", "dee"], ["bob", "dee"], ["ann", "bob"]):
        await play_out(*playing_now)
        playing_now = await next_players(seats)
        assert names_of(playing_now) == expected
        scores = {
            tuple((r.name, r.points, r.games) for r in seat.state.table.score) for seat in seats
        }
        assert len(scores) == 1
        assert all(seat.state.view for seat in seats)


@playing
async def test_the_winner_stays(hall):
    seats = await hall.apart("ann", "bob", winner_stays=True, rules=hall.rules_with(turn_limit=30))
    playing_now = list(seats)
    seats.append(await queue_up(hall, "cy", 1))
    for _ in range(3):
        table = (await play_out(*playing_now)).ledger.table
        waiting = {"ann", "bob", "cy"} - set(names_of(playing_now))
        winner = table.seats[table.result.winner].name
        (loser,) = set(names_of(playing_now)) - {winner}
        await asyncio.sleep(1)
        assert all(seat.has("giving_way") == (loser,) for seat in playing_now)
        playing_now = await next_players(seats)
        assert set(names_of(playing_now)) == {winner, *waiting}


@playing
async def test_a_bot_gives_way_before_a_person(hall):
    seats = await hall.table("ann", "bob", bots=["random"])
    cy = await queue_up(hall, "cy", 1)
    await play_out(*seats)
    assert names_of(await next_players([*seats, cy])) == ["ann", "bob", "cy"] == sorted(cy.names)


@pytest.mark.parametrize("when", ["in the game", "when called"])
@playing
async def test_a_waiter_who_goes_costs_nobody_a_seat(hall, when):
    seats = await hall.apart("ann", "bob")
    cy = await queue_up(hall, "cy", 1)
    await play_out(*seats)
    if when == "in the game":
        await cy.quit()
        await asyncio.sleep(10)
    else:
        hall.machine("cy").is_plugged_in = False
    for seat in seats:
        seat.session.do(commands.Rematch())
    await seats[0].until(lambda: seats[0].state.stage is Stage.LOBBY and len(seats[0].names) == 2)
    assert seats[0].names == ["ann", "bob"]


@playing
async def test_the_queue_outlasts_the_host(hall):
    ann, bob = await hall.apart("ann", "bob")
    cy, dee = await queue_up(hall, "cy", 1), await queue_up(hall, "dee", 2)
    await play_out(ann, bob)
    await asyncio.sleep(1)
    await ann.quit()
    assert names_of(await next_players([bob, cy, dee])) == ["bob", "cy"]
    assert dee.has("place_in_queue") == 1


@playing
async def test_a_watcher_can_get_in_line_and_a_script_reports_only_its_own_game(hall):
    seats = await hall.apart("ann", "bob")
    with hall.on("wes"):
        wes = hall.watch("wes")
    await wes.reach(Stage.WATCHING)
    wes.session.do(commands.Rematch())
    await wes.until(lambda: wes.has("place_in_queue") == 1)
    script = await queue_up(hall, "script", 2, unattended=True, autoplay="greedy")
    await play_out(*seats)
    await asyncio.sleep(2)
    assert not script.events("move") and not script.state.ending
    seats[0].session.do(commands.Configure("seats", 4))
    seats[1].session.do(commands.Rematch())
    await seats[0].until(lambda: len(seats[0].names) == 4)
    seats[0].session.do(commands.Deal())
    await wes.reach(Stage.PLAYING)
    await seats[1].reach(Stage.PLAYING)
    await play_out(*seats, wes)
    await script.task
    assert script.events("move")[0]["n"] == 1 and script.state.ending.confirmed


@playing
async def test_fewer_seats_send_the_last_to_arrive_to_the_queue(hall):
    ann = hall.host()
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    cy = await hall.join(ann, "cy")
    await cy.reach(Stage.LOBBY)
    ann.session.do(commands.Configure("seats", 2))
    await bob.reach(Stage.PLAYING)
    await cy.until(lambda: cy.has("place_in_queue") == 1 and cy.state.view)


@playing
async def test_a_host_who_resumes_still_knows_the_seats_and_the_line(hall):
    ann, bob = await hall.apart("ann", "bob")
    cy = await queue_up(hall, "cy", 1)
    await hall.crash("ann", ann)
    with hall.on("ann"):
        ann = hall.resume()
    await ann.reach(Stage.PLAYING)
    await play_out(ann, bob)
    assert len(await next_players([ann, bob, cy])) == 2 and cy.state.stage is Stage.PLAYING


@playing
async def test_a_player_who_is_removed_does_not_get_back_in_line(hall):
    seats = await hall.apart("ann", "bob")
    cy = await queue_up(hall, "cy", 1)
    await play_out(*seats)
    seats[0].session.do(commands.Configure("seats", 3))
    seats[1].session.do(commands.Rematch())
    await seats[0].until(lambda: len(seats[0].names) == 3)
    seats[0].session.do(commands.Remove("cy"))
    assert "removed you" in await refusal(cy)
    with hall.on("cy"):
        assert "removed you" in await refusal(await hall.join(seats[1], "cy", waits=True))
    await asyncio.sleep(2)
    assert not seats[0].state.table.queue and not seats[0].has("waiting_for")
