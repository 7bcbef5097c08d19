"""The stored form of a game in progress."""

import shutil
from pathlib import Path

import pytest

from harness.lan.room import one_digest, play_out, playing, waited
from p2pspite.common.errors import SpiteError
from p2pspite.protocol.wire.frames import frame, read_frames
from p2pspite.protocol.wire.journalled import Signed
from p2pspite.session.states import Stage
from p2pspite.storage.journal import Journal, Port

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
        journal.append([Port(4321)])
        journal.close()
        assert path.read_bytes() == whole + frame(["port", 4321])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:5000] + bytes(9) + data[5009:], "could look like cheating"),
        (lambda data: data + frame(["entry", [b"nonsense"]]), "could look like cheating"),
        (lambda data: data[:40], "the file is damaged"),
        (lambda data: b"", "not a p2pspite journal"),
        (lambda data: data.replace(b"journal 1", b"journal 4", 1), "try a newer p2pspite"),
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
    clock, journal = [0.0], Journal(install(tmp_path))
    monkeypatch.setattr("p2pspite.common.clock.now", lambda: clock[0])
    quick = [journal.syncs_quickly]
    for seconds in (0.001, 0.05, 0.001):
        monkeypatch.setattr("os.fsync", lambda _, s=seconds: clock.append(clock.pop() + s))
        journal.append([Signed(b"a pass")], must_survive=True)
        quick.append(journal.syncs_quickly)
    journal.close()
    assert quick == [False, True, False, True]


@pytest.mark.parametrize("version", [1, 2])
@playing
async def test_a_journal_that_has_lost_its_key_is_refused_and_nobody_is_blamed(room, version):
    if version == 1:
        shutil.copytree(SAMPLES / "version-1/mid-game/north", room.folder / "ann")
        shutil.copytree(SAMPLES / "version-1/mid-game/east", room.home)
        bob = room.resume()
    else:
        ann = room.start_host("ann", 2)
        bob = await room.join(ann, "bob")
        await bob.turn()
        ann.kill()
    (path,) = room.folder.glob("ann/journals/*")
    frames = list(read_frames(data := path.read_bytes(), "journal", 3))
    secret = [item[0] for item, _ in frames].index("secret")
    path.write_bytes(data[: frames[secret - 1][1]])
    ann = room.start("ann", "resume", await bob.address())
    assert await waited(ann.finish) == 1
    assert "has lost your key" in ann.said and "let the others vote" in ann.said
    assert not {"signed", "secret"} & {
        i[0] for i, _ in read_frames(path.read_bytes(), "journal", 3)
    }
    assert "cheated" not in bob.notices


def test_the_sample_of_version_2_finishes_its_restart_and_the_game(room):
    shutil.copytree(SAMPLES / "version-2/mid-restart", room.folder, dirs_exist_ok=True)
    north = room.start("north", "resume")
    one_digest(north, room.start("east", "resume", north.address()))
    assert [event["why"] for event in north.all("left")] == ["removed"]


@playing
async def test_a_journal_of_version_1_is_marked_as_newer_once_it_has_been_read(room):
    path = install(room.home)
    stored = path.read_bytes()
    await room.resume().reach(Stage.PLAYING)
    assert path.read_bytes().startswith(stored.replace(b"journal 1", b"journal 3", 1))
