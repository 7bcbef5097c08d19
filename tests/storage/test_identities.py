import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from p2pspite.crypto.identity import Identity, fingerprint
from p2pspite.storage import identities
from p2pspite.storage.home import StorageError
from p2pspite.storage.identities import (
    IdentityUnavailable,
    KnownPlayers,
    claim_identity,
)
from p2pspite.storage.json_file import UnreadableFile

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE_KEY = Identity(bytes(range(32))).key
OTHER_KEY = Identity(bytes(32)).key
DAMAGE = [b"", b"[]", b'{"version": 1}', b"\xff\x00\xfe", b"[" * 100_000]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    (tmp_path / "identities").mkdir()
    return tmp_path


def python(code):
    return subprocess.Popen(
        [sys.executable, "-c", f"from p2pspite.storage.identities import *\n{code}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def test_two_players_on_one_account_each_keep_an_identity(home):
    with claim_identity() as first, claim_identity() as second:
        assert first.key != second.key
    with claim_identity() as again, claim_identity() as second_again:
        assert (again.key, second_again.key) == (first.key, second.key)
    if os.name == "posix":
        assert (home / "identities/1.json").stat().st_mode & 0o777 == 0o600


def test_an_identity_is_held_until_its_process_dies():
    code = "with claim_identity() as me:\n print(me.key.hex(), flush=True)\n input()"
    with python(code) as holder:
        key = bytes.fromhex(holder.stdout.readline())
        with claim_identity() as mine:
            assert mine.key != key
        with pytest.raises(IdentityUnavailable, match="in use"), claim_identity(key):
            pass
        holder.kill()
    with claim_identity(mine.key) as second, claim_identity() as first:
        assert (first.key, second.key) == (key, mine.key)


def test_an_identity_from_another_folder_gets_advice():
    with pytest.raises(IdentityUnavailable, match="P2PSPITE_HOME"), claim_identity(OTHER_KEY):
        pass


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_samples_open_however_an_editor_saved_them(home, encoding):
    for sample, place in (("identity", "identities/1"), ("known-players", "known-players")):
        text = (SAMPLES / f"{sample}-v1.json").read_text()
        (home / f"{place}.json").write_text(text, encoding=encoding, newline="\r\n")
    with claim_identity() as identity:
        assert identity.key == SAMPLE_KEY
    assert KnownPlayers().warning("North", SAMPLE_KEY) is None
    assert fingerprint(SAMPLE_KEY) in KnownPlayers().warning("North", OTHER_KEY)


@pytest.mark.parametrize(
    ("data", "advice"),
    [*((data, "damaged.*delete it") for data in DAMAGE), (b'{"version": 2}', "newer.*Upgrade")],
    ids=range(len(DAMAGE) + 1),
)
def test_an_unreadable_file_gets_advice_and_is_left_alone(home, data, advice):
    paths = [home / "identities/1.json", home / "known-players.json"]
    for path in paths:
        path.write_bytes(data)
    with pytest.raises(UnreadableFile, match=advice), claim_identity():
        pass
    with pytest.raises(UnreadableFile, match=advice):
        KnownPlayers().remember("North", SAMPLE_KEY)
    assert [path.read_bytes() for path in paths] == [data, data]


def test_one_changed_digit_in_a_secret_is_not_taken_for_a_new_identity(home):
    text = (SAMPLES / "identity-v1.json").read_text()
    (home / "identities/1.json").write_text(text.replace("000102", "000103"))
    with pytest.raises(UnreadableFile, match="damaged"), claim_identity():
        pass


def test_a_data_folder_that_cannot_be_written_gets_advice(home):
    shutil.rmtree(home)
    home.touch()
    with pytest.raises(StorageError, match="P2PSPITE_HOME"), claim_identity():
        pass
    with pytest.raises(StorageError, match="P2PSPITE_HOME"):
        KnownPlayers().remember("North", SAMPLE_KEY)


def test_a_known_nickname_with_a_new_key_is_warned_of_until_remembered():
    known = KnownPlayers()
    assert known.warning("North", SAMPLE_KEY) is None
    known.remember("North", SAMPLE_KEY)
    assert fingerprint(OTHER_KEY) in known.warning("NOR\u200bTH", OTHER_KEY)
    known.remember("north", OTHER_KEY)
    assert known.warning("North", OTHER_KEY) is known.warning("North", SAMPLE_KEY) is None


def test_the_player_met_longest_ago_is_forgotten(monkeypatch):
    monkeypatch.setattr(identities, "MAX_KNOWN", 2)
    known = KnownPlayers()
    for name in "abac":
        known.remember(name, SAMPLE_KEY)
    assert [name for name in "abc" if known.warning(name, OTHER_KEY)] == ["a", "c"]


def test_two_processes_lose_none_of_each_others_players():
    code = "input()\nfor n in range(20): KnownPlayers().remember(f'{}{{n}}', bytes(32))"
    with python(code.format("a")) as first, python(code.format("b")) as second:
        for process in (first, second):
            print(file=process.stdin, flush=True)
    known = KnownPlayers()
    assert all(known.warning(f"{side}{n}", OTHER_KEY) for side in "ab" for n in range(20))
