"""Whom each player's own folder blames for a LAN game that stopped."""

import asyncio

from harness.lan.room import play_out, playing
from p2pspite.review.history import History
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.record_index import RecordIndex
from tests.tournament.test_stalling import one_table


def history(hall, name):
    with hall.on(name):
        index = RecordIndex()
        while index.unread:
            index.read_next()
        return History(index)


def blamed(hall, name):
    return [each.name for each in history(hall, name).players if each.abandoned]


async def on_turn_and_other(hall, **chosen):
    seats = await hall.apart("ann", "bob", **chosen)
    await asyncio.sleep(1)
    return sorted(zip(seats, ("ann", "bob"), strict=True), key=lambda two: not two[0].has_the_turn)


@playing
async def test_one_who_comes_back_and_gives_up_on_the_other_is_not_blamed(hall):
    (me, name), (other, absentee) = await on_turn_and_other(hall)
    await me.quit()
    await other.quit()
    with hall.on(name):
        me = hall.resume()
        await asyncio.sleep(60)
        me.session.do(commands.Leave())
    await me.task
    assert blamed(hall, name) == [absentee]


@playing
async def test_a_quitter_is_blamed_though_the_move_did_not_need_them(hall):
    (me, name), (other, quitter) = await on_turn_and_other(
        hall, rules=hall.rules_with(second_deck={})
    )
    await other.quit()
    await asyncio.sleep(30)
    me.session.do(commands.Leave())
    await me.task
    assert blamed(hall, name) == [quitter]


@playing
async def test_leaving_is_not_said_to_be_free_while_the_others_may_yet_answer(hall):
    (me, name), _ = await on_turn_and_other(hall)
    await me.quit()
    hall.network.cut(hall.machine("ann"), hall.machine("bob"))
    with hall.on(name):
        me = hall.resume()
    await asyncio.sleep(4)
    assert not me.has("is_alone")
    await asyncio.sleep(10)
    assert me.has("is_alone")


@playing
async def test_a_ruling_blames_a_staller_and_not_one_who_was_merely_on_turn(hall):
    organiser, *seats = await one_table(hall, "ann", "bob", idle=["ann", "bob"], patience=300)
    await seats[0].reach(Stage.PLAYING)
    await asyncio.sleep(2)
    organiser.session.do(commands.RuleOn(0, None))
    await organiser.task
    assert blamed(hall, "ann") == blamed(hall, "bob") == []
    organiser, *_ = await one_table(hall, "cy", "slow", idle=["slow"])
    await organiser.task
    assert blamed(hall, "cy") == blamed(hall, "slow") == ["slow"]


@playing
async def test_a_damaged_identity_is_named(hall):
    seats = await hall.apart("ann", "bob")
    await play_out(*seats)
    path = hall.machine("ann").boot.folder / "identities" / "1.json"
    path.write_bytes(path.read_bytes()[:-5])
    assert list(history(hall, "ann").unreadable) == [path]
