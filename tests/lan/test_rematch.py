import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from harness.lan.room import play_out, playing
from p2pspite.common.errors import SpiteError
from p2pspite.rules import load_rules
from p2pspite.session import commands
from p2pspite.session.states import Stage


async def next_game(*seats):
    await seats[0].reach(Stage.LOBBY)
    seats[0].session.do(commands.Deal())
    for seat in seats:
        await seat.until(lambda seat=seat: len(seat.events("full")) == 2)
    return await play_out(*seats)


async def chat_both_ways(one, other):
    one.session.do(commands.SendChat("again?"))
    other.session.do(commands.SendChat("soon"))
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
        bob.session.do(commands.Rematch())
    first = await play_out(ann, bob)
    bob.session.do(commands.Rematch())
    await ann.until(lambda: "bob wants a rematch" in ann.notices)
    assert bob.has("next_host") == "ann" and not bob.state.own.autoplay
    await chat_both_ways(ann, bob)
    ann.session.do(commands.Rematch())
    second = await next_game(ann, bob)
    assert second.ledger.opening.game_id != first.ledger.opening.game_id
    score = Counter(ann=0, bob=0, random=0)
    score.update(winner_of(first) + winner_of(second))
    for seat in (ann, bob):
        assert {seated.name: seated.points for seated in seat.state.seats} == dict(score)


@playing
async def test_a_win_counts_towards_the_score(hall):
    ann, bob = await hall.table("ann", "bob")
    bob.session.do(commands.Leave())
    await bob.task
    await ann.until(lambda: any(seated.points for seated in ann.state.seats))
    ann.session.do(commands.Rematch())
    await ann.reach(Stage.LOBBY)
    assert [(seated.name, seated.points) for seated in ann.state.seats] == [("ann", 1)]
    cy = await hall.join(ann, "cy")
    await cy.reach(Stage.LOBBY)
    assert "cy sits down" in ann.notices
    ann.session.do(commands.Remove("cy"))
    with pytest.raises(SpiteError, match="cannot join it again"):
        await cy.task
    assert ann.state.stage is Stage.LOBBY and "You removed cy" in ann.notices


