"""Guests take turns for seats, chat, hold the table, and take over seats, as anyone would."""

import asyncio

import pytest

from harness.lan.lending import dealt, hands_known_to, lend, lobby
from harness.lan.room import play_out, playing, refusal
from p2pspite.common.errors import SpiteError
from p2pspite.lan.between.evening import unfinished_evenings
from p2pspite.lan.connect import return_to
from p2pspite.lan.lending.guests import DOZES_AFTER
from p2pspite.rules import Event, EventKind
from p2pspite.session import commands
from p2pspite.session.news import Chat, Topic
from p2pspite.session.states import Stage
from p2pspite.storage.invitations import GuestList, write_guest_list


@playing
async def test_guests_and_machines_take_turns_for_seats_in_one_line(hall):
    ann, bob = await lobby(hall, seats=3)
    cy = lend(hall, ann, "cy")
    await cy.reach(Stage.PLAYING)
    di = lend(hall, ann, "di")
    await bob.until(lambda: bob.state.table.queue == ("di",))
    assert "You are next in line" in di.status
    people, out = {"ann": ann, "bob": bob, "cy": cy, "di": di}, []
    for _ in range(4):
        players = [people[name] for name in ann.names]
        out += people.keys() - set(ann.names)
        await play_out(*players)
        await asyncio.sleep(3)
        if bob in players:
            bob.session.do(commands.Rematch())
        ann.session.do(commands.Deal())
        await ann.reach(Stage.PLAYING)
        for name in ann.names:
            await people[name].reach(Stage.PLAYING)
    assert out == ["di", "bob", "cy", "di"]


@playing
@pytest.mark.parametrize("is_open", [True, False])
async def test_those_who_wait_or_watch_can_chat_unless_the_host_says_no(hall, is_open):
    ann, bob, _ = await dealt(hall, open_chat=is_open)
    for seat in (lend(hall, bob, "ann"), lend(hall, bob, None)):
        if is_open:
            seat.session.do(commands.SendChat("hello"))
        else:
            with pytest.raises(SpiteError, match="once you have a seat"):
                seat.session.do(commands.SendChat("hello"))
        await asyncio.sleep(2)
    ann.session.do(commands.SendChat("hi"))
    await asyncio.sleep(2)
    assert ann.chat == [("guest ann", "hello"), ("guest", "hello")] * is_open + [("ann", "hi")]
    assert bool(seat.chat) == is_open


@playing
async def test_each_person_at_a_machine_has_two_holds(hall):
    ann, bob, cy = await dealt(hall, pace=20)
    for seat, left in ((cy, (1, 2)), (cy, (0, 2)), (bob, (0, 1)), (bob, (0, 0))):
        seat.session.do(commands.Hold())
        await asyncio.sleep(1)
        assert (cy.has("holds_left"), bob.has("holds_left")) == left
    with pytest.raises(SpiteError, match="only 2 times"):
        cy.session.do(commands.Hold())
    assert ann.notices.count("bob or a guest holds the table") == 4 and not ann.state.ending
    assert bob.notices.count("cy holds the table") == 2


@playing
async def test_a_bot_stands_in_for_a_locked_phone_until_it_is_back(hall):
    ann, bob, cy = await dealt(hall, rules=hall.rules_with(moves_per_turn=2, turn_limit=30), pace=1)
    for seat in (ann, bob):
        seat.session.do(commands.Autoplay("greedy"))
    await cy.turn()
    turn = cy.state.view.turn
    cy.session.do(commands.Attend(False))
    await asyncio.sleep(DOZES_AFTER - 1)
    assert ann.state.view.turn == turn
    await ann.until(lambda: ann.state.view.turn > turn + 3 or ann.state.holdup.awaited)
    assert not ann.state.holdup.awaited and cy.notices.count("until they are back") == 1
    cy.session.do(commands.Attend(True))
    await cy.turn()
    turn = cy.state.view.turn
    await asyncio.sleep(2 * DOZES_AFTER)
    assert cy.state.view.turn == turn


@playing
@pytest.mark.parametrize("whose", ["ann", "cy", "greedy"])
async def test_any_seat_of_a_machine_goes_to_a_waiting_guest_with_its_cards(hall, whose):
    ann, bob = await lobby(hall, rules=hall.rules_with(moves_per_turn=2), pace=1)
    cy = lend(hall, ann, "cy")
    ann.session.do(commands.AddBot("greedy"))
    await bob.until(lambda: len(bob.names) == 4)
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    di, seat = lend(hall, ann, "di"), bob.names.index(whose)
    await di.until(lambda: di.state.view)
    assert [ann.names[n] for n, _ in cy.has("handovers")] == ["cy"]
    for refused, other in ((ann, "bob"), (ann, "cy"), (cy, "ann"), (di, whose)):
        with pytest.raises(SpiteError):
            refused.session.do(commands.HandOver(bob.names.index(other), "di"))
    giver = {"ann": ann, "cy": cy}.get(whose)
    (giver or ann).session.do(commands.HandOver(seat, "di"))
    for each in {ann, bob, cy} - {giver}:
        each.session.do(commands.Autoplay("greedy"))
    await di.turn()
    assert not ann.state.table.queue
    assert di.state.own_seat == seat and hands_known_to(di) == {f"di (for {whose})"}
    assert ann.names[seat] == di.names[seat] and ann.state.seats[seat].guest == "di"
    assert Topic.HANDED_A_SEAT.of(whose) in di.news
    await bob.until(lambda: bob.chat)
    assert bob.chat == [("cy" if giver is cy else "ann", f"di now plays {whose}'s seat.")]
    move, moves = di.state.view.legal[0], len(bob.events("move"))
    if giver:
        assert giver.state.view.hand == di.state.view.hand and "di is playing" in giver.status
        with pytest.raises(SpiteError, match="Take your seat back first"):
            giver.session.do(commands.Choose(move))
    await asyncio.sleep(10)
    assert len(bob.events("move")) == moves
    di.session.do(commands.Choose(move))
    await bob.until(lambda: len(bob.events("move")) > moves)
    draws = [e for e in di.news if isinstance(e, Event) and e.kind is EventKind.DRAW]
    assert {e.seat for e in draws if any(e.cards)} <= {seat}
    if giver:
        giver.session.do(commands.Autoplay(None))
        assert di.state.is_onlooker and not hands_known_to(di)
        assert {n for each in (ann, cy) for n, _ in each.has("handovers")} == {seat}


