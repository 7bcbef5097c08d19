"""Writes that survive a power cut, and files that another program holds open."""

import errno
import os
import sys
import threading
from types import SimpleNamespace

import pytest

from harness.protocol.party import Party
from p2pspite.rules import load_rules
from p2pspite.session.local import new_game
from p2pspite.session.saver import Saver
from p2pspite.storage.home import FileInUse, write_whole
from p2pspite.storage.lan_record import audit_file, copy_record, finished_record, keep_record
from p2pspite.storage.saved_game import saved_game
from p2pspite.system import IS_WINDOWS, event_loop, files

on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only there is an open file in the way")


def test_a_file_is_synced_before_its_rename_and_its_name_after(home, monkeypatch):
    path, synced, fsync = home / "new" / "file", [], files.sync

    def note(descriptor):
        synced.append((os.fstat(descriptor).st_ino, path.exists()))
        fsync(descriptor)

    monkeypatch.setattr(files, "sync", note)
    write_whole(path, b"data")
    holder = path if IS_WINDOWS else path.parent
    assert synced[-2:] == [(path.stat().st_ino, False), (holder.stat().st_ino, True)]
    assert IS_WINDOWS or (home.stat().st_ino, False) in synced


@pytest.mark.parametrize("is_refused", [False, True])
def test_macos_is_asked_for_a_full_sync(monkeypatch, is_refused):
    calls = []

    def fcntl(descriptor, request):
        calls.append(request)
        if is_refused:
            raise OSError(errno.ENOTSUP, "not on a network drive")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
        patch.setattr(os, "fsync", lambda _: calls.append("plain"))
        files.sync(3)
    assert calls == ["full", "plain"][: 1 + is_refused]


@on_windows
def test_a_file_that_is_held_for_a_moment_is_waited_for(home, monkeypatch):
    write_whole(path := home / "file", b"old")
    monkeypatch.setattr(files, "_WAITS", (0.05,) * 1000)
    threading.Timer(0.3, path.open("rb").close).start()
    write_whole(path, b"new")
    assert path.read_bytes() == b"new"


@on_windows
def test_a_file_that_stays_held_is_named_and_kept(home):
    write_whole(path := home / "file", b"old")
    with path.open("rb"), pytest.raises(FileInUse, match="another program has it open"):
        write_whole(path, b"new")
    assert (path.read_bytes(), list(home.iterdir())) == (b"old", [path])


def test_a_held_record_does_not_stop_a_fuller_one_being_kept(home):
    party = Party(2)
    party.run_to_move(1)
    early, game_id = party.peers[0].record(), party.opening.game_id
    party.run()
    whole, name = party.peers[0].record(), f"2026-01-01-120000-{game_id.hex()[:8]}.spite"
    paths = keep_record(name, early), copy_record(home / "copy.spite", early)
    with paths[0].open("rb"), paths[1].open("rb"):
        kept = keep_record(name, whole), copy_record(paths[1], whole)
        assert keep_record(name, whole) == kept[0]
    assert all(audit_file(path).is_finished for path in kept)
    assert finished_record(game_id) == kept[0]
    assert (kept == paths) != IS_WINDOWS


def test_a_game_against_bots_is_still_saved_while_its_record_is_held():
    game, warnings = new_game(load_rules(), "Ann", ["greedy"], seed=1), []

    async def save():
        saver = Saver(game, warnings.append)
        saver.save(game, finished=False)
        await saver.finish()
        with game.path.open("rb"):
            saver.save(game, finished=False)
            await saver.finish()
        return saver.as_saved(game)

    saved = event_loop.run(save())
    assert not warnings
    assert saved_game().file_name == saved.file_name
    assert (saved.file_name == game.file_name) != IS_WINDOWS
