"""Whoever keeps a table waiting loses, and nobody can make an honest player look so."""

import asyncio
import math

import pytest

from harness.lan.room import playing
from harness.protocol.party import small_rules
from harness.tournament.club import SCRIPT, enter, one_result, organise, resume, rulings
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.lan.game.driver import Driver
from p2pspite.protocol import commands as do
from p2pspite.protocol.wire.payloads import LeavePayload
from p2pspite.protocol.wire.statements import Position, Say, sign, unsigned
from p2pspite.session import commands
from p2pspite.session.states import InGame
from p2pspite.tournament.log.entries import Fixture, Ousted
from p2pspite.tournament.organiser import referee

TABLE = Fixture(1, 0)
# Nobody can win before everyone has had a few turns, and then somebody does.
RULES = small_rules(deck={"numbers": 8}, stack_size=5, moves_per_turn=3, turn_limit=200)
LONG = small_rules(deck={"numbers": 12}, stack_size=12, moves_per_turn=2, turn_limit=200)


async def one_table(hall, *names, idle=(), **chosen):
    """They play one game. Those who are `idle` never move."""
    chosen = {"plays": False, "unattended": True, "pace": 0.5, "rules": RULES, **chosen}
    organiser = organise(hall, len(names) + 1, 1, len(names), **chosen)
    seats = [enter(hall, name, **({} if name in idle else SCRIPT)) for name in names]
    await organiser.until(
        lambda: len(getattr(organiser.state.tournament, "standings", ())) == len(names)
    )
    organiser.session.life.organiser._starts_now = True
    organiser.session.life.organiser._wakeup.wake()
    return organiser, *seats


def game_of(seat):
    return seat.session.life.entrant._game


def shut_out(seat):
    """Its program takes no link from its table, and still talks to the organiser."""
    mesh = seat.session._life._network.mesh

    async def greet(link, dialled):
        link.send(["twin"])
        return False

    mesh._greet = greet
    for key in list(mesh.linked):
        mesh.drop(key)


@playing
async def test_one_who_never_moves_is_warned_and_then_loses(hall):
    organiser, ann, idler = await one_table(hall, "ann", "idler", idle=["idler"])
    await idler.turn()
    since = clock.now()
    await idler.until(lambda: "the organiser rules that you lose" in idler.status)
    warned = clock.now()
    await ann.until(lambda: rulings(ann))
    assert rulings(ann) == ("Ruling on round 1, table 1: ann wins (idler did not move).",)
    assert clock.now() - warned > referee.TIME_TO_HEED and clock.now() - since < 90
    assert (await one_result(organiser, ann))["ann"]["points"] == 1


@playing
async def test_a_slow_player_who_moves_within_the_patience_is_never_ruled_on(hall):
    organiser, ann, slow = await one_table(hall, "ann", "slow", idle=["slow"], patience=120)
    for _ in range(3):
        await slow.turn()
        await asyncio.sleep(119)
        slow.session.do(commands.Choose(slow.state.view.legal[0]))
    slow.session.do(commands.Autoplay("greedy"))
    await one_result(organiser, ann)
    assert not rulings(ann)


@pytest.mark.parametrize("trick", ["no nonce", "no shuffle", "a far-off leave", "no last move"])
@playing
async def test_a_staller_loses_wherever_it_stalls(hall, monkeypatch, trick):
    honest, stallers = Driver._do, []

    async def do_(driver, node, job):
        replica = node._replica
        if replica.me is None or replica.opening.members[replica.me].nickname != "mal":
            return await honest(driver, node, job)
        step = replica.ledger.step
        if trick == "a far-off leave" and replica.ledger.head.height > 9 and not stallers:
            far = unsigned(
                replica.me, Say.LEAVE, Position(0, 2**31, bytes(32)), 0, LeavePayload(None, ())
            )
            stallers.append(replica.read(sign(replica.opening, mal.session.life._me, far)))
            replica.hear(stallers[0])
        is_late = trick == "no last move" and min(map(len, replica.ledger.table.game.stacks)) == 1
        is_stalled = stallers or is_late or (trick == "no shuffle" and step.kind is Say.SHUFFLE)
        is_signing = isinstance(job, do.Work | do.Ready | do.Decide)
        return () if is_stalled and is_signing else await honest(driver, node, job)

    monkeypatch.setattr(Driver, "_do", do_)
    organiser, ann, mal = await one_table(hall, "ann", "mal")
    if trick == "no nonce":
        mal.session.life.entrant._machine._sits_from = math.inf
        await ann.until(lambda: [t for t in ann.state.tournament.tables if t.waits_for == ("mal",)])
    await one_result(organiser, ann)
    why = "did not sit down" if trick == "no nonce" else "did not move"
    assert rulings(ann) == (f"Ruling on round 1, table 1: ann wins (mal {why}).",)


@pytest.mark.parametrize("crashes", [False, True])
@playing
async def test_one_who_is_shut_out_by_her_opponent_plays_on_through_the_organiser(hall, crashes):
    organiser, ann, mal = await one_table(hall, "ann", "mal")
    await ann.until(lambda: ann.events("move"))
    shut_out(mal)
    if crashes:
        await hall.crash("ann", ann)
        ann = resume(hall, "ann", **SCRIPT)
    await one_result(organiser, ann, mal)
    assert not rulings(ann) and ann.state.tournament.winners


