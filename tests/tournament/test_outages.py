"""An organiser or an entrant whose network, disk or files fail."""

import asyncio
import os
from unittest import mock

import pytest

from harness.lan.room import playing, refusal
from harness.tournament.club import SCRIPT, enter, in_round, one_result, organise, resume, rulings
from p2pspite.common.errors import SpiteError
from p2pspite.lan.find.unfinished import resumable_games, unfinished_games
from p2pspite.present.standings import tournament_status
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.storage.home import StorageError
from p2pspite.storage.journal import Journal
from p2pspite.storage.lan_record import records_of
from p2pspite.tournament.log import folder as disk
from p2pspite.tournament.log.folder import setup_path
from p2pspite.tournament.organiser.organiser import Organiser
from p2pspite.tournament.resumable import forget_tournament, unfinished_tournaments

NAMES = ("ann", "bob", "cy")


async def under_way(hall, rounds=2, **chosen):
    organiser = organise(hall, 4, rounds, **{"pace": 0.2, **SCRIPT, **chosen})
    seats = [enter(hall, name, code=chosen.get("code"), **SCRIPT) for name in NAMES]
    await seats[0].until(lambda: seats[0].events("move"))
    return organiser, seats


async def all_play_every_round(*seats, rounds=2):
    players = await one_result(*seats)
    assert [each["games"] for each in players.values()] == [rounds] * 4 and not rulings(seats[0])


@pytest.mark.parametrize("kept", [0, 1])
@playing
async def test_an_organiser_who_is_cut_off_from_most_entrants_decides_nothing(hall, kept):
    organiser, seats = await under_way(hall)
    for name in NAMES[kept:]:
        hall.network.cut(hall.machine("org"), hall.machine(name))
    await asyncio.sleep(200)
    assert not rulings(organiser) and organiser.state.tournament.round == 1
    assert "out of reach" in organiser.state.trouble
    assert all("link to the organiser" in seat.state.trouble for seat in seats[kept:])
    hall.network.cuts.clear()
    await all_play_every_round(organiser, *seats)


@playing
async def test_with_too_few_left_it_waits_until_a_person_ends_it(hall):
    organiser, seats = await under_way(hall, 3, unattended=False)
    for seat in seats:
        seat.session.do(commands.Leave())
    await asyncio.sleep(300)
    assert "Too few are left" in tournament_status(organiser.state.tournament).text
    organiser.session.do(commands.Finish())
    assert organiser.state.trouble == "Ending the tournament."
    await organiser.until(lambda: organiser.state.tournament.winners)
    assert organiser.state.tournament.warning == "The organiser ended it after 1 of 3 rounds."


@playing
async def test_a_person_can_end_it_in_mid_round_and_nobody_wins_an_unfinished_game(hall):
    organiser, seats = await under_way(hall, pace=2)
    with pytest.raises(SpiteError, match="Only the organiser"):
        seats[0].session.do(commands.Finish())
    organiser.session.do(commands.Finish())
    for seat in seats:
        await seat.until(lambda seat=seat: all(t.outcome for t in seat.state.tournament.tables))
        assert "starts in" not in tournament_status(seat.state.tournament).text
    assert not any(each["points"] for each in (await one_result(organiser, *seats)).values())
    assert seats[0].session.life.store.is_final


@playing
async def test_an_early_end_holds_though_the_organiser_crashes_before_it_is_signed(hall):
    organiser, seats = await under_way(hall, pace=2)
    with mock.patch.object(Organiser, "_finish_once_endorsed"):
        organiser.session.do(commands.Finish())
        await organiser.until(lambda: organiser.state.tournament.rulings)
        await hall.crash("org", organiser)
    await one_result(organise(hall, 4, 2, **SCRIPT), *seats)
    store = seats[0].session.life.store
    assert len(store.log.rounds) == 1 and store.is_final


@playing
async def test_it_comes_back_whatever_setting_has_changed_and_however_late(hall):
    organiser, seats = await under_way(hall, code="fig")
    await hall.crash("org", organiser)
    for path in hall.machine("org").boot.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    again = organise(hall, 6, 5, pace=1, table="another", **SCRIPT)
    await all_play_every_round(again, *seats)
    assert "goes on, as it was set up" in again.notices


