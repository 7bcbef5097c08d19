"""Honest tournaments, in memory."""

import asyncio
from collections import Counter
from pathlib import Path

import pytest

from harness.lan.room import playing, refusal
from harness.tournament.club import SCRIPT, enter, in_round, one_result, organise, rulings
from harness.tournament.forging import DECISIVE
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.lan.find.unfinished import unfinished_games
from p2pspite.lan.lobby.offers import TIME_TO_READ
from p2pspite.present.standings import verdict
from p2pspite.session import commands
from p2pspite.session.states import InGame, Stage
from p2pspite.storage.lan_record import audit_file
from p2pspite.tournament.results.reports import players_as_json
from p2pspite.tournament.results.store import TournamentStore

NAMES = ("ann", "bob", "cy", "dee", "eve", "fay")


@playing
async def test_five_with_a_bot_play_three_rounds_and_anyone_can_check_the_standings(hall):
    seats = [organise(hall, 5, 3, bots=["random"], code="fig", **SCRIPT)]
    seats += [enter(hall, name, code="fig", **SCRIPT) for name in NAMES[:3]]
    players = await one_result(*seats)
    rounds = seats[1].events("round")
    assert all(seat.events("round") == rounds for seat in seats) and len(rounds) == 3
    meetings = Counter(frozenset(table) for each in rounds for table in each["tables"])
    byes = {each["bye"] for each in rounds}
    assert len(meetings) == 6 and len(byes) == 3 and not rulings(seats[1])
    for name, player in players.items():
        assert (player["games"], player["points"]) == (
            3 - (name in byes),
            player["wins"] + (name in byes),
        )
    assert len(seats[1].events("dealt")) == players["ann"]["games"]
    folder = Path(seats[2].events("standings")[0]["folder"])
    store, strays, damaged = TournamentStore.checked_afresh(folder)
    assert players_as_json(store) == list(players.values()) and not (strays or damaged)
    assert store.is_final and not seats[1].state.tournament.warning
    terms = [audit_file(path).opening.terms for path in sorted(folder.glob("*.spite"))]
    assert [(each.tournament, each.round) for each in terms] == [
        (store.log.id, n) for n in (1, 1, 2, 2, 3, 3)
    ]


@playing
async def test_larger_tables_shrink_so_that_nobody_sits_out(hall):
    seats = [organise(hall, 5, 1, 3, plays=False, unattended=True)]
    seats += [enter(hall, name, **SCRIPT) for name in NAMES[:5]]
    assert [player["games"] for player in (await one_result(*seats)).values()] == [1] * 5
    assert sorted(map(len, seats[0].events("round")[0]["tables"])) == [2, 3]


@playing
async def test_games_go_on_without_the_organiser_and_the_same_command_brings_it_back(hall):
    table = {"players": 4, "plays": False, "unattended": True, "pace": 0.2}
    organiser = organise(hall, **table)
    seats = [enter(hall, name, **SCRIPT) for name in NAMES[:4]]
    await seats[0].until(lambda: seats[0].events("move"))
    await hall.crash("org", organiser)
    await hall.crash("ann", seats[0])
    await asyncio.sleep(2)
    seats[0] = enter(hall, "ann", **SCRIPT)
    await asyncio.sleep(100)
    for seat in seats:
        assert seat.state.stage is Stage.STANDINGS and "organiser" in seat.state.trouble
        assert sum(row.games for row in seat.state.tournament.standings) == 4
    hall.machine("org").readdress()
    players = await one_result(organise(hall, **table), *seats)
    assert [player["games"] for player in players.values()] == [2] * 4 and not rulings(seats[0])


@playing
async def test_one_who_vanishes_is_ruled_out_and_can_come_back_as_can_a_latecomer(hall):
    seats = [organise(hall, 4, 4, pace=0.2, **SCRIPT)]
    seats += [enter(hall, name, **SCRIPT) for name in NAMES[:3]]
    await seats[1].until(lambda: seats[1].events("move"))
    (table,) = (each for each in seats[1].events("round")[0]["tables"] if "ann" in each)
    (opponent,) = set(table) - {"ann"}
    await hall.crash("ann", seats[1])
    await in_round(seats[0], 2)
    assert rulings(seats[2])[0] == "Ruling: ann was dropped for being away, and may enter again."
    assert f"{opponent} wins (ann dropped out)" in rulings(seats[2])[1]
    seats[1] = enter(hall, "ann", **SCRIPT)
    players = await one_result(*seats, enter(hall, "late", **SCRIPT))
    assert players["late"]["games"] >= 1 and players["ann"]["games"] >= 2
    for name in ("ann", opponent):
        with hall.on(name):
            assert not unfinished_games()


@playing
async def test_a_person_watches_when_done_is_taken_to_the_next_table_and_drops_out(hall):
    seats = [organise(hall, 3, 3, pace=0.5, autoplay="greedy")]
    seats += [enter(hall, name, autoplay="greedy") for name in NAMES[:2]]
    await in_round(seats[0], 1)
    idle = seats[("org", *NAMES).index(seats[0].events("round")[0]["bye"])]
    await idle.until(lambda: "you have the bye" in idle.notices)
    idle.session.do(commands.WatchTable(0))
    await idle.until(lambda: idle.state.stage is Stage.WATCHING and idle.events("move"))
    await idle.reach(Stage.PLAYING)
    assert idle.state.table.name.endswith("round 2, table 1")
    leaver = next(seat for seat in seats[1:] if isinstance(seat.state, InGame))
    await leaver.reach(Stage.PLAYING)
    leaver.session.do(commands.Leave())
    await leaver.task
    await seats[0].until(lambda: seats[0].state.tournament.winners)
    final = seats[0].state.tournament
    assert [row.games for row in final.standings if "left" in row.note] and not final.rulings
    assert sum(row.games for row in final.standings) == 6


