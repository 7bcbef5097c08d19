import json
import random
from dataclasses import replace

import pytest

from harness.bots.workshop import SAMPLES
from p2pspite.review.replay import replay_local_record
from p2pspite.rules import Game, Kind, Move
from p2pspite.rules.rulefile import extend
from p2pspite.storage import local_record
from p2pspite.storage.local_record import (
    BadRecord,
    LocalRecord,
    is_local_record,
    read_local_record,
)

SAMPLE = SAMPLES / "local-record-v1.spite"


@pytest.fixture
def record():
    game, rng, moves = Game(extend({"stack_size": 2}), 2, 3), random.Random(1), []
    for _ in range(6):
        moves.append(rng.choice(game.legal_moves()))
        game.apply(moves[-1])
    return LocalRecord(game.rules, ("Zoë", "greedy"), 3, tuple(moves))


@pytest.fixture
def path(record, tmp_path):
    record.write(tmp_path / "game.spite")
    return tmp_path / "game.spite"


def test_the_sample_still_deals_and_ends_the_same():
    sample = read_local_record(SAMPLE)
    replay = replay_local_record(sample)
    assert replay.names == ("greedy", "random")
    assert (replay.ending.winner, replay.ending.reason) == sample.game().result == (0, "stack")
    made = [move for move in sample.moves if move.kind is not Kind.PASS]
    assert len(made) < len(sample.moves)
    assert [frame.events[0].move for frame in replay.frames[1:]] == made
    assert all(None not in event.cards for frame in replay.frames for event in frame.events)


def test_an_unfinished_game_reads_back(record, path):
    assert is_local_record(path) and read_local_record(path) == record
    assert replay_local_record(record).ending is None


def test_any_changed_byte_is_found(path):
    data = path.read_bytes()
    for index, byte in enumerate(data):
        path.write_bytes(data[:index] + bytes([byte ^ 1 << index % 8]) + data[index + 1 :])
        with pytest.raises(BadRecord):
            read_local_record(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_by_an_editor_reads_the_same(record, path, encoding):
    text = json.dumps(json.loads(path.read_text()), indent=2, ensure_ascii=False)
    path.write_text(f"\n{text}\n\n", encoding=encoding, newline="\r\n")
    assert is_local_record(path) and read_local_record(path) == record


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "damaged"),
        ("[" * 100_000, "damaged"),
        ("{}", "not a record"),
        ('{"format": "p2pspite local game", "version": 3}', "Upgrade"),
    ],
    ids=["empty", "deep", "other", "newer"],
)
def test_other_files_are_refused_with_the_reason(path, text, why):
    path.write_text(text)
    with pytest.raises(BadRecord, match=why):
        read_local_record(path)


def test_an_illegal_move_is_named(record, path):
    replace(record, moves=(*record.moves, Move.parse("malice p1"))).write(path)
    with pytest.raises(BadRecord, match="move 7 cannot be made"):
        read_local_record(path)


def test_names_are_cleaned(record, path):
    replace(record, names=("a\x1b[2J", "b")).write(path)
    assert read_local_record(path).names == ("a[2J", "b")


def test_what_cannot_be_read_is_refused(path, monkeypatch):
    for other in (path.parent, path.with_name("gone")):
        assert not is_local_record(other)
        with pytest.raises(BadRecord, match="Cannot read"):
            read_local_record(other)
    monkeypatch.setattr(local_record, "MAX_SIZE", 100)
    with pytest.raises(BadRecord, match="larger"):
        read_local_record(path)
