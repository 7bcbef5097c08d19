"""Seats that one program holds for its guests."""

import asyncio
from dataclasses import replace

import pytest

from harness.lan.lending import dealt, hands_known_to, lend, lobby
from harness.lan.room import play_out, played_by_hand, playing
from harness.protocol.party import opening_of_version
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.crypto.identity import Identity
from p2pspite.present.holdups import can_vote, vote_question
from p2pspite.present.lobby import company
from p2pspite.protocol.wire.opening import Member, Opening, Terms, seat_of
from p2pspite.protocol.wire.score import score_after
from p2pspite.review.verdicts import verdict_on
from p2pspite.rules import Event, EventKind, load_rules
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.session.table import Presence
from p2pspite.storage.lan_record import audit_file


@playing
async def test_a_guest_adds_no_key_and_is_named_with_their_lender(hall):
    ann, bob, cy = await dealt(hall)
    for seat in (ann, bob, cy):
        assert {s.name: s.lender for s in seat.state.seats} == {"ann": "", "bob": "", "cy": "bob"}
    assert [hands_known_to(seat) for seat in (ann, bob, cy)] == [{"ann"}, {"bob"}, {"cy"}]
    assert (cy.state.resume_command, cy.state.own.lender) == ("", "bob")
    found = await play_out(ann, bob, cy)
    assert len(found.opening.members) == 2
    verdict = verdict_on(ann.state.ending.record)
    assert any("cy, on bob's machine" in line for line in verdict.lines)
    assert [p["name"] for p in verdict.fields["players"] if p.get("lender") == "bob"] == ["cy"]
    for seat in (bob, cy):
        draws = [e for e in seat.news if isinstance(e, Event) and e.kind is EventKind.DRAW]
        assert {e.seat for e in draws if any(e.cards)} == {seat.state.own_seat}


@playing
async def test_guests_keep_their_seats_and_scores_for_a_rematch_ahead_of_the_queue(hall):
    ann, bob, cy = await dealt(hall)
    await played_by_hand([ann, bob, cy], lambda: all(s.state.ending for s in (ann, bob, cy)))
    cy.session.do(commands.Rematch())
    assert bob.has("ready") == ("cy",)
    late = lend(hall, ann, "dee")
    ann.session.do(commands.Configure("seats", 3))
    await asyncio.sleep(3)
    bob.session.do(commands.Rematch())
    await ann.until(lambda: len(ann.names) == 3)
    assert ann.names == ["ann", "bob", "cy"] and late.state.own_seat is None
    assert company(ann.state)[0].text == "Waiting for a seat: dee."
    await cy.reach(Stage.LOBBY)
    assert [row.name for row in cy.state.table.score if row.you] == ["cy"]
    ann.session.do(commands.Deal())
    await cy.reach(Stage.PLAYING)
    assert cy.state.own.autoplay is None and late.state.stage is Stage.WATCHING


@playing
async def test_a_host_can_refuse_lent_seats_or_remove_one(hall):
    ann, bob = await lobby(hall)
    lend(hall, bob, "cy"), lend(hall, ann, "dee")
    await bob.until(lambda: bob.names == ["ann", "dee", "bob", "cy"])
    ann.session.do(commands.Remove("cy"))
    await bob.until(lambda: bob.names == ["ann", "dee", "bob"])
    ann.session.do(commands.Configure("lending", False))
    await bob.until(lambda: bob.names == ["ann", "bob"])
    assert not bob.state.table.settings.lending and "Lent seats: off." in bob.notices


@playing
async def test_a_host_cannot_put_a_guest_on_somebodys_machine(hall):
    ann, bob = await lobby(hall)
    host = ann.session._life.activity
    host._plan.wanted[host.members[1].key] = ("planted",)
    ann.session.do(commands.Deal())
    with pytest.raises(SpiteError, match="not as you asked to be"):
        await bob.task


@playing
async def test_everyone_sees_that_a_guest_is_awaited(hall):
    ann, bob, cy = await dealt(hall)
    for seat in (ann, bob):
        seat.session.do(commands.Autoplay("greedy"))
    await cy.turn()
    cy.session.do(commands.Attend(False))
    await ann.until(lambda: ann.state.seats[cy.state.own_seat].presence is Presence.AWAY)
    assert ann.status == "Waiting for cy (away)."
    cy.session.do(commands.Attend(True))
    await asyncio.sleep(70)
    assert ann.state.holdup.awaited == (cy.state.own_seat,) and not bob.state.holdup.overdue
    assert "`remove cy`" in bob.status and not can_vote(bob.state)
    assert {"bob", "cy"} < set(
        vote_question(ann.state, ann.state.holdup.awaited).replace("?", "").split()
    )
    bob.session.do(commands.Dismiss("cy"))
    await cy.task
    with pytest.raises(SpiteError, match="already called"):
        bob.session.lend("cy")
    assert audit_file((await ann.ending()).record).is_finished


