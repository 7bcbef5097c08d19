"""What each screen says while a LAN table waits."""

import asyncio

import pytest

from harness.lan.room import playing
from p2pspite.present.holdups import can_vote
from p2pspite.protocol.snapshot import Holdup
from p2pspite.session import commands
from p2pspite.session.states import Stage


async def watched(hall, *names, **chosen):
    """The seats, of which the first has the turn, and a watcher."""
    seats = await hall.apart(*names, **chosen)
    with hall.on("wes"):
        wes = hall.watch("wes")
    await wes.until(lambda: wes.state.view)
    await asyncio.sleep(1)
    return sorted(seats, key=lambda seat: not seat.has_the_turn), wes


def name_of(seat):
    return seat.names[seat.state.own_seat]


@pytest.mark.parametrize("second_deck", [{"numbers": 1, "stop": 1}, {}], ids=["spites", "none"])
@playing
async def test_every_screen_names_a_missing_player_and_the_missing_vote(hall, second_deck):
    rules = hall.rules_with(second_deck=second_deck, deck={"numbers": 10})
    (mover, voter, lost), wes = await watched(hall, "ann", "bob", "cy", rules=rules)
    waiting = f"Waiting for {name_of(lost)} (dropped)."
    await hall.crash(name_of(lost), lost)
    await asyncio.sleep(200)
    for seat in (mover, voter):
        assert seat.status == f"{waiting} Type `vote` to go on without them."
        assert can_vote(seat.state) and not seat.state.holdup.overdue
    both = " and ".join(name for name in wes.names if name != name_of(lost))
    assert wes.status == f"{waiting} {both} can vote to go on without them."

    voter.session.do(commands.Vote(voter.state.holdup.awaited))
    await asyncio.sleep(200)
    voted, yet = f"{name_of(voter)} voted to go on without them.", f"Yet to vote: {name_of(mover)}."
    assert mover.status == f"{waiting} {voted} Yet to vote: you. Type `vote` to agree."
    assert voter.status == (
        f"{waiting} You voted to go on without them. {yet} Type `unvote` to withdraw."
    )
    assert wes.status == f"{waiting} {voted} {yet}"
    assert can_vote(mover.state) and not can_vote(voter.state)

    mover.session.do(commands.Vote(mover.state.holdup.awaited))
    await wes.until(lambda: "The vote is carried" in wes.notices and "Watching" in wes.status)


@playing
async def test_one_who_withholds_a_vote_is_named_for_that_and_can_be_voted_off_too(hall):
    (staller, lost, *voters), wes = await watched(hall, "ann", "bob", "cy", "dee", "eve")
    await hall.crash(name_of(lost), lost)
    for _ in range(2):
        await asyncio.sleep(70)
        named = [seat.status for seat in (*voters, wes)]
        for seat in voters:
            assert can_vote(seat.state)
            seat.session.do(commands.Vote(seat.state.holdup.awaited))
    assert all(f"{name_of(staller)} (has not voted)" in words for words in named)
    assert (await staller.ending()).message == "The others voted to go on without you."


@playing
async def test_a_watcher_is_told_of_an_idler_even_by_the_idler(hall):
    with hall.on("ann"):
        ann = hall.host("ann", seats=2, bots=("greedy",))
    await ann.turn()
    with hall.on("wes"):
        wes = hall.watch("wes")
    await asyncio.sleep(70)
    assert wes.status == "Waiting for ann (idle)."


@playing
async def test_a_guest_is_told_of_their_lenders_idleness(hall):
    with hall.on("ann"):
        ann = hall.host("ann", seats=None)
    await ann.reach(Stage.LOBBY)
    guest = hall.sit(ann.session.lend("gil"))
    guest.session.do(commands.Attend(True))
    await ann.until(lambda: "gil" in ann.names)
    ann.session.do(commands.Deal())
    await guest.reach(Stage.PLAYING)
    guest.session.do(commands.Autoplay("greedy"))
    await ann.turn()
    await asyncio.sleep(70)
    assert guest.status == "Waiting for ann (idle)."
    assert ann.status == "Your turn: the table is waiting for you."


@playing
async def test_one_who_was_cut_off_is_warned_of_a_vote_as_soon_as_they_are_back(hall):
    (mover, voter, other), _ = await watched(hall, "ann", "bob", "cy")
    name = name_of(mover)
    await mover.quit()
    await asyncio.sleep(70)
    voter.session.do(commands.Vote(voter.state.holdup.awaited))
    with hall.on(name):
        mover = hall.resume()
    await mover.until(lambda: mover.state.holdup.votes)
    assert f"voted to go on without you. Yet to vote: {name_of(other)}. Make a move" in mover.status


@playing
async def test_a_feeders_word_about_nobody_at_the_table_is_not_shown(hall):
    _, wes = await watched(hall, "ann", "bob")
    wes.session._life.activity._game.note_holdup(Holdup((5,), (4,), (3,), ((99, (0,)), (0, (5,)))))
    wes.session._refresh()
    assert wes.status.startswith("Watching.")
