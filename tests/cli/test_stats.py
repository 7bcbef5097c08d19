import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec import structs

from p2pspite.cli import main
from p2pspite.review.history import History
from p2pspite.review.replay import replay_of
from p2pspite.rules import Game, load_rules
from p2pspite.storage import record_index
from p2pspite.storage.local_record import LocalRecord
from p2pspite.storage.record_index import FILE_NAME, RecordIndex
from tests.lan.room import play_out, playing


def stats(capsys, *words):
    capsys.readouterr()
    assert main(["stats", *words]) == 0
    out = capsys.readouterr().out
    return json.loads(out) if "--json" in words else out


def local_game(folder, name, seed):
    game, moves = Game(rules := load_rules("twelves"), 2, seed), []
    while not game.result:
        moves.append(move := game.legal_moves()[0])
        game.apply(move)
    LocalRecord(rules, ("me", "greedy"), seed, moves).write(folder / "records" / name)
    return game.result.winner


@playing
async def test_people_are_told_apart_by_key_and_a_game_counts_once(hall, capsys, monkeypatch):
    rules, wins = hall.rules_with(turn_limit=20), 0
    for machine in ("one", "one", "two"):
        with hall.on("ann"):
            ann = hall.host("ann", seats=2, rules=rules)
        with hall.on(machine):
            bob = await hall.join(ann, "bob")
        await play_out(ann, bob)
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
    assert stats(capsys, "--json") == {"games": 0, "players": [], "head_to_head": []}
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
            database.execute("UPDATE records SET summary = x'c1'")
            database.execute("UPDATE notes SET note = x'c1'")
    indexed = stats(capsys, "--json")
    (home / FILE_NAME).unlink()
    assert indexed == stats(capsys, "--json") and indexed["games"] == 4
