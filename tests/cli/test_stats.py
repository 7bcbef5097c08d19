import asyncio
import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec import structs

from harness.bots.workshop import SAMPLES
from harness.lan.room import play_out, playing
from p2pspite.bots.registry import builtin_bots, load_bots
from p2pspite.cli import main
from p2pspite.console.columns import as_lines
from p2pspite.console.front import FullScreen
from p2pspite.lan.find.unfinished import forget, unfinished_games
from p2pspite.present.history import open_statistics
from p2pspite.review.history import History
from p2pspite.review.next_level import suggestion
from p2pspite.review.replay import replay_of
from p2pspite.rules import Game
from p2pspite.rules.rulefile import extend
from p2pspite.session import commands
from p2pspite.session.local import LocalSession, new_game
from p2pspite.storage import record_index
from p2pspite.storage.cache import FILE_NAME
from p2pspite.storage.local_record import LocalRecord
from p2pspite.storage.record_index import RecordIndex
from p2pspite.storage.saved_game import saved_game, saved_games
from p2pspite.storage.settings import Settings


async def on_the_screen():
    open_statistics(console := FullScreen(Settings(), builtin_bots()))
    await console.finish()
    return as_lines(console.stack[0].items)


def stats(capsys, *words):
    capsys.readouterr()
    assert main(["stats", *words]) == 0
    out = capsys.readouterr().out
    return json.loads(out) if "--json" in words else out


def local_game(folder, name, seed, **changes):
    game, moves = Game(rules := extend({"extends": "twelves", **changes}), 2, seed), []
    while not game.result:
        moves.append(move := game.legal_moves()[0])
        game.apply(move)
    LocalRecord(rules, ("me", "greedy"), seed, moves).write(folder / "records" / name)
    return game.result.winner


async def by_hand(*seats):
    """The people themselves play to the end."""

    async def play(seat):
        while not seat.state.ending:
            if (view := seat.state.view) and view.legal and view.active == view.seat:
                seat.session.do(commands.Choose(view.legal[0]))
            await asyncio.sleep(0.1)

    await asyncio.gather(*map(play, seats))


@playing
async def test_people_are_told_apart_by_key_and_a_game_counts_once(hall, capsys, monkeypatch):
    rules, wins = hall.rules_with(turn_limit=20), 0
    for machine in ("one", "one", "two"):
        with hall.on("ann"):
            ann = hall.host("ann", seats=2, rules=rules)
        with hall.on(machine):
            bob = await hall.join(ann, "bob")
        await by_hand(ann, bob)
        wins += ann.state.ending.winner == ann.state.own_seat
        with hall.on(machine):
            assert replay_of(bob.state.ending.record).own_seat == bob.state.own_seat
        await ann.quit()
        await bob.quit()
    record = ann.state.ending.record
    shutil.copy(bob.state.ending.record, record.with_name("copy.spite"))
    record.with_name("broken.spite").write_bytes(record.read_bytes()[:-300] + bytes(300))
    with hall.on("ann"):
        found = stats(capsys, "--json")
        assert found["games"] == 3
        rows = sorted((player["name"], player["games"]) for player in found["players"])
        assert rows == [("ann", 3), ("bob", 1), ("bob", 2)]
        ratings = [player["rating"] for player in found["players"]]
        assert ratings == sorted(ratings, reverse=True) and len(set(ratings)) > 1
        assert sum(met["wins"] for met in found["head_to_head"]) == wins
        assert "You against people" in stats(capsys) and main(["stats", "BOB"]) == 2
        bob = found["head_to_head"][0]["fingerprint"]
        assert bob in capsys.readouterr().err and "bob against" in stats(capsys, bob)

        assert found["unreadable"] == [str(record.with_name("broken.spite"))]
        record.with_name("broken.spite").unlink()
        found["unreadable"] = []
        monkeypatch.setattr(record_index, "audit_file", None)
        assert stats(capsys, "--json") == found
        index = RecordIndex()
        for name, file in index.read.items():
            if game := file.summary:
                seats = tuple(seat._replace(has_signed=seat.name == "ann") for seat in game.seats)
                index.read[name] = file._replace(summary=structs.replace(game, seats=seats))
        assert not History(index).players


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    return tmp_path


def test_games_against_bots_count_and_the_arenas_do_not(home, capsys):
    assert stats(capsys, "--json") == {
        "games": 0,
        "players": [],
        "head_to_head": [],
        "unreadable": [],
    }
    winners = [local_game(home, f"2026-01-0{n}-120000-bots-00.spite", n) for n in (1, 2, 3)]
    local_game(home, "arena-1.spite", 4)
    (met,) = stats(capsys, "--json")["head_to_head"]
    assert (met["name"], met["bot"], met["games"]) == ("greedy", True, 3)
    assert (met["wins"], met["losses"]) == (winners.count(0), winners.count(1))
    assert main(["stats", "nobody"]) == 2


