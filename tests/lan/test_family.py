"""Partners, stacks of one's own size and a table of six, on the LAN."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from harness.both_ends import BothEnds
from harness.bots.workshop import SAMPLES, home, run  # noqa: F401
from harness.lan.lending import lend, lobby
from harness.lan.room import play_out, playing
from harness.protocol.party import Party, small_rules
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed
from p2pspite.protocol.log.table import Table
from p2pspite.protocol.records.summary import GameSummary, SeatSummary
from p2pspite.protocol.wire.lineup import Lineup
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.score import ScoreLine
from p2pspite.review.history import History
from p2pspite.review.outcome import outcome_of
from p2pspite.review.ratings import START, RatedGame, ratings
from p2pspite.review.replay import replay_of
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.cache import Cache
from p2pspite.storage.record_index import RecordIndex
from p2pspite.tournament.hosting import plan_for


def history():
    index = RecordIndex()
    while index.unread:
        index.read_next()
    return History(index)


@playing
async def test_people_pick_partners_and_win_together(hall):
    rules = hall.rules_with(partners=True, stack_size=2, turn_limit=200, match_to=1)
    ann, bob = await lobby(hall, seats=None, rules=rules, bots=["greedy"])
    with pytest.raises(SpiteError, match=r"not 3\. Add a player or a bot"):
        ann.session.do(commands.Deal())
    cy = lend(hall, bob, "cy")
    await cy.until(lambda: "cy" in cy.names)
    cy.session.do(commands.PickPartner("ann"))
    await bob.until(lambda: "Partners: cy with ann." in bob.notices)
    assert "ann" not in BothEnds(bob.session).table.offered("partner NAME").options
    bob.session.do(commands.PickPartner("ann"))
    ann.session.do(commands.Deal())
    for seat in (ann, bob, cy):
        await seat.reach(Stage.PLAYING)
    assert cy.names[cy.state.view.partner.seat] == "ann"
    found = await play_out(ann, bob, cy)
    winners = {ann.names[seat] for seat in ann.state.ending.winners}
    assert winners in ({"ann", "cy"}, {"bob", "greedy"})
    assert {row.name for row in bob.state.table.score if row.points} == winners
    assert set(bob.state.table.champion.split(" with ")) == winners
    assert replay_of(ann.state.ending.record).ending.winners == found.ledger.table.result.winners
    with hall.on("ann"):
        (game,) = (known := history()).games
        assert len(game.winners) >= 1 and len(game.teams) == 2
        assert {each.wins for each in known.players} == {0, 1}


@playing
async def test_a_stack_follows_its_player_is_seen_before_signing_and_is_not_rated(hall):
    ann, bob = await lobby(hall, seats=None, rules=hall.rules_with(turn_limit=200))
    host = BothEnds(ann.session)
    host.console.type("stack bob 60")
    assert "Make them 26 shorter" in host.console.prose
    host.console.type("stack bob 1")
    await bob.until(lambda: "Stacks: 1 for bob." in bob.notices)
    bob.session.do(commands.Rename("Bobby"))
    await ann.until(lambda: "Bobby" in ann.names)
    assert "stack of 1" in host.console.prose
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    assert sorted(len(p.stack) for p in bob.state.view.players) == [1, 14]
    assert bob.state.view.stack_size == 1
    for seat in (ann, bob):
        seat.session.do(commands.Autoplay("greedy"))
    await ann.ending()
    assert sum(row.points for row in ann.state.table.score) == 1
    with hall.on("ann"):
        assert {(each.games, each.rating) for each in history().players} == {(1, START)}


@playing
async def test_taking_anothers_name_takes_nothing_of_theirs(hall):
    ann, bob = await lobby(hall, seats=None, lineup=Lineup.of([("MIA", 3)], [("ann", "Mia")]))
    mia = await hall.join(ann, "mia")
    await mia.reach(Stage.LOBBY)
    for name, hers in (("mia", "mia#2"), ("bob", "mia"), ("mia", "mia#2")):
        bob.session.do(commands.Rename(name))
        await ann.until(lambda: ann.names[1:] == [name, hers])  # noqa: B023
        assert ann.state.table.lineup == (((hers, 3),), (("ann", hers),))
    ann.session.do(commands.UseLineup(Lineup.of([("mia", 20)])))
    await bob.quit()
    await ann.until(lambda: ann.names == ["ann", "mia"])
    assert not ann.state.table.lineup.stacks
    ann.session.do(commands.UseLineup(Lineup.of([("mia", 3)])))
    await mia.quit()
    await ann.until(lambda: ann.names == ["ann"])
    for name in ("MIA", "ann"):
        ann.session.do(commands.Rename(name))
        await ann.until(lambda: ann.names == [name])  # noqa: B023
    assert not ann.state.table.lineup.stacks


def test_the_largest_lineup_fits_the_largest_opening():
    party, name = Party(6, small_rules(max_players=6, deck={"numbers": 9})), "\U0001f600" * 19
    key, most = party.identities[0].key, 2**40
    score = tuple(
        ScoreLine(key, name + "x", False, most, most, most, True, name) for _ in range(24)
    )
    pairs = [(f"{name}{n}", f"{name}{n + 4}") for n in range(3)]
    lineup = Lineup.of([(f"{name}{n}", 400) for n in range(6)], pairs)
    terms = replace(party.opening.terms, table=name * 2, score=score, lineup=lineup)
    members = [each._replace(nickname=name) for each in party.opening.members]
    assert Opening.draw_up(terms, members).terms.lineup == lineup


def test_a_partner_who_leaves_loses_rating_whatever_the_team_does():
    players = [(bytes([n]), "person", "") for n in range(4)]
    for rivals_lost in (True, False):
        teams = [(players[:2], False), (players[2:], rivals_lost)]
        losers = [players[0], *players[2:] * rivals_lost]
        rated = ratings([RatedGame(players, losers, players, teams)], Cache())
        assert rated[players[0]] < START <= rated[players[1]]
        assert (rated[players[1]] > START > rated[players[2]]) == rivals_lost


def test_a_cheats_partner_wins_whoever_made_the_last_move():
    seats = tuple(SeatSummary(bytes([n]), str(n), None, True, peer=n) for n in range(4))
    for winner, partner in ((0, 2), (2, 0)):
        more = {"cheats": (0,), "partner": partner, "partners": (2, 3, 0, 1)}
        record = GameSummary(b"", seats, "house", True, winner, **more)
        assert outcome_of([record], set(), set()).winners == (2,)


@playing
async def test_six_are_one_choice_in_the_lobby(hall):
    ann = hall.host(bots=["greedy"] * 4, rules=hall.rules_with(stack_size=7))
    await ann.reach(Stage.LOBBY)
    host = BothEnds(ann.session)
    host.console.type("seats 6")
    assert "Change them to seat 6? Most players: 6" in host.console.prose
    host.console.press("n")
    host.page.tap("six")
    bob = await hall.join(ann, "bob")
    await ann.until(lambda: len(ann.names) == 6)
    ann.session.do(commands.Deal())
    await bob.reach(Stage.PLAYING)
    assert [len(player.stack) for player in bob.state.view.players] == [6] * 6


def test_the_shuffle_seats_a_chosen_pair_opposite_and_anywhere():
    rules = small_rules(partners=True, max_players=6, deck={"numbers": 9})
    party = Party(6, rules, lineup=Lineup.of([("east", 1)], [("east", "south")]))
    seats, partners = Counter(), Counter()
    for number in range(1200):
        table = Table(party.opening)
        table.start_epoch({0: party.identities[0].key}, [number.to_bytes(32)])
        names = [seat.name for seat in table.seats]
        seats[east := names.index("east")] += 1
        assert names[east - 3] == "south" and len(table.game.stacks[east]) == 1
        partners[names[names.index("north") - 3]] += 1
    assert min(seats.values()) > 160 and len(seats) == 6
    assert min(partners.values()) > 340 and len(partners) == 3


@pytest.mark.parametrize("stacks", [(("north", 0),), (("north", 300),), (("x", 1),) * 7])
def test_nobody_signs_stacks_that_cannot_be_dealt(stacks):
    opening = Party(2).opening
    with pytest.raises(Malformed):
        Opening.draw_up(replace(opening.terms, lineup=Lineup(stacks)), opening.members)


@playing
async def test_a_tournament_refuses_partners(hall):
    with pytest.raises(SpiteError, match="ranks single players"):
        plan_for(hall.options("ann", rules=hall.rules_with(partners=True)), 8, None, 4)


@pytest.mark.slow
def test_the_flags_the_result_event_and_verify(room, capsys):
    table = f"--seats 4 --pace 0 --rules {room.rules_file.as_posix()} --interface 127.0.0.1"
    bots = "--bot easy --bot easy --bot random --autoplay greedy --json --no-announce"
    family = "--name ann --stack ann=1 --stack easy=2 --pair ann=random --record game.spite"
    result = json.loads(run(capsys, f"host {table} {bots} {family}").out.splitlines()[-1])
    verdict = json.loads(run(capsys, "verify game.spite --json").out)
    assert result["winners"] == verdict["winners"] and len(result["winners"]) in (0, 2)
    replay = replay_of(Path("game.spite"))
    sizes = dict(zip(replay.names, map(len, replay.frames[0].game.stacks), strict=True))
    assert sizes == {"ann": 1, "greedy": 2, "greedy#2": 2, "random": 7}
    assert replay.names[replay.names.index("ann") - 2] == "random"


@pytest.mark.parametrize(
    ("name", "stacks", "winners"),
    [
        ("record-3-partners", {"south": 2, "north": 2, "east": 3, "west": 1}, (1, 3)),
        ("local-record-v2-shared", {"Ann": 2, "greedy A": 2, "Mia": 1, "greedy B": 2}, (1, 3)),
    ],
)
def test_a_stored_game_of_partners_opens(name, stacks, winners):
    replay = replay_of(SAMPLES / f"{name}.spite")
    dealt = zip(replay.names, map(len, replay.frames[0].game.stacks), strict=True)
    assert (list(dealt), replay.ending.winners) == (list(stacks.items()), winners)