@playing
async def test_an_organisers_damaged_log_is_named_and_any_entrants_copy_mends_it(hall):
    organiser, seats = await under_way(hall)
    await hall.crash("org", organiser)
    (log,) = hall.machine("org").boot.folder.glob("tournaments/*/tournament.log")
    log.write_bytes(log.read_bytes().replace(b"ann", b"Ann"))
    with pytest.raises(SpiteError, match=r"tournament\.log.*damaged.*copy.*--forget"):
        organise(hall, 4, pace=0.2, **SCRIPT)
    log.write_bytes((seats[0].session.life.store.folder / log.name).read_bytes())
    setup_path(log.parent).write_bytes(b"p2pspite organiser 1\nrubbish")
    with pytest.raises(SpiteError, match=r"\.organiser is damaged"):
        resume(hall, "org")
    again = organise(hall, 4, pace=0.2, **SCRIPT)
    await all_play_every_round(again, *seats)
    assert ".organiser was damaged" in again.notices


@pytest.mark.parametrize("pattern", ["*/tournament.log", "*/*.spite", "*.entrant"])
@playing
async def test_an_entrants_damaged_file_is_named_and_costs_nothing(hall, pattern):
    organiser, seats = await under_way(hall, pace=0.5)
    await seats[0].until(lambda: len(seats[0].events("dealt")) == 2)
    await hall.crash("ann", seats[0])
    path = min((hall.machine("ann").boot.folder / "tournaments").glob(pattern))
    path.write_bytes(path.read_bytes()[:40] + b"!" + path.read_bytes()[41:])
    seats[0] = resume(hall, "ann", **SCRIPT)
    await all_play_every_round(organiser, *seats)
    assert f"{path} is damaged" in seats[0].notices


@playing
async def test_a_game_whose_journal_is_lost_is_never_begun_again(hall):
    organiser, seats = await under_way(hall, 1)
    await hall.crash("ann", seats[0])
    for journal in hall.machine("ann").boot.folder.glob("journals/*"):
        journal.unlink()
    seats[0] = resume(hall, "ann", **SCRIPT)
    await one_result(organiser, *seats)
    assert "(ann did not move)" in rulings(organiser)[0] and not seats[0].events("full")


@playing
async def test_resuming_an_entrants_game_or_her_rest_resumes_the_whole_with_no_mdns(hall):
    organiser = organise(hall, 4, 2, pace=0.5, code="fig", announce=False, **SCRIPT)
    there = {"code": "fig", "announce": False, **SCRIPT}
    seats = [enter(hall, name, await organiser.address(), **there) for name in NAMES]
    await seats[0].until(lambda: seats[0].events("move"))
    await hall.crash("ann", seats[0])
    with hall.on("ann"):
        assert unfinished_games() and not resumable_games()
    seats[0] = resume(hall, "ann", **SCRIPT)
    await seats[0].until(lambda: seats[0].state.ending)
    await seats[0].reach(Stage.STANDINGS)
    await seats[0].quit()
    seats[0] = resume(hall, "ann", **SCRIPT)
    await all_play_every_round(organiser, *seats)
    for name in ("org", *NAMES):
        with hall.on(name):
            assert not unfinished_tournaments()


@playing
async def test_a_forgotten_one_is_offered_no_more_and_keeps_its_folder(hall):
    organiser, _ = await under_way(hall)
    await hall.crash("org", organiser)
    with hall.on("org"):
        (tournament,) = unfinished_tournaments()
        assert tournament.id == organiser.session.life.store.log.id.hex()[:8]
        forget_tournament(tournament)
        assert not (unfinished_tournaments() or unfinished_games()) and tournament.folder.exists()


@playing
async def test_an_organiser_who_has_dropped_out_stays_out(hall):
    organiser, seats = await under_way(hall, unattended=False)
    organiser.session.do(commands.Leave())
    await organiser.until(lambda: not organiser.state.tournament.is_entrant)
    await hall.crash("org", organiser)
    await one_result(resume(hall, "org", **SCRIPT), *seats)
    assert "org" not in str(
        seats[0].events("round")[1]["tables"] + [seats[0].events("round")[1]["bye"]]
    )


@playing
async def test_the_organisers_bots_say_that_the_disk_is_full_and_then_play_on(hall):
    organiser = organise(hall, 4, 1, plays=False, unattended=True, pace=0.5, bots=["greedy"] * 4)
    await in_round(organiser, 1)
    await asyncio.sleep(3)
    with mock.patch.object(Journal, "append", side_effect=StorageError("The disk is full.")):
        await asyncio.sleep(6)
    await all_play_every_round(organiser, rounds=1)
    assert "keeps trying. The disk is full." in organiser.notices


