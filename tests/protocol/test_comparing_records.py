"""`p2pspite verify` with several files."""

from pathlib import Path

import pytest

from harness.protocol.cheating import (
    about_to_win,
    at_a_decision,
    forge_leave,
    passes_ahead_of,
    paused,
    play_on,
    seat_of,
    winning_move,
)
from p2pspite.cli import main
from p2pspite.protocol.wire.frames import frame, header, read_frames

SAMPLES = Path(__file__).parents[1] / "samples"


def test_copies_of_one_game_agree_even_when_one_stops_early(verify):
    party = paused(3)
    early = party.peers[0].record()
    play_on(party)
    records = [early, *(peer.record() for peer in party.peers)]
    status, said = verify(*records, "--json")
    assert (status, said["valid"], said["conflicts"]) == (0, True, [])
    assert said["records"] == [verify(record, "--json")[1] for record in records]
    assert verify(*records)[1].endswith("4 of 4 records valid, 0 conflicts.\n")


def test_a_folder_is_read_in_order_and_one_bad_record_fails_the_whole(verify):
    status, said = verify(SAMPLES / "version-1", SAMPLES / "local-record-v1.spite", "--json")
    bad = [
        Path(f).name for f, r in zip(said["files"], said["records"], strict=True) if not r["valid"]
    ]
    assert (status, said["valid"], said["conflicts"]) == (1, False, [])
    assert (len(said["records"]), bad) == (7, ["cheat-ends-the-game.spite"])


def test_a_folder_with_no_records_and_a_missing_file_get_advice(verify, tmp_path, capsys):
    assert main(["verify", str(tmp_path)]) == 2
    assert "holds no records" in capsys.readouterr().err
    status, words = verify(SAMPLES / "record-1.spite", tmp_path / "\x1b[2Jgone.spite")
    assert status == 1 and "there is no such file" in words and "\x1b" not in words


def test_two_results_that_nobody_signed_twice_for_blame_nobody(verify):
    party, winner = at_a_decision(about_to_win)
    passes_ahead_of(party, winner)
    voters = [peer.me for peer in party.peers if peer is not winner]
    party.isolate(winner.me)
    winner.act(winning_move(winner))
    party.vote(voters, [winner.me])
    party.run()
    status, said = verify(winner.record(), party.peers[voters[0]].record(), "--json")
    assert [record["confirmed"] for record in said["records"]] == [False, True]
    assert (status, [conflict["culprit"] for conflict in said["conflicts"]]) == (1, [None])


@pytest.mark.parametrize("is_over", [False, True])
def test_a_leave_in_one_record_and_more_play_in_another_name_the_leaver(verify, is_over):
    party = paused(3)
    *log, end = (item for item, _ in read_frames(party.peers[0].record(), "record", 3))
    items = [*log, ["closing", forge_leave(party.peers[1])], end]
    play_on(party)
    later = party.peers[2].record()
    if not is_over:
        kept = [item for item, _ in read_frames(later, "record", 3) if item[0] != "closing"]
        later = header("record", 3) + b"".join(map(frame, kept))
    said = verify(header("record", 3) + b"".join(map(frame, items)), later, "--json")[1]
    assert [conflict["culprit"] for conflict in said["conflicts"]] == [seat_of(party.peers[1])]
