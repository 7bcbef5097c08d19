"""Players who crash, move or come late are told the truth, and nothing that they stored is lost."""

import asyncio
import shutil

import pytest

from harness.lan.room import play_out, playing, refusal
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.lan.find.unfinished import forget, games_with_id, unfinished_games
from p2pspite.lan.game.archive import Archive
from p2pspite.lan.game.completion import MAX_RECORDS_FROM_A_PEER
from p2pspite.lan.game.driver import Driver
from p2pspite.protocol.wire.frames import frame, header, read_frames
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.session.table import Presence
from p2pspite.session.window import HOLD_SECONDS
from p2pspite.storage.lan_record import audit_file


def presence(viewer, name):
    return viewer.state.seats[viewer.names.index(name)].presence


async def finish_without(name, *seats):
    for seat in seats:
        await seat.until(lambda seat=seat: seat.state.holdup.awaited)
        seat.session.do(commands.Vote(seat.state.holdup.awaited))
    found = await play_out(*seats)
    await asyncio.sleep(30)  # they linger, and then drop their journals
    assert [found.opening.name_of(peer) for peer in found.ledger.table.gone] == [name]
    return found


@playing
async def test_one_who_was_voted_off_and_resumes_leaves_the_finished_record_as_it_is(hall):
    ann, bob, cy = await hall.table("ann", "bob", "cy")
    await cy.quit()
    await finish_without("cy", ann, bob)
    await asyncio.gather(ann.quit(), bob.quit())
    stored = (path := ann.state.ending.record).read_bytes()

    await (cy := hall.resume()).reach(Stage.REJOINING)
    await cy.quit()
    assert path.read_bytes() == stored
    cy = hall.resume()
    assert (await cy.ending()).reason == "removed"
    await asyncio.sleep(1)
    assert audit_file(path).is_confirmed and not unfinished_games()


@pytest.mark.parametrize("other_table", ["lobby", "locked lobby", "game", "guest"])
@playing
async def test_one_who_resumes_is_told_that_the_other_is_at_another_table(hall, other_table):
    ann, bob = await hall.apart("ann", "bob")
    await hall.crash("bob", bob)
    await ann.quit()
    with hall.on("cy"):
        cy = hall.host("cy")
    with hall.on("ann"):
        ann = {
            "lobby": lambda: hall.host(),
            "locked lobby": lambda: hall.host(code="fox"),
            "game": lambda: hall.host(seats=2, bots=["greedy"]),
            "guest": lambda: hall.look("ann", "cy's table"),
        }[other_table]()
    await ann.until(lambda: ann.names)
    with hall.on("bob"):
        bob = hall.resume()
    await bob.until(lambda: "ann is at another table" in bob.status)
    await asyncio.sleep(60)
    assert bob.state.stage is Stage.REJOINING and presence(bob, "ann") is Presence.ELSEWHERE
    assert bob.notices.count("ann is at another table") == 1 and "came back" not in bob.notices
    assert "bob" not in ann.names + cy.names and "bob" not in ann.notices


@playing
async def test_a_player_at_another_table_is_not_present_and_can_be_voted_off(hall):
    ann, bob, cy = await hall.apart("ann", "bob", "cy")
    await hall.crash("cy", cy)
    with hall.on("cy"):
        hall.host("cy")
    await ann.until(lambda: presence(ann, "cy") is Presence.ELSEWHERE)
    await finish_without("cy", ann, bob)
    assert "came back" not in ann.notices


async def two_paused_games(hall):
    for other in ("bob", "cy"):
        for seat in await hall.apart("ann", other, table=f"with {other}"):
            await seat.quit()
        await asyncio.sleep(2)


