"""The stored form of a game in progress."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from p2pspite.errors import SpiteError
from p2pspite.lan.journal import Journal
from p2pspite.protocol.frames import frame
from p2pspite.session.base import Stage
from tests.lan.room import play_out, playing

SAMPLES = Path(__file__).parents[1] / "samples"


def install(home):
    """The sample journal's one player holds the sample identity, and plays against a bot."""
    for sample, name in [
        ("identity-v1.json", "identities/1.json"),
        ("journal-v1.journal", "journals/game.journal"),
    ]:
        (home / name).parent.mkdir(parents=True)
        shutil.copy(SAMPLES / sample, home / name)
    return home / "journals/game.journal"


@playing
async def test_the_sample_resumes_with_its_hand_and_plays_to_the_end(room):
    install(room.home)
    ann = room.resume()
    await ann.reach(Stage.PLAYING)
    assert ann.names == ["ann", "greedy"]
    assert [str(card) for card in ann.state.view.hand] == ["2", "2", "6"]
    assert len(ann.events("move")) == 3
    await play_out(ann)


def test_any_cut_or_rubbish_at_the_end_costs_only_the_last_record(tmp_path):
    path = install(tmp_path)
    whole, last = path.read_bytes(), frame(["port", 1234])
    for tail in [*(last[:cut] for cut in range(len(last))), last[:-1] + bytes(50), b"\xff" * 50]:
        path.write_bytes(whole + tail)
        journal = Journal(path)
        journal.append([["port", 4321]])
        journal.close()
        assert path.read_bytes() == whole + frame(["port", 4321])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:5000] + bytes(9) + data[5009:], "could look like cheating"),
        (lambda data: data + frame(["entry", [b"nonsense"]]), "could look like cheating"),
        (lambda data: data[:40], "the file is damaged"),
        (lambda data: b"", "not a p2pspite journal"),
        (lambda data: data.replace(b"journal 1", b"journal 2", 1), "try a newer p2pspite"),
    ],
)
@playing
async def test_other_damage_is_refused_and_left_as_it_is(room, damage, words):
    path = install(room.home)
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(SpiteError, match=words):
        await room.resume().task
    assert path.read_bytes().startswith(damaged)


def test_syncing_counts_as_slow_until_the_disk_has_been_quick(tmp_path, monkeypatch):
    clock, signed = [0.0], [["signed", b"a pass"]]
    journal = Journal(install(tmp_path))
    monkeypatch.setattr("p2pspite.lan.journal.time", SimpleNamespace(monotonic=lambda: clock[0]))
    slow = [journal.is_slow(signed)]
    for seconds in (0.001, 0.05, 0.001):
        monkeypatch.setattr("os.fsync", lambda _, s=seconds: clock.append(clock.pop() + s))
        journal.append(signed)
        slow.append(journal.is_slow(signed))
        assert not journal.is_slow([["entry", []]])
    journal.close()
    assert slow == [True, False, True, False]