@playing
async def test_a_staller_who_floods_her_and_ignores_the_organiser_does_not_make_her_look_slow(hall):
    organiser, _ann, mal = await one_table(hall, "ann", "mal")
    await mal.until(lambda: len(mal.events("move")) > 3)
    game = game_of(mal)
    game.turns.close()
    game.turns.update = lambda now: None
    mal.session.life.entrant.contacts.relay = None
    while not rulings(organiser):
        for count in range(20):
            game.driver.submit(do.SendChat(int(clock.now() * 1000) + count, "x" * 200))
        await asyncio.sleep(0.5)
    assert "ann wins (mal did not move)" in rulings(organiser)[0]


@playing
async def test_her_time_does_not_run_while_her_opponent_is_away(hall):
    organiser, ann, mal = await one_table(hall, "ann", "mal", idle=["ann"], patience=100)
    await ann.turn()
    await asyncio.sleep(50)
    await hall.crash("mal", mal)
    await organiser.until(lambda: rulings(organiser))
    assert "ann wins (mal dropped out)" in rulings(organiser)[-1]


@playing
async def test_at_a_larger_table_the_rest_go_on_with_the_same_game(hall):
    organiser, ann, bob, idler = await one_table(hall, "ann", "bob", "idler", idle=["idler"])
    await ann.until(lambda: ann.state.holdup.awaited)
    with pytest.raises(SpiteError, match="the organiser rules"):
        ann.session.do(commands.Vote(ann.state.holdup.awaited))
    players = await one_result(organiser, ann, bob)
    assert rulings(idler) == ("Ruling on round 1, table 1: idler did not move, and loses.",)
    assert len(ann.events("dealt")) == 1 and ann.events("left")[0]["why"] == "removed"
    assert players["ann"]["wins"] + players["bob"]["wins"] == 1


@playing
async def test_a_stallers_friend_who_withholds_the_vote_only_gets_a_new_deal(hall):
    organiser, ann, mo, _idler = await one_table(hall, "ann", "mo", "idler", idle=["idler"])
    await mo.until(lambda: mo.events("dealt"))
    game_of(mo).driver._node._waiting.may_go_on_without = lambda peers: False
    players = await one_result(organiser, ann, mo)
    assert len(organiser.session.life.store.log.deals[TABLE]) == len(ann.events("dealt")) == 2
    assert players["ann"]["wins"] + players["mo"]["wins"] == 1


@pytest.mark.parametrize("completes", [False, True])
@playing
async def test_two_who_vote_a_third_off_with_no_ruling_lose_to_her(hall, completes):
    organiser, ann, mal, mo = await one_table(hall, "ann", "mal", "mo")
    await ann.until(lambda: len(ann.events("move")) > 2)
    for seat in (mal, mo):
        node = game_of(seat).driver._node
        node._waiting.ruled_out = frozenset({game_of(ann).me})
    if not completes:
        node._waiting.may_go_on_without = lambda peers: False
    await organiser.until(lambda: rulings(organiser) or organiser.session.life.store.results)
    if completes:
        assert (await one_result(organiser, ann))["ann"]["wins"] == 1
    else:
        assert "mal voted a player off with no ruling, and loses" in rulings(organiser)[0]


@playing
async def test_a_game_that_is_dragged_out_is_lost_by_whoever_took_the_longest(hall, monkeypatch):
    monkeypatch.setattr(referee, "LONGEST_GAME", 100)
    organiser, ann, _slow = await one_table(hall, "ann", "slow", idle=["slow"], patience=300)
    await one_result(organiser, ann)
    assert "ann wins (slow took the longest)" in rulings(ann)[0]


@playing
async def test_one_who_is_out_cannot_play_on_with_a_friends_help(hall):
    organiser, ann, mal, mo = await one_table(hall, "ann", "mal", "mo", rules=LONG, pace=2)
    await ann.until(lambda: ann.events("move"))
    for seat in (mal, mo):
        seat.session.life.entrant._machine._follow_own_table = lambda *_: ()
    log = organiser.session.life.store.log
    organiser.session.life.organiser._sign(
        Ousted(TABLE, log.number_of(mal.session.life._me.key), "")
    )
    moves = len(ann.events("move"))
    await asyncio.sleep(30)
    assert len(ann.events("move")) > moves + 3 and len(log.deals[TABLE]) == 2


@playing
async def test_a_game_that_goes_on_without_an_idler_outlasts_the_organisers_restart(hall):
    chosen = {"idle": ["idler"], "rules": LONG, "pace": 2}
    organiser, ann, *_ = await one_table(hall, "ann", "bob", "idler", **chosen)
    await ann.until(lambda: ann.events("left"))
    await hall.crash("org", organiser)
    resume(hall, "org", unattended=True)
    await asyncio.sleep(40)
    assert len(ann.session.life.store.log.deals[TABLE]) == 1 and isinstance(ann.state, InGame)


@playing
async def test_one_who_dies_before_signing_costs_the_rest_only_a_new_deal(hall):
    organiser, ann, bob, cy = await one_table(hall, "ann", "bob", "cy")
    cy.session.life.entrant._machine._rest = lambda *_: ()
    await ann.until(lambda: ann.events("full"))
    await hall.crash("cy", cy)
    players = await one_result(organiser, ann, bob)
    assert players["ann"]["wins"] + players["bob"]["wins"] == len(ann.events("dealt")) == 1


@playing
async def test_latecomers_who_vanish_do_not_stop_the_referee(hall):
    organiser, _, idler = await one_table(hall, "ann", "idler", idle=["idler"])
    await idler.turn()
    late = {name: enter(hall, name, **SCRIPT) for name in ("a", "b", "c")}
    await organiser.until(lambda: len(organiser.session.life.store.log.active) == 5)
    for name, seat in late.items():
        await hall.crash(name, seat)
    await asyncio.sleep(100)
    assert "ann wins (idler did not move)" in rulings(organiser)[0]