@pytest.mark.parametrize("who_starts", ["ann", "bob"])
@playing
async def test_of_several_games_resume_takes_the_one_whose_players_are_there(hall, who_starts):
    await two_paused_games(hall)
    seats = []
    for name in sorted(["ann", "bob"], key=who_starts.__ne__):
        with hall.on(name):
            seats.append(hall.resume())
        await asyncio.sleep(3)
    assert (await play_out(*seats)).opening.terms.table == "with bob"


@playing
async def test_with_nobody_to_be_found_it_takes_the_newest_and_any_can_be_chosen(hall):
    await two_paused_games(hall)
    with hall.on("ann"):
        newer, older = unfinished_games()
        assert (newer.table, older.players) == ("with cy", ["ann", "bob"])
        for games, table in [((), "with cy"), (games_with_id(older.id.upper()), "with bob")]:
            await (ann := hall.resume(games)).reach(Stage.REJOINING)
            assert ann.state.table.name == table
            await ann.quit()
        assert [game.id for game in unfinished_games()] == [newer.id, older.id]


@playing
async def test_a_game_that_crashed_can_be_forgotten_and_leaves_its_record(hall):
    _, bob = await hall.apart("ann", "bob")
    with hall.on("bob"), pytest.raises(SpiteError, match="in use by another"):
        forget(*unfinished_games())
    await hall.crash("bob", bob)
    with hall.on("bob"):
        found = audit_file(forget(*unfinished_games()))
        assert not unfinished_games()
    assert found.ledger.head.height > 3 and found.sealed_by == 1


@pytest.mark.parametrize("loss", ["identity", "journal"])
@playing
async def test_a_game_that_cannot_be_resumed_can_still_be_forgotten(hall, loss):
    _, bob = await hall.apart("ann", "bob")
    await hall.crash("bob", bob)
    with hall.on("bob"):
        (game,) = unfinished_games()
        if loss == "identity":
            shutil.rmtree(game.path.parents[1] / "identities")
        else:
            game.path.write_bytes(b"rubbish")
        kept = forget(*games_with_id(game.id))
        assert not unfinished_games()
    assert audit_file(kept).is_whole if loss == "identity" else kept.read_bytes() == b"rubbish"


@pytest.mark.parametrize("then", ["lobby", "game"])
@pytest.mark.parametrize("is_voted_off", [True, False], ids=["voted off", "before the last move"])
@playing
async def test_a_game_that_the_others_finished_is_completed_from_their_record(
    hall, monkeypatch, is_voted_off, then
):
    monkeypatch.setattr("p2pspite.lan.game.archive.PART_SIZE", 20_000)
    hall.rules = hall.rules_with(
        second_deck={}, deck={"numbers": 9}
    )  # with no Spites, nobody has to pass
    ann, bob, cy = await hall.apart("ann", "bob", "cy")
    if is_voted_off:
        await hall.crash("cy", cy)
        for seat in (ann, bob):
            seat.session.do(commands.Autoplay("greedy"))
        found = await play_out(ann, bob)
    else:
        journals = hall.machine("cy").boot.folder / "journals"
        (path,) = journals.iterdir()
        earlier = path.read_bytes()
        found = await play_out(ann, bob, cy)
        await asyncio.sleep(30)
        await cy.quit()
        shutil.rmtree(journals.with_name("records"))
        path.write_bytes(earlier)
    await asyncio.sleep(30)
    await asyncio.gather(ann.quit(), bob.quit())
    with hall.on("bob"):
        hall.host("bob", **{"seats": 2, "bots": ["greedy"]} if then == "game" else {})
    with hall.on("cy"):
        ending = await (cy := hall.resume()).ending()
        await asyncio.sleep(30)
        assert not unfinished_games()
    assert (ending.reason == "removed") == is_voted_off
    assert audit_file(ending.record).ledger.head.hash == found.ledger.head.hash
    assert not audit_file(ending.record).cheats