@pytest.mark.parametrize("damage", ["file", "row", "nothing"])
def test_the_index_gives_what_a_fresh_look_would(home, capsys, damage):
    for day in (2, 4, 1, 5):
        local_game(home, f"2026-01-0{day}-120000-bots-00.spite", day)
        stats(capsys)
    local_game(home, "2026-01-02-120000-bots-00.spite", 9)
    if damage == "file":
        (home / FILE_NAME).write_bytes(b"rubbish" * 1000)
    elif damage == "row":
        with closing(sqlite3.connect(home / FILE_NAME)) as database, database:
            database.execute("UPDATE answers SET answer = x'c1'")
    indexed = stats(capsys, "--json")
    (home / FILE_NAME).unlink()
    assert indexed == stats(capsys, "--json") and indexed["games"] == 4


def test_no_flipped_bit_in_the_index_changes_an_answer(home, capsys):
    for day in (1, 2, 3):
        local_game(home, f"2026-01-0{day}-120000-bots-00.spite", day, stack_size=1)
    truth, sound, rng = stats(capsys, "--json"), (home / FILE_NAME).read_bytes(), random.Random(1)
    in_use = [at for at in range(len(sound)) if any(sound[max(0, at - 2) : at + 3])]
    for at in rng.sample(in_use, 300):
        flipped = bytes([sound[at] ^ 1 << rng.randrange(8)])
        (home / FILE_NAME).write_bytes(sound[:at] + flipped + sound[at + 1 :])
        assert stats(capsys, "--json") == truth == stats(capsys, "--json"), at


def test_a_damaged_record_is_named_with_what_to_do_though_it_was_once_sound(home, capsys):
    local_game(home, "2026-01-01-120000-bots-00.spite", 1)
    assert stats(capsys, "--json")["games"] == 1
    (path,) = (home / "records").iterdir()
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b'"me"', b'"mu"'))
    if os.name != "nt":  # which keeps no time of the last change
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    (cut := path.with_name("cut.spite")).write_bytes(
        (SAMPLES / "record-1.spite").read_bytes()[:999]
    )
    found = stats(capsys, "--json")
    assert (found["games"], found["unreadable"]) == (0, [str(path), str(cut)])
    cut.write_bytes((SAMPLES / "record-2.spite").read_bytes()[:-9])  # its proof of a cheat is whole
    assert rows(capsys)["west"] == (1, 0, 0)
    for words in (stats(capsys), "\n".join(asyncio.run(on_the_screen()))):
        assert str(path) in words and "stops part-way" in words and "or delete it" in words


def rows(capsys):
    players = stats(capsys, "--json")["players"]
    return {p["name"]: (p["games"], p["wins"], p["abandoned"]) for p in players}


def rows_on(hall, name, capsys):
    with hall.on(name):
        return rows(capsys)


async def leave(seat):
    seat.session.do(commands.Leave())
    await seat.task


@playing
async def test_leaving_is_a_loss_in_both_folders(hall, capsys):
    ann, bob = await hall.apart("ann", "bob")
    await leave(bob)
    await ann.ending()
    for name in ("ann", "bob"):
        assert rows_on(hall, name, capsys) == {"ann": (1, 1, 0), "bob": (1, 0, 0)}


@playing
async def test_a_leaver_has_lost_though_the_rest_play_on_out_of_sight(hall, capsys):
    ann, bob, cy = await hall.apart("ann", "bob", "cy")
    await leave(cy)
    assert rows_on(hall, "cy", capsys) == {"ann": (0, 0, 0), "bob": (0, 0, 0), "cy": (1, 0, 0)}
    await by_hand(ann, bob)
    assert rows_on(hall, "ann", capsys)["cy"] == (1, 0, 0)


@playing
async def test_a_lan_game_on_autoplay_is_the_bots_in_both_folders(hall, capsys):
    ann, bob = await hall.apart("ann", "bob")
    ann.session.do(commands.Autoplay("greedy"))
    await by_hand(bob)
    await asyncio.sleep(30)
    await asyncio.gather(ann.quit(), bob.quit())
    assert rows_on(hall, "ann", capsys) == (found := rows_on(hall, "bob", capsys))
    assert {name: row[0] for name, row in found.items()} == {"greedy": 1, "bob": 1}


def on_turn_first(seats):
    seats = sorted(seats, key=lambda seat: not seat.has_the_turn)
    return [(seat, seat.names[seat.state.own_seat]) for seat in seats]


@playing
async def test_walking_away_is_abandoned_in_both_folders_once_it_is_for_good(hall, capsys):
    (walker, gone), (stayer, here) = on_turn_first(await hall.apart("ann", "bob"))
    await walker.quit()
    await stayer.until(lambda: stayer.has("is_alone"))
    assert rows_on(hall, gone, capsys) == {} == rows_on(hall, here, capsys)
    await leave(stayer)
    with hall.on(gone):
        forget(*unfinished_games())
    for name in (gone, here):
        assert rows_on(hall, name, capsys) == {gone: (0, 0, 1), here: (0, 0, 0)}
    (note,) = (hall.folder / here / "holdups").iterdir()
    note.write_text("{")
    with hall.on(here):
        assert stats(capsys, "--json")["unreadable"] == [str(note)]