@playing
async def test_when_the_host_goes_home_the_next_player_opens_the_rematch(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy")
    await play_out(ann, bob, cy)
    bob.session.do(commands.Rematch())
    cy.session.do(commands.Rematch())
    await ann.until(lambda: ann.notices.count("wants a rematch") == 2)
    await ann.quit()
    assert [m.nickname for m in (await next_game(bob, cy)).ledger.opening.members] == ["bob", "cy"]


@playing
async def test_a_rematch_does_not_wait_for_a_guest_who_goes_home(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy")
    await play_out(ann, bob, cy)
    ann.session.do(commands.Rematch())
    await cy.until(lambda: "ann wants a rematch" in cy.notices)
    assert ann.has("waiting_for") == ("bob", "cy")
    await bob.until(lambda: "ann wants a rematch" in bob.notices)
    await chat_both_ways(ann, bob)
    bob.session.do(commands.Rematch())
    await bob.reach(Stage.LOBBY)
    await cy.quit()
    assert len((await next_game(ann, bob)).ledger.table.seats) == 2


def scores(seat):
    return [(row.name, row.points, row.games) for row in seat.state.table.score]


async def again(host, *guests):
    """The next game, dealt when all are ready and played to its end."""
    for seat in (host, *guests):
        if seat.state.stage is Stage.BETWEEN_GAMES:
            seat.session.do(commands.Rematch())
    await host.until(lambda: host.state.stage is Stage.LOBBY and len(host.names) > len(guests))
    host.session.do(commands.Deal())
    for seat in (host, *guests):
        await seat.reach(Stage.PLAYING)
    return await play_out(host, *guests)


@playing
async def test_the_score_is_the_same_for_those_who_come_go_and_come_back(hall):
    ann, bob = await hall.apart("ann", "bob", rules=hall.rules_with(turn_limit=20))
    games = [await play_out(ann, bob)]
    await bob.quit()
    ann.session.do(commands.Rematch())
    await ann.reach(Stage.LOBBY)
    ann.session.do(commands.Configure("seats", 3))
    with hall.on("cy"):
        cy = await hall.join(ann, "cy")
    games.append(await again(ann, cy))
    ann.session.do(commands.Rematch())
    await ann.reach(Stage.LOBBY)
    with hall.on("bob"):
        bob = await hall.join(ann, "bob")
    games.append(await again(ann, bob, cy))
    wins = Counter(name for game in games for name in winner_of(game))
    played = {"ann": 3, "bob": 2, "cy": 2}
    assert wins and sorted(scores(ann)) == [(name, wins[name], n) for name, n in played.items()]
    assert scores(ann) == scores(bob) == scores(cy)
    assert {line.name: line.wins for line in games[2].opening.terms.score} == {
        name: sum(name in winner_of(game) for game in games[:2]) for name in played
    }


@playing
async def test_a_host_who_gives_itself_points_is_shown_up(hall):
    ann, bob = await hall.apart("ann", "bob")
    await play_out(ann, bob)
    result = ann.session._life.activity
    score = tuple(line._replace(points=line.points + 9) for line in result.offer.terms.score)
    result.offer = result.offer._replace(terms=replace(result.offer.terms, score=score))
    ann.session.do(commands.Rematch())
    bob.session.do(commands.Rematch())
    await bob.until(lambda: "another score than your records" in bob.notices)


@playing
async def test_a_rematch_waits_for_the_host_who_can_change_things_from_the_result(hall):
    ann, bob = await hall.apart("ann", "bob")
    await play_out(ann, bob)
    bob.session.do(commands.Rematch())
    await ann.until(lambda: ann.has("ready") == ("bob",))
    with pytest.raises(SpiteError, match="Only the host"):
        bob.session.do(commands.Configure("pace", 2))
    ann.session.do(commands.UseRules(load_rules("classic")))
    ann.session.do(commands.Configure("clock", 20))
    await bob.until(lambda: bob.state.table.rules.name == "classic")
    await asyncio.sleep(60)
    assert (ann.state.stage, ann.names, bob.state.table.settings.clock) == (
        Stage.LOBBY,
        ["ann", "bob"],
        20,
    )
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)


@playing
async def test_a_second_deal_starts_without_whoever_is_not_ready(hall):
    ann, bob, cy = await hall.apart("ann", "bob", "cy")
    await play_out(ann, bob, cy)
    ann.session.do(commands.Deal())
    bob.session.do(commands.Rematch())
    await asyncio.sleep(60)
    assert ann.has("deals_when_ready") and ann.has("waiting_for") == bob.has("waiting_for") == (
        "cy",
    )
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    assert sorted(bob.names) == ["ann", "bob"]


@playing
async def test_points_are_scored_until_the_match_is_won(hall):
    rules = hall.rules_with(points={"win": 25, "per_card": 5}, match_to=30, turn_limit=20)
    ann, bob = await hall.apart("ann", "bob", rules=rules)
    table = (await play_out(ann, bob)).ledger.table
    winner = table.seats[table.result.winner].name
    left = len(table.game.stacks[1 - table.result.winner])
    await bob.until(lambda: bob.state.table.champion == winner)
    assert scores(bob)[0] == (winner, 25 + 5 * left, 1)
    with pytest.raises(SpiteError, match=f"{winner} has won the match"):
        ann.session.do(commands.Rematch())
    for seat in (ann, bob):
        seat.session.do(commands.NewMatch())
    await bob.reach(Stage.LOBBY)
    assert (
        ann.state.table.score == bob.state.table.score == () and "another score" not in bob.notices
    )


@playing
async def test_a_name_can_be_changed_before_the_deal(hall):
    ann = hall.host()
    bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    bob.session.do(commands.Rename("Robert"))
    ann.session.do(commands.Rename("Anne"))
    await bob.until(lambda: bob.names == ["Anne", "Robert"])
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    assert "bob is now Robert" in ann.notices and sorted(bob.names) == ["Anne", "Robert"]
