from collections import Counter

import pytest

from p2pspite.common.errors import SpiteError
from p2pspite.session.table_state import Stage
from tests.lan.room import play_out, playing


async def next_game(*seats):
    for seat in seats:
        await seat.until(lambda seat=seat: len(seat.events("full")) == 2)
    return await play_out(*seats)


async def chat_both_ways(one, other):
    one.session.say("again?")
    other.session.say("soon")
    for seat in (one, other):
        await seat.until(lambda seat=seat: len(seat.chat) == 2)
        assert sorted(seat.chat) == [("ann", "again?"), ("bob", "soon")]


def winner_of(found):
    table = found.ledger.table
    return [] if table.result.winner is None else [table.seats[table.result.winner].name]


@playing
async def test_a_rematch_keeps_the_bots_and_the_score(hall):
    ann, bob = await hall.table("ann", "bob", bots=["random"])
    with pytest.raises(SpiteError, match="played to its end"):
        bob.session.rematch()
    first = await play_out(ann, bob)
    bob.session.rematch()
    await ann.until(lambda: "bob wants a rematch" in ann.notices)
    assert bob.state.waiting_for == ("ann",) and not bob.state.autoplay
    await chat_both_ways(ann, bob)
    ann.session.rematch()
    second = await next_game(ann, bob)
    assert second.ledger.opening.game_id != first.ledger.opening.game_id
    score = Counter(ann=0, bob=0, random=0)
    score.update(winner_of(first) + winner_of(second))
    for seat in (ann, bob):
        assert {seated.name: seated.points for seated in seat.state.seats} == dict(score)


@playing
async def test_a_win_counts_towards_the_score(hall):
    ann, bob = await hall.table("ann", "bob")
    bob.session.leave()
    await bob.task
    await ann.until(lambda: any(seated.points for seated in ann.state.seats))
    ann.session.rematch()
    await ann.reach(Stage.LOBBY)
    assert [(seated.name, seated.points) for seated in ann.state.seats] == [("ann", 1)]
    cy = await hall.join(ann, "cy")
    await cy.reach(Stage.LOBBY)
    assert "cy sits down" in ann.notices
    ann.session.remove(1)
    with pytest.raises(SpiteError, match="cannot join it again"):
        await cy.task
    assert ann.state.stage is Stage.LOBBY and "You removed cy" in ann.notices


@playing
async def test_when_the_host_goes_home_the_next_player_opens_the_rematch(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy")
    await play_out(ann, bob, cy)
    bob.session.rematch()
    cy.session.rematch()
    await ann.until(lambda: ann.notices.count("wants a rematch") == 2)
    await ann.quit()
    assert [m.nickname for m in (await next_game(bob, cy)).ledger.opening.members] == ["bob", "cy"]


@playing
async def test_a_rematch_does_not_wait_for_a_guest_who_goes_home(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy")
    await play_out(ann, bob, cy)
    ann.session.rematch()
    await cy.until(lambda: "ann wants a rematch" in cy.notices)
    assert ann.state.waiting_for == ("bob", "cy")
    await bob.until(lambda: "ann wants a rematch" in bob.notices)
    await chat_both_ways(ann, bob)
    bob.session.rematch()
    await bob.reach(Stage.LOBBY)
    await cy.quit()
    assert len((await next_game(ann, bob)).ledger.table.seats) == 2