@playing
async def test_the_organiser_starts_early_rules_on_a_table_and_drops_a_player(hall):
    organiser = organise(hall, 8, plays=False)
    seats = [enter(hall, name) for name in NAMES[:2]]
    await organiser.until(lambda: len(getattr(organiser.state.tournament, "standings", ())) == 2)
    with pytest.raises(SpiteError, match="at least 3"):
        organiser.session.do(commands.Deal())
    seats += [enter(hall, name) for name in NAMES[2:4]]
    await organiser.until(lambda: len(organiser.state.tournament.standings) == 4)
    with pytest.raises(SpiteError, match="Only the organiser"):
        seats[0].session.do(commands.Deal())
    organiser.session.do(commands.Deal())
    await seats[0].reach(Stage.PLAYING)
    (one, _), (other, _) = organiser.events("round")[0]["tables"]
    with pytest.raises(SpiteError, match="not at that table"):
        organiser.session.do(commands.RuleOn(0, other))
    organiser.session.do(commands.RuleOn(0, one))
    organiser.session.do(commands.Drop(other.upper()))
    await in_round(seats[NAMES.index(one)], 2)
    dropped = seats[NAMES.index(other)]
    await dropped.until(lambda: "ruled you out" in dropped.state.trouble)
    assert f"{one} wins (the organiser's choice)" in dropped.notices
    assert other not in str(organiser.events("round")[1])


@playing
async def test_a_code_keeps_strangers_out_and_a_look_at_the_standings_enters_nobody(hall):
    organiser = organise(hall, 3, code="fig")
    assert "needs a code" in await refusal(enter(hall, "eve"))
    assert "tournament join" in await refusal(await hall.join(organiser, "lost"))
    look = enter(hall, "look", plays=False, unattended=True, code="fig")
    assert list(await one_result(look)) == ["org"]
    assert "No tournament called `cup`" in await refusal(enter(hall, "bob", "cup"))


@playing
async def test_an_organiser_that_dies_as_it_finishes_comes_back_to_hand_out_the_end(hall):
    table = {"players": 3, "rounds": 1, "plays": False, "unattended": True}
    organiser, seats = organise(hall, **table), [enter(hall, n, **SCRIPT) for n in NAMES[:3]]
    await organiser.until(lambda: organiser.state.tournament and organiser.state.tournament.is_over)
    await hall.crash("org", organiser)
    assert len(await one_result(organise(hall, **table), *seats)) == 3
    afresh = organise(hall, **table)
    assert not (await afresh.until(lambda: afresh.state.tournament)).round


@playing
async def test_a_whole_room_can_enter_in_the_same_instant(hall):
    organiser = organise(hall, 32, plays=False, code="fig")
    address = await organiser.address()
    for number in range(31):
        enter(hall, f"p{number}", address, code="fig")
    await asyncio.sleep(20)
    assert len(organiser.state.tournament.standings) == 31


@playing
async def test_a_tie_for_first_place_is_played_off_and_adds_no_points(hall):
    seats = [organise(hall, 4, 1, plays_off=True, rules=DECISIVE, **SCRIPT)]
    seats += [enter(hall, name, **SCRIPT) for name in NAMES[:3]]
    players = list((await one_result(*seats)).values())
    first, play_off = seats[1].events("round")
    assert "play_off" not in first and play_off["play_off"] and play_off["n"] == 2
    assert {each["name"] for each in players[:2]} == set(play_off["tables"][0])
    assert [(p["place"], p["points"], p["games"]) for p in players] == [
        (1, 1, 1),
        (2, 1, 1),
        (3, 0, 1),
        (3, 0, 1),
    ]
    winner = seats[("org", *NAMES).index(players[0]["name"])]
    assert len(winner.events("dealt")) == 2
    assert winner.state.tournament.standings[0].note == "won the play-off"
    assert (
        verdict(winner.state.tournament)
        == f"{players[0]['name']} wins the tournament, in a play-off!"
    )


@playing
async def test_an_organiser_can_decline_the_play_off(hall):
    seats = [organise(hall, 4, 1, plays_off=False, rules=DECISIVE, **SCRIPT)]
    seats += [enter(hall, name, **SCRIPT) for name in NAMES[:3]]
    assert [each["place"] for each in (await one_result(*seats)).values()] == [1, 1, 3, 3]
    assert "share the tournament" in verdict(seats[0].state.tournament)


@playing
async def test_the_last_to_enter_has_time_to_read_the_terms(hall):
    organiser = organise(hall, 3, 1, 3, bots=["greedy"], **SCRIPT)
    await organiser.until(lambda: organiser.state.tournament)
    await asyncio.sleep(3)
    ann = enter(hall, "ann")
    await ann.until(lambda: ann.state.tournament)
    shown_at = clock.now()
    await organiser.until(lambda: any(t.waits_for for t in organiser.state.tournament.tables))
    await ann.until(lambda: isinstance(ann.state, InGame))
    assert clock.now() - shown_at >= TIME_TO_READ - 0.1