@playing
@pytest.mark.parametrize("lender", ["ann", "bob"])
@pytest.mark.parametrize("is_late", [False, True])
async def test_a_lender_killed_at_a_result_is_back_at_the_same_table(hall, lender, is_late):
    machines = dict(zip(("ann", "bob"), await lobby(hall, code="fig"), strict=True))
    (other,) = (each for name, each in machines.items() if name != lender)
    with hall.on(lender):
        write_guest_list(machines[lender].state.own.lending_id, GuestList(0, {}))
    machines["ann"].session.do(commands.Deal())
    await play_out(*machines.values())
    await asyncio.sleep(3)
    score = {row.name: row.points for row in other.state.table.score}
    await hall.crash(lender, machines[lender])
    if is_late:
        other.session.do(commands.Rematch())
        await asyncio.sleep(60)
    with hall.on(lender):
        (evening,) = unfinished_evenings()
        back = hall.sit(return_to(evening, hall.options(lender)))
    await asyncio.sleep(5)
    if not is_late:
        other.session.do(commands.Rematch())
    await back.until(lambda: back.state.stage is Stage.LOBBY and len(back.names) == 2)
    assert {row.name: row.points for row in back.state.table.score} == score


@playing
async def test_a_seat_that_was_handed_over_stays_so_after_a_restart(hall):
    ann, bob = await lobby(hall, pace=1)
    with hall.on("bob"):
        write_guest_list(bob.state.own.lending_id, GuestList(0, {}))
    await asyncio.sleep(2)
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    lend(hall, bob, "di")
    with hall.on("bob"):
        bob.session.do(commands.HandOver(seat := bob.state.own_seat, "di"))
    await asyncio.sleep(2)
    await hall.crash("bob", bob)
    with hall.on("bob"):
        bob = hall.resume()
    await bob.reach(Stage.PLAYING)
    di = hall.sit(bob.session.lend("di", is_back=True))
    assert di.state.own_seat == seat and bob.state.own.autoplay == "di"


@playing
async def test_a_guest_who_is_back_before_the_table_is_given_its_chat(hall):
    with hall.on("ann"):
        ann = hall.host("ann")
    cy = lend(hall, ann, "cy")
    ann.session._life.report(Chat("bob", "earlier"))
    assert not cy.state.seats
    await cy.reach(Stage.LOBBY)
    await asyncio.sleep(1)
    assert cy.chat == [("bob", "earlier")]


@playing
async def test_a_lenders_table_is_kept_when_its_host_is_lost(hall):
    ann, bob = await lobby(hall)
    with hall.on("bob"):
        write_guest_list(bob.state.own.lending_id, GuestList(0, {}))
    await asyncio.sleep(2)
    await hall.crash("ann", ann)
    assert "link to the host was lost" in await refusal(bob)
    with hall.on("bob"):
        assert [each.players for each in unfinished_evenings()] == [["ann", "bob"]]


@playing
async def test_with_no_lent_seats_a_guest_is_in_no_line(hall):
    ann, bob = await lobby(hall)
    cy = lend(hall, bob, "cy")
    ann.session.do(commands.Configure("lending", False))
    await asyncio.sleep(10)
    assert not (cy.state.table.place or ann.state.table.queue)


@playing
@pytest.mark.parametrize("bob_is", ["restarted", "gone"])
async def test_one_table_is_opened_again_whatever_becomes_of_the_other_player(hall, bob_is):
    machines = dict(zip(("ann", "bob"), await lobby(hall), strict=True))
    for name, seat in machines.items():
        with hall.on(name):
            write_guest_list(seat.state.own.lending_id, GuestList(0, {}))
    machines["ann"].session.do(commands.Deal())
    await play_out(*machines.values())
    await asyncio.sleep(3)
    restarted = list(machines)[: 1 + (bob_is == "restarted")]
    for name in restarted:
        await hall.crash(name, machines[name])
    await asyncio.sleep(3)
    for name in restarted:
        with hall.on(name):
            machines[name] = hall.sit(return_to(*unfinished_evenings(), hall.options(name)))
    await asyncio.sleep(5)
    if bob_is == "gone":
        await hall.crash("bob", machines["bob"])
    await asyncio.sleep(60)
    ann = machines["ann"]
    assert ann.state.is_host and ann.names == restarted and ann.state.table.score
