"""What each screen says as an idle player is voted off."""

from unittest import mock

from harness.console.staged import Stage
from harness.lan.room import playing
from p2pspite.protocol.replica import waiting


@playing
async def test_an_idle_player_is_warned_and_then_voted_off(hall):
    seats = await hall.table("ann", "bob", "cy")
    idler = next(s for s in seats if s.state.view.active == s.state.view.seat)
    await idler.turn()
    name = idler.names[idler.state.view.seat]
    idle = Stage(idler.session, auto_forced=False)
    one, other = (Stage(seat.session) for seat in seats if seat is not idler)
    one.type(f"vote {name}")
    assert "idle for a minute" in one.prose and not one.table.question

    await idle.wait_for("waiting for you. The others can vote")
    await one.wait_for(f"Waiting for {name} (idle)")
    one.type("vote")
    assert "Vote to go on" in one.prose
    with mock.patch.object(waiting, "IDLE_AFTER", 3600):
        await one.wait_for(f"{name}'s turn.")
        assert not one.table.question

    for voter in (one, other):
        await voter.wait_for(f"Waiting for {name} (idle)")
        await idle.wait_for("Make a move to keep your seat")
        voter.type("vote")
        voter.press("y")
        await idle.wait_for("voted to go on without you")
    await one.wait_for(f"The game goes on without {name}")
    assert f"{name} (left behind)" in one.prose
    await idle.wait_for("The others voted to go on without you")
    told = " ".join(line.text for line in idle.table.log.lines)
    assert "your hand has changed" not in told and "You leave" not in told
    assert ": your turn" not in idle.prose and f"{name} (left behind)" in idle.prose
    assert "rematch" not in idle.screen.completions("")
    assert idle.screen.completions("wa") == ["wait"]