@playing
@pytest.mark.parametrize("watchers", [True, False])
async def test_one_who_comes_during_a_game_sees_what_a_watcher_may(hall, watchers):
    ann, bob, cy = await dealt(hall, watchers=watchers)
    late, screen = lend(hall, bob, "dee"), lend(hall, bob, None)
    for seat in (late, screen):
        assert seat.state.is_onlooker and bool(seat.state.view) == watchers
        assert not watchers or not hands_known_to(seat)
        with pytest.raises(SpiteError, match="no seat"):
            seat.session.do(commands.Hold())
    await play_out(ann, bob, cy)
    events = [item for item in late.news if isinstance(item, Event)]
    assert bool(events) == watchers
    assert not any(any(e.cards) for e in events if e.kind is EventKind.DRAW)


@playing
async def test_a_guest_chats_under_their_own_name_and_no_other(hall):
    ann, bob, cy = await dealt(hall)
    cy.session.do(commands.SendChat("ann:\thello"))
    await ann.until(lambda: ann.chat)
    bob.session.do(commands.SendChat("cy:\tyour turn"))
    await ann.until(lambda: len(ann.chat) == 2)
    assert ann.chat == cy.chat == [("cy", "ann: hello"), ("bob", "cy: your turn")]
    with pytest.raises(SpiteError, match="already called"):
        bob.session.lend("CY")


@playing
async def test_a_guest_whom_version_1_wrote_as_a_bot_is_read_as_a_guest(hall):
    ann, _, _ = await dealt(hall)
    opening = ann.session._life.activity.game.opening
    written = [m._replace(bots=tuple(f"{g} (lent)" for g in m.guests)) for m in opening.members]
    assert opening_of_version(1, opening.terms, written).members == opening.members


@playing
async def test_an_opening_cannot_lend_against_its_terms_or_make_a_peer_a_guest(hall):
    opening = (await dealt(hall))[0].session._life.activity.game.opening
    host, lender = opening.members
    with pytest.raises(Malformed, match="its terms refuse them"):
        Opening.draw_up(replace(opening.terms, lending=False), opening.members)
    with pytest.raises(Malformed, match="outside a tournament"):
        Opening.draw_up(opening.terms, [host._replace(lender="bob"), lender])


@playing
async def test_a_chosen_spite_stirs_no_other_screen_at_that_machine(hall):
    rules = hall.rules_with(stack_size=2, deck={"numbers": 1, "stop": 60}, opening_hand=3)
    _, *together = await dealt(hall, rules=rules, pace=20)
    spiter, other = sorted(together, key=lambda seat: seat.has_the_turn)
    await asyncio.sleep(0.1)
    stirred = []
    other.session.listen(stirred.append)
    spiter.session.do(commands.Choose(spiter.state.view.legal[-1]))
    assert spiter.has("chosen")
    spiter.session.do(commands.Cancel())
    assert not stirred


@playing
async def test_a_plain_table_cannot_pass_itself_off_as_a_tournaments(hall):
    ann, bob = await lobby(hall)
    host = ann.session._life.activity
    host._terms = replace(host._terms, tournament=bytes(32))
    ann.session.do(commands.Deal())
    with pytest.raises(SpiteError, match="not paired"):
        await bob.task


def test_a_guest_keeps_their_line_whatever_number_their_name_is_shown_with():
    key, other = Identity().key, Identity().key
    lender = Member(key, "bob", bytes(16), guests=("Ann", "Ann#2"))
    score = ()
    for members, winner in (([Member(other, "Ann", bytes(16)), lender], "Ann"), ([lender], None)):
        opening = Opening.draw_up(
            Terms("t", load_rules(), pace=0, patience=1, score=score), members
        )
        seat = winner and seat_of(opening.seats, 1, winner)
        score = score_after(opening.terms.score, opening.scorers(opening.seats), [seat], 1)
    guests = {line.guest: (line.games, line.wins) for line in score if line.is_lent}
    assert guests == {"Ann": (2, 1), "Ann#2": (2, 0)}
