"""Nothing stored is replaced by less, and whatever is written can be read back."""

import pytest

from harness.protocol.party import Party
from harness.shortcuts import checking_once
from p2pspite.protocol.records.record import VERSION
from p2pspite.protocol.wire.frames import MAX_BODY, Damaged, frame, header, read_frames
from p2pspite.storage.lan_record import audit_file, copy_record, keep_record

NAME = "2026-01-01-120000-0a1b2c3d.spite"


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    return tmp_path / "records"


@pytest.fixture(scope="module")
def game():
    """An early record of a game, and its finished one."""
    party = Party(2)
    party.run_to_move(1)
    early = party.peers[0].record()
    party.run()
    return early, party.peers[0].record()


def held(records):
    return [path.read_bytes() for path in sorted(records.iterdir(), key=lambda p: len(p.name))]


@pytest.mark.parametrize("order", [1, -1])
def test_the_fuller_record_stays_whichever_is_written_last(records, game, order, tmp_path):
    for record in game[::order]:
        assert keep_record(NAME, record) == records / NAME
        copy_record(tmp_path / "copy.spite", record)
    assert held(records) == [game[1]] == [(tmp_path / "copy.spite").read_bytes()]


@pytest.mark.parametrize("order", [1, -1])
def test_where_each_has_what_the_other_lacks_both_are_kept_until_one_has_it_all(
    records, game, order
):
    start, parts = (
        header("record", VERSION),
        [item for item, _ in read_frames(game[1], "record", VERSION)],
    )
    one, other = (start + b"".join(map(frame, p)) for p in (parts[:-2], parts[:-4] + parts[-2:]))
    for record in (one, other)[::order]:
        keep_record(NAME, record)
    assert held(records) == [one, other]
    keep_record(NAME, game[1])
    assert held(records) == [game[1]]


def test_a_file_that_cannot_be_read_is_set_aside_and_not_replaced(records, game):
    records.mkdir()
    (records / NAME).write_bytes(newer := game[1].replace(b"record %d" % VERSION, b"record 99"))
    keep_record(NAME, game[0])
    assert held(records) == [game[0], newer]


def test_a_record_is_not_refused_for_its_size(game):
    """An agreement may stand in a record any number of times, which makes a large one cheaply."""
    opening, first, *rest = (item for item, _ in read_frames(game[1], "record", VERSION))
    largest = max((data for item in rest if item[0] == "entry" for data in item[1]), key=len)
    filler = frame(["agreed", largest])
    data = header("record", VERSION) + b"".join(map(frame, [opening, first, *rest[:-1]]))
    data += filler * (86 * 2**20 // len(filler)) + frame(rest[-1])
    with checking_once():
        assert audit_file(keep_record(NAME, data)).is_confirmed


def test_a_frame_is_refused_for_its_size(game, tmp_path):
    (path := tmp_path / "large.spite").write_bytes(game[0] + frame(["agreed", bytes(MAX_BODY)]))
    with pytest.raises(Damaged, match="damaged at byte"):
        audit_file(path)