@playing
async def test_junk_for_a_record_is_fetched_only_a_few_times_and_never_reaches_the_node(
    hall, monkeypatch
):
    ann, bob = await hall.apart("ann", "bob")
    await asyncio.gather(ann.quit(), bob.quit())
    (record,) = hall.folder.glob("ann/records/*")
    opening, *_ = (item for item, _ in read_frames(record.read_bytes(), "record", 3))
    junk, asked = header("record", 3) + frame(opening) + frame(["entry", []]) * 5000, []
    monkeypatch.setattr(Archive, "part", lambda *given: asked.append(given) or junk)
    monkeypatch.setattr(Driver, "receive", lambda *_: pytest.fail("the node was told junk"))
    with hall.on("ann"):
        hall.host()
    with hall.on("bob"):
        bob = hall.resume()
    await asyncio.sleep(120)
    assert len(asked) == MAX_RECORDS_FROM_A_PEER and bob.state.stage is Stage.REJOINING


@playing
async def test_a_record_is_given_only_to_its_players(hall):
    ann, bob = await hall.apart("ann", "bob")
    opening = (await play_out(ann, bob)).opening
    archive, member = Archive(None, None), opening.members[1].key
    with hall.on("ann"):
        assert archive.part(opening.game_id, member, 0).startswith(b"p2pspite record")
        assert archive.part(opening.game_id, Identity().key, 0) == b""
        assert archive.part(bytes(32), member, 0) == b""


@playing
async def test_join_looks_for_its_whole_time_when_the_network_comes_late(hall):
    with hall.on("ann"):
        hall.host()
    hall.machine("bob").is_plugged_in = False
    with hall.on("bob"):
        bob = hall.look("bob")
    await asyncio.sleep(12)
    assert "not on a network" in bob.state.trouble
    hall.machine("bob").is_plugged_in = True
    await bob.reach(Stage.LOBBY)


@playing
async def test_join_goes_on_looking_when_the_table_that_it_saw_is_gone_for_a_moment(hall):
    with hall.on("ann"):
        hall.host()
    with hall.on("bob"):
        bob = hall.look("bob")
    for is_plugged_in in (False, True):
        await asyncio.sleep(1)
        hall.machine("bob").is_plugged_in = is_plugged_in
    await bob.reach(Stage.LOBBY)


@pytest.mark.parametrize("table", [None, "ANN'S TABLE"])
@playing
async def test_join_takes_a_player_back_to_their_own_game_before_any_open_table(hall, table):
    ann, bob = await hall.apart("ann", "bob")
    hand = bob.state.view.hand
    await hall.crash("bob", bob)
    await ann.until(lambda: presence(ann, "bob") is Presence.DROPPED)
    hall.machine("ann").readdress()
    with hall.on("cy"):
        hall.host("cy")
    with hall.on("bob"):
        bob = hall.look("bob", table)
    await bob.reach(Stage.PLAYING)
    assert bob.state.view.hand == hand
    await play_out(ann, bob)
    assert ann.notices.count("bob came back") == 1


@playing
async def test_join_passes_over_an_old_game_whose_host_has_a_new_table(hall):
    for seat in await hall.apart("ann", "bob"):
        await seat.quit()
    with hall.on("ann"):
        hall.host(table="New")
    with hall.on("bob"):
        await (bob := hall.look("bob")).reach(Stage.LOBBY)
    assert bob.state.table.name == "New"


@playing
async def test_join_points_to_resume_when_nobody_else_is_back(hall):
    for seat in await hall.apart("ann", "bob"):
        await seat.quit()
    with hall.on("bob"):
        assert "run `p2pspite resume`" in await refusal(hall.look("bob"))


@playing
async def test_a_long_wait_for_a_lost_player_is_not_blamed_on_the_one_whose_turn_it_is(hall):
    seats = await hall.table("ann", "bob")
    gone, mover = sorted(seats, key=lambda seat: seat.has_the_turn)
    await gone.quit()
    await asyncio.sleep(700)
    assert not mover.state.holdup.overdue
    assert "(quit). Too few" in mover.status
    mover.session.do(commands.Choose(mover.state.view.legal[0]))
    assert "waits for the others" in mover.status


