import asyncio

import pytest

from harness.lan.room import playing
from p2pspite import Game, Kind, position
from p2pspite.session import commands
from p2pspite.session.decisions import safe_move
from p2pspite.storage.lan_record import audit_file


async def mover_and_other(seats):
    await asyncio.sleep(0.5)
    return sorted(seats, key=lambda seat: not seat.has_the_turn)


@playing
async def test_when_time_runs_out_a_persons_own_program_moves(hall):
    mover, other = await mover_and_other(await hall.apart("ann", "bob", clock=10))
    await asyncio.sleep(8)
    assert not other.events("move")
    assert 0 < mover.has("clock_left") < 3 and 0 < other.has("clock_left") < 3
    await asyncio.sleep(2.5)
    assert len(other.events("move")) == 1 and "Your time ran out" in mover.notices
    assert (await other.ending()).reason.is_by_the_rules


@playing
async def test_the_clock_stands_while_someone_is_missing(hall):
    mover, other = await mover_and_other(await hall.apart("ann", "bob", clock=10))
    await other.quit()
    await asyncio.sleep(30)
    assert mover.has("clock_left") is None and "ran out" not in mover.notices


@pytest.mark.parametrize("seed", range(5))
def test_a_safe_move_spends_no_wild_that_it_need_not(seed):
    game = Game(seed=seed)
    while not game.result and game.turn < 60:
        view = game.view(game.to_act)
        move = safe_move(view) if view.active == view.seat else view.legal[0]
        if view.active == view.seat and any(each.kind is Kind.STORE for each in view.legal):
            assert move.kind is Kind.STORE or str(move).startswith("play up")
        game.apply(move)
    assert game.turn > 20


def test_a_safe_move_plays_the_up_card_and_else_stores_tidily():
    text = "b1: 1 2\np1 stack: {} 9\np1 hand: 3 8 12 stop\np1 s2: 8\np2 stack: 9"
    assert str(safe_move(position(text.format(3)).view())) == "play up b1"
    assert str(safe_move(position(text.format(7)).view())) == "store 8 s2"


@pytest.mark.parametrize("how", ["idles", "quits"])
@playing
async def test_giving_up_on_an_opponent_does_not_hand_them_a_win(hall, how):
    idler, other = await mover_and_other(await hall.apart("ann", "bob"))
    if how == "quits":
        await idler.quit()
    await other.until(lambda: other.has("is_alone"))
    other.session.do(commands.Leave())
    await other.task
    assert "counts for nobody" in other.state.ending.message
    found = audit_file(other.state.ending.record)
    assert not found.is_finished and not found.leavers
    if how == "idles":
        await asyncio.sleep(60)
        assert not idler.state.ending