@pytest.mark.parametrize("has_spites", [True, False])
@playing
async def test_one_who_vanishes_on_her_turn_cannot_pin_it_on_her(hall, capsys, has_spites):
    hall.rules = hall.rules if has_spites else hall.rules_with(second_deck={})
    (stayer, here), (walker, gone) = on_turn_first(await hall.apart("ann", "bob"))
    await walker.quit()
    await stayer.until(lambda: stayer.has("is_alone"))
    await leave(stayer)
    assert rows_on(hall, here, capsys) == {gone: (0, 0, 1), here: (0, 0, 0)}


@playing
async def test_a_watcher_who_goes_home_blames_nobody(hall, capsys):
    ann, _ = await hall.apart("ann", "bob")
    with hall.on("eve"):
        eve = hall.watch("eve", await ann.address())
    await eve.until(lambda: eve.state.view)
    await eve.quit()
    assert list((hall.folder / "eve" / "records").iterdir())
    assert rows_on(hall, "eve", capsys) == {}


def against_bots(act, *bots, game=None):
    """Run a session until `act`, which is called again and again, has closed it."""

    async def run():
        rules = extend({"stack_size": 3})
        session = LocalSession(game or new_game(rules, "me", bots, 5), load_bots(), pace=0)
        task = asyncio.create_task(session.run())
        while not task.done():
            await asyncio.sleep(0)
            act(session)
        await task

    asyncio.run(run())


def a_move_and_then(command):
    moves = []

    def act(session):
        if moves == [1]:
            moves.append(session.do(commands.Leave()) if command == "leave" else session.close())
        elif not moves and (view := session.state.view) and view.legal and view.active == 0:
            session.do(commands.Choose(view.legal[0]))
            moves.append(1)

    return act


def test_leaving_bots_is_a_loss_and_forgetting_a_game_abandons_it(home, capsys):
    against_bots(a_move_and_then("leave"), "greedy")
    assert rows(capsys) == (left := {"me": (1, 0, 0), "greedy": (1, 1, 0)})
    assert suggestion()[1] == "you won 0 of your last 1 against greedy"
    against_bots(a_move_and_then("close"), "greedy")
    assert rows(capsys) == left
    against_bots(lambda session: session.close(), "greedy")  # a deal that is never played
    assert rows(capsys) == left
    for game in saved_games():
        game.forget()
    assert rows(capsys) == left | {"me": (1, 0, 1)}
    against_bots(a_move_and_then("leave"), "random", "random")
    assert rows(capsys) == left | {"me": (2, 0, 1), "random": (0, 0, 0)}


def test_a_game_that_ended_here_against_bots_is_not_checked_again(home):
    against_bots(a_move_and_then("leave"), "greedy")
    (file,) = (index := RecordIndex()).read.values()
    assert not index.unread and file.summary == record_index._summary_of(file.path)


@pytest.mark.parametrize("leaves", [False, True])
@playing
async def test_nor_is_one_that_was_played_on_the_lan(hall, leaves):
    ann, bob = await hall.apart("ann", "bob")
    if leaves:
        bob.session.do(commands.Leave())
        await bob.task
    await play_out(*[ann, bob][: 2 - leaves])
    for name in ("ann", "bob"):
        with hall.on(name):
            (file,) = (index := RecordIndex()).read.values()
            assert not index.unread and file.summary == record_index._summary_of(file.path)


def test_a_game_that_a_bot_mostly_played_is_the_bots_across_a_resume(home, capsys):
    def nearly_all(session):
        if session.state.view and session.state.view.stack_size <= 1:
            session.close()
        elif session.state.view and not session.state.own.autoplay:
            session.do(commands.Autoplay("planner"))

    against_bots(nearly_all, "greedy")
    against_bots(a_move_and_then("leave"), game=saved_game())
    assert {name: row[0] for name, row in rows(capsys).items()} == {"planner": 1, "greedy": 1}
    assert suggestion() is None


def test_a_record_says_whose_game_it_is_whatever_its_file_is_called(home, capsys):
    (records := home / "records").mkdir()
    shutil.copy(SAMPLES / "local-record-v2.spite", records / "mine.spite")
    shutil.copy(SAMPLES / "local-record-v2.spite", records / "a copy.spite")
    arena = ["arena", "greedy", "random", "--seed", "1", "--save", "1", "--record"]
    assert main([*arena, str(records / "2026-01-01-120000-bots-00.spite")]) == 0
    assert rows(capsys) == {"Ann": (1, 0, 0), "greedy": (1, 1, 0)}