@playing
async def test_a_script_whose_opponent_is_the_dead_organiser_gives_up(hall):
    organiser, seats = await under_way(hall)
    await hall.crash("org", organiser)
    for seat in seats:
        assert "The organiser has gone" in await refusal(seat)


@playing
async def test_with_all_who_are_tied_away_there_is_no_play_off(hall):
    organiser = organise(
        hall, 6, 1, plays=False, plays_off=True, unattended=True, pace=3, patience=0
    )
    seats = {name: enter(hall, name) for name in "abcdef"}
    await in_round(organiser, 1)
    for name, _ in organiser.events("round")[0]["tables"]:
        await hall.crash(name, seats[name])
    await asyncio.sleep(6)
    for table, (name, _) in enumerate(organiser.events("round")[0]["tables"]):
        organiser.session.do(commands.RuleOn(table, name))
    assert len(await one_result(organiser)) == 6 and len(organiser.events("round")) == 1


@playing
async def test_an_organiser_who_began_with_bots_alone_drops_no_latecomer_in_its_own_outage(hall):
    organiser = organise(hall, 3, 3, pace=0.5, bots=["greedy"] * 2, **SCRIPT)
    await in_round(organiser, 1)
    for name in NAMES:
        enter(hall, name, **SCRIPT)
    await organiser.until(lambda: len(organiser.state.tournament.standings) == 6)
    for name in NAMES:
        hall.network.cut(hall.machine("org"), hall.machine(name))
    await asyncio.sleep(200)
    assert not rulings(organiser) and organiser.state.tournament.round == 1


@pytest.mark.parametrize("has_ended", [False, True])
@playing
async def test_a_record_that_a_crash_kept_back_still_overrides_the_ruling(hall, has_ended):
    organiser, seats = await under_way(hall, pace=1)
    names = next(t for t in seats[0].events("round")[0]["tables"] if "org" not in t)
    one, other = (seats[NAMES.index(name)] for name in names)
    for seat in (one, other):
        seat.session.life.entrant._hand_in = mock.AsyncMock()
    await hall.crash("org", organiser)
    await asyncio.gather(one.ending(), other.ending())
    await asyncio.sleep(1)  # for the countersignatures
    for name, seat in zip(names, (one, other), strict=True):
        await hall.crash(name, seat)
    organiser = resume(hall, "org", **SCRIPT | {"unattended": False})
    await organiser.until(lambda: organiser.state.tournament)
    organiser.session.do(commands.RuleOn(seats[0].events("round")[0]["tables"].index(names), None))
    if has_ended:
        organiser.session.life.organiser.finish()
    await asyncio.sleep(8 if has_ended else 1)
    assert organiser.session.life.store.log.is_over == has_ended
    for name in names:
        resume(hall, name, **SCRIPT)
    await organiser.until(lambda: "A signed result overrides it" in rulings(organiser)[0])


@playing
async def test_an_old_record_that_cannot_be_read_does_not_stop_a_resume(hall):
    organiser, seats = await under_way(hall, pace=1)
    await in_round(organiser, 2)
    await hall.crash(NAMES[0], seats[0])
    with hall.on(NAMES[0]):
        deals = organiser.session.life.store.log.deals
        (record,) = (r for t in deals if t.round == 1 for r in records_of(deals[t][0].game_id))
    record.unlink()
    record.mkdir()
    back = resume(hall, NAMES[0], **SCRIPT)
    await back.task
    assert record.name in back.notices and back.events("standings")


@playing
async def test_an_entrant_who_cannot_store_the_end_says_so(hall):
    organiser, seats = await under_way(hall, rounds=1)
    own, write_log = seats[0].session.life.store, disk.write_log

    def write(folder, log):
        if log is own.log and log.finish:
            # The exchange would notice too, unless it is between two looks.
            own._listeners.remove(seats[0].session.life.entrant.contacts.exchange._to_tell.wake)
            raise StorageError("The disk is full.")
        write_log(folder, log)

    with mock.patch.object(disk, "write_log", write):
        await one_result(organiser)
        assert "disk is full" in await refusal(seats[0])
    assert not seats[0].events("standings")
