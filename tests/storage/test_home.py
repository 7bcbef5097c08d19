import errno
import os
import stat

import pytest

from p2pspite.storage.home import StorageError, folder, home, write_whole


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path / "data"))


def test_the_variable_chooses_the_folder_and_asking_makes_nothing(tmp_path, monkeypatch):
    assert home() == tmp_path / "data"
    assert not home().exists()
    monkeypatch.setenv("P2PSPITE_HOME", "")
    assert home().name == "p2pspite"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_folders_and_private_files_are_for_their_owner():
    write_whole(key := folder("keys") / "key", b"secret", private=True)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (key.parent, key)] == [0o700, 0o600]


def test_a_write_replaces_the_file_and_leaves_no_draft():
    for data in (b"old and long", b"new"):
        write_whole(path := home() / "deep" / "file", data)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"new", [path])


def test_a_full_disk_keeps_the_old_contents(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(path := home() / "file", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageError, match=r"No space left.*P2PSPITE_HOME"):
        write_whole(path, b"new")
    assert (path.read_bytes(), list(home().iterdir())) == (b"old", [path])


def test_a_file_in_the_way_gets_advice(tmp_path):
    home().touch()
    with pytest.raises(StorageError, match="P2PSPITE_HOME"):
        folder("records")
    with pytest.raises(StorageError, match="Name a file in a folder"):
        write_whole(tmp_path, b"")
