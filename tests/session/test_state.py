"""What a front end is given, and the one Spite window."""

import asyncio

import pytest

from harness.lan.room import play_out, playing
from p2pspite.bots.registry import load_bots
from p2pspite.rules import load_rules
from p2pspite.session import commands
from p2pspite.session.local import LocalSession, new_game
from p2pspite.session.saver import Saver
from p2pspite.session.states import Lobby
from p2pspite.session.window import HOLD_SECONDS, SpiteWindow
from p2pspite.storage.local_record import read_local_record


@playing
async def test_every_state_of_a_lan_table_is_frozen_and_has_only_its_own_stages_fields(hall):
    ann = hall.host(seats=2, pace=1)
    states = []
    ann.session.listen(lambda _: states.append(ann.state))
    await play_out(ann, await hall.join(ann, "bob"))
    assert len({state.stage for state in states}) >= 4
    assert all(0 <= (getattr(state, "window_left", 0) or 0) <= 1 for state in states)
    for state in states:
        with pytest.raises(AttributeError, match="immutable"):
            state.trouble = "changed"
    with pytest.raises(TypeError, match="ending"):
        Lobby(own=ann.state.own, table=ann.state.table, ending=ann.state.ending)


@pytest.mark.parametrize(("held_at", "left"), [(1, 19 + HOLD_SECONDS), (50, HOLD_SECONDS)])
def test_a_hold_gains_the_same_time_early_and_late(held_at, left):
    time = [0]
    window = SpiteWindow(lambda: time[0])
    window.open(20)
    time[0] = held_at
    window.hold()
    assert window.left == left
    window.open(20)
    assert window.left == 20


def test_a_second_copy_of_a_game_against_bots_goes_on_in_a_record_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    game = new_game(load_rules(), "Ann", ["greedy"], seed=1)
    game.write(finished=False)

    async def main():
        stale = Saver(game, pytest.fail)
        session = LocalSession(game, load_bots(), pace=0)
        session.listen(lambda _: session.state.ending and session.close())
        task = asyncio.create_task(session.run())
        await asyncio.sleep(0)
        session.do(commands.Autoplay("greedy"))
        await task
        stale.save(game, finished=False)
        await stale.finish()
        return stale.as_saved(game).path

    fork = asyncio.run(main())
    assert read_local_record(game.path).game().result and not read_local_record(fork).moves