async def lobby(hall):
    with hall.on("ann"):
        ann = hall.host(seats=3)
    with hall.on("bob"):
        bob = await hall.join(ann, "bob")
    await bob.reach(Stage.LOBBY)
    return ann, bob


@playing
async def test_guests_hear_within_five_seconds_that_the_host_has_died(hall):
    ann, bob = await lobby(hall)
    died = clock.now()
    await hall.crash("ann", ann, resets=False)
    await bob.until(lambda: "Lost the link to ann, the host" in bob.state.trouble)
    assert clock.now() - died < 5 and "Lost the link to the host" in bob.notices
    assert "lost for 20 seconds" in await refusal(bob)


@pytest.mark.parametrize("who", ["ann", "bob"])
@playing
async def test_a_lobby_rides_out_a_new_address(hall, who):
    ann, bob = await lobby(hall)
    hall.machine(who).readdress()
    await bob.until(lambda: bob.state.trouble)
    await bob.until(lambda: not bob.state.trouble)
    await asyncio.sleep(30)
    assert ann.names == bob.names == ["ann", "bob"]
    assert hall.machine("ann").address in ann.state.join_command


@playing
async def test_a_guest_whose_seat_went_while_its_link_was_down_is_told_so_at_once(hall):
    ann, bob = await lobby(hall)
    hall.machine("bob").is_plugged_in = False
    await ann.until(lambda: ann.names == ["ann"])
    ann.session.do(commands.AddBot("greedy"))
    ann.session.do(commands.AddBot("greedy"))
    await ann.reach(Stage.PLAYING)
    hall.machine("bob").is_plugged_in = True
    assert "its game has started" in await refusal(bob)


@playing
async def test_a_copy_of_the_hosts_data_folder_is_given_advice(hall):
    ann, _ = await lobby(hall)
    shutil.copytree(hall.folder / "ann", hall.folder / "copy")
    with hall.on("copy"):
        assert "delete its `identities` folder" in await refusal(await hall.join(ann, "twin"))


@playing
async def test_an_early_hold_gains_its_whole_time_for_everyone(hall):
    seats = await hall.apart("ann", "bob", pace=20)
    closes = clock.now() + seats[0].has("window_left")
    seats[0].session.do(commands.Hold())
    await seats[1].until(lambda: "ann holds the table" in seats[1].notices)
    for seat in seats:
        await seat.until(lambda seat=seat, before=seat.state: seat.state is not before)
        assert clock.now() + seat.has("window_left") == pytest.approx(
            closes + HOLD_SECONDS, abs=0.1
        )


@playing
async def test_with_no_person_at_it_a_seat_that_rejoins_alone_gives_up_and_keeps_the_game(hall):
    hall.rules = hall.rules_with(second_deck={})
    seats = await hall.apart("ann", "bob")
    active = next(seat for seat in seats if seat.has_the_turn)
    await asyncio.gather(*(seat.quit() for seat in seats))
    with hall.on(active.names[active.state.view.seat]):
        back = hall.resume(unattended=True, autoplay="greedy")
        await back.task
        assert back.state.ending.reason == "abandoned" and unfinished_games()


@playing
async def test_two_who_each_open_the_rematch_end_up_at_one_table(hall):
    ann, bob = await hall.apart("ann", "bob")
    await play_out(ann, bob)
    await asyncio.sleep(5)
    hall.machine("ann").is_plugged_in = False
    await asyncio.sleep(10)
    bob.session.do(commands.Rematch())
    await bob.reach(Stage.LOBBY)
    hall.machine("ann").is_plugged_in = True
    await ann.until(lambda: "bob wants a rematch" in ann.notices)
    ann.session.do(commands.Rematch())
    await bob.until(lambda: bob.names == ["bob", "ann"])
