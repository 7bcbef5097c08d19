"""Crashes, and coming back from them."""

import asyncio
import json
import os
import random
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import pytest

from harness.lan.room import crashing, one_digest, play_out, playing, waited
from harness.players import P2PSPITE, verdict_on
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import unpack
from p2pspite.lan.connect import resume_table
from p2pspite.lan.find.unfinished import resumable_games
from p2pspite.net.addresses import parse_address
from p2pspite.protocol.node import Node
from p2pspite.protocol.wire.frames import read_frames
from p2pspite.session import commands
from p2pspite.session.states import Stage
from p2pspite.session.table import Presence

RUBBISH = [bytes(99), random.Random(0).randbytes(999), b"", b"\1"]
DIARIST = """
from p2pspite import Bot, hookimpl


class Diarist(Bot):
    def choose(self, view):
        if view.active == view.seat:
            print(f"in seat {view.seat}", flush=True)
        return view.legal[0]


@hookimpl
def p2pspite_bots():
    return {"diarist": Diarist}
"""


def died(player):
    assert player.finish() and not player.all("result") and "p2pspite:" not in player.said
    return player


def journal_of(player):
    (path,) = player.home.glob("journals/*.journal")
    return path


@pytest.mark.parametrize(
    "crashes",
    [
        ["agree unwritten", "commit torn", "reveal lost", "shuffle torn", "shares unsent"],
        ["shuffle lost", "shares lost", "move torn", "move lost"],
    ],
    ids=["torn", "lost"],
)
@playing
async def test_a_player_killed_again_and_again_is_never_taken_for_a_cheat(room, crashes):
    ann = room.host(seats=2, autoplay="greedy")
    first, *later = (crashing(*crash.split()) for crash in crashes)
    bob = await waited(died, room.start_guest("bob", await ann.address(), program=first))
    await ann.until(lambda: Presence.DROPPED in [seated.presence for seated in ann.state.seats])
    for program, rubbish in zip(later, RUBBISH, strict=False):
        with journal_of(bob).open("ab") as journal:
            journal.write(rubbish)
        await waited(died, room.start("bob", "resume", program=program))
    bob = room.start("bob", "resume")
    assert await waited(one_digest, bob) == (await ann.ending()).digest
    assert bob.wait_for("dealt")["seat"] == ann.names.index("bob")
    assert bob.all("move") == ann.events("move")
    assert not list(bob.home.glob("journals/*"))


def test_all_are_killed_at_once_and_a_plugin_plays_the_hosts_seat_again(room):
    plugin = room.folder / "diarist.py"
    plugin.write_text(DIARIST)
    program = crashing("move", "unwritten")
    ann = room.start_host("ann", 3, "--plugins", plugin, bot="diarist", program=program)
    guests = [room.start_guest(name, ann.address()) for name in ("bob", "cy")]
    died(ann)
    for guest in guests:
        guest.kill()
    players = [room.start("ann", "resume", bot="diarist")]
    one_digest(*players, *(room.start(name, "resume") for name in ("bob", "cy")))
    assert players[0].all("dealt") == ann.all("dealt")


@playing
async def test_a_plugin_bot_comes_back_unasked_to_the_very_same_view(room):
    plugin = room.folder / "diarist.py"
    plugin.write_text(DIARIST)
    flags = ["--bot", "diarist", "--plugins", plugin]
    ann = room.start_host("ann", 3, *flags)
    bob = await room.join(ann, "bob")
    await bob.turn()
    before = bob.state.view.to_dict()
    await bob.quit()
    ann.kill()
    (diary := ann.home / "logs" / "bot-diarist.log").unlink(missing_ok=True)

    bob = room.resume()
    await bob.until(lambda: bob.state.view)
    assert bob.state.view.to_dict() == before
    ann = room.start("ann", "resume")
    await play_out(bob)
    assert await waited(one_digest, ann) == bob.state.ending.digest
    seats = {line for line in diary.read_text().splitlines() if line.startswith("in seat")}
    assert seats == {f"in seat {bob.names.index('diarist')}"}


@playing
async def test_two_players_on_one_account_both_resume_at_the_same_moment(room):
    seats = await room.table("ann", "bob", code="fox")
    hands = {seat.state.view.seat: seat.state.view.hand for seat in seats}
    assert resumable_games() == []
    await asyncio.gather(*(seat.quit() for seat in seats))
    assert [*map(str, resumable_games())] == ["ann's table: ann and bob"] * 2

    seats = [room.resume(), room.resume()]
    with pytest.raises(SpiteError, match="in use by another p2pspite"):
        await room.resume().task
    for seat in seats:
        await seat.reach(Stage.PLAYING)
    assert {seat.state.view.seat: seat.state.view.hand for seat in seats} == hands

    await play_out(*seats)
    host = next(seat for seat in seats if seat.names[seat.state.view.seat] == "ann")
    host.session.do(commands.Rematch())
    await host.reach(Stage.LOBBY)
    assert host.names == ["ann"] and host.state.join_command.endswith("--code fox")


@playing
async def test_a_second_copy_is_refused_and_the_first_plays_on(room):
    ann = room.host(seats=2)
    bob = room.start_guest("bob", await ann.address())
    await ann.turn()
    shutil.copytree(bob.home, room.folder / "copy")
    twins = {"in use by another": room.start("bob", "resume")}
    twins["Another copy"] = room.start("copy", "resume")
    for words, twin in twins.items():
        assert await waited(twin.finish) == 1 and words in twin.said
    assert "Lost the link" not in ann.notices
    await play_out(ann)
    assert await waited(one_digest, bob) == ann.state.ending.digest


@playing
async def test_joining_again_by_address_goes_back_to_the_seat(room):
    ann, bob = await room.table("ann", "bob")
    hand = bob.state.view.hand
    await bob.quit()
    bob = await room.join(ann, "bob")
    await bob.reach(Stage.PLAYING)
    assert bob.state.view.hand == hand
    await play_out(ann, bob)


@playing
async def test_when_both_have_moved_one_address_brings_them_together(room):
    seats = await room.table("ann", "bob")
    ports = [parse_address(await seat.address())[1] for seat in seats]
    await asyncio.gather(*(seat.quit() for seat in seats))
    squatters = [await asyncio.start_server(lambda _, w: w.close(), "127.0.0.1", p) for p in ports]
    first = room.resume()
    hint = parse_address(await first.address())
    assert first.state.resume_command == f"p2pspite resume {await first.address()}"
    await play_out(first, room.sit(resume_table(room.options(""), hint)))
    for squatter in squatters:
        squatter.close()


def on_a_disk(options, keep):
    """The program with a tmpfs for its data folder, which is copied to `keep` at its end."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"]).returncode:
        pytest.skip("a mount namespace needs Linux and root")
    script = (
        f'mkdir -p "$P2PSPITE_HOME" && mount -t tmpfs -o {options} tmpfs "$P2PSPITE_HOME"; '
        f'"$@"; status=$?; cp -r "$P2PSPITE_HOME" "{keep}"; exit $status'
    )
    return ("unshare", "-m", "sh", "-c", script, "sh", *P2PSPITE)


@playing
async def test_on_a_full_disk_nothing_unjournalled_is_sent_and_the_game_resumes(room, monkeypatch):
    heard, receive = set(), Node.receive

    def overhear(node, link, data, now):
        heard.update(message[1:] if (message := unpack(data))[0] == "say" else [])
        return receive(node, link, data, now)

    monkeypatch.setattr(Node, "receive", overhear)
    ann = room.host(seats=2, autoplay="greedy")
    program, copy = on_a_disk("size=16k", keep=room.folder / "roomy"), room.folder / "copy.spite"
    bob = room.start_guest("bob", await ann.address(), "--record", copy, program=program)
    assert await waited(bob.finish) == 1
    assert "No space left on device. Free some space" in bob.said and not copy.exists()
    await ann.until(lambda: "bob closed the game" in ann.notices)

    (journal,) = room.folder.glob("roomy/journals/*.journal")
    items = [item for item, _ in read_frames(journal.read_bytes(), "journal", 3)]
    assert len(heard) >= 3 and heard <= {item[1] for item in items if item[0] == "signed"}
    assert await waited(one_digest, room.start("roomy", "resume")) == (await ann.ending()).digest


def test_a_read_only_folder_is_reported_before_a_table_opens(room):
    ann = room.start_host("ann", 2, program=on_a_disk("ro", keep=room.folder / "after"))
    assert (ann.finish(), ann.events) == (1, [])
    assert "Read-only file system" in ann.said and "set P2PSPITE_HOME" in ann.said


def run(room, *arguments):
    environment = os.environ | {"P2PSPITE_HOME": str(room.folder / "ann")}
    command = [*P2PSPITE, "resume", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_games_are_listed_chosen_and_forgotten_by_id(room):
    assert run(room, "--list", "--json").stdout == "[]\n"
    for guest in ("bob", "cy"):
        dying = {"program": crashing("move", "unsent")}
        ann = room.start_host("ann", 2, "--table", f"with {guest}", **dying)
        other = room.start_guest(guest, ann.address())
        died(ann)
        other.kill()
        rows = json.loads(run(room, "--list", "--json").stdout)
    newer, older = rows
    assert newer.keys() == {"id", "table", "players", "started"}
    assert (newer["table"], older["players"]) == ("with cy", ["ann", "bob"])
    assert datetime.fromisoformat(newer["started"]) > datetime.fromisoformat(older["started"])
    assert f"{older['id']}  20" in run(room, "--list").stdout

    wrong = run(room, "--forget", "nonsense")
    assert wrong.returncode == 2 and "resume --list" in wrong.stderr
    players = room.start("ann", "resume", "--game", older["id"]), room.start("bob", "resume")
    one_digest(*players)
    record = run(room, "--forget", newer["id"]).stdout.partition("record: ")[2].strip()
    assert verdict_on(record)["valid"] and not verdict_on(record)["finished"]
    assert run(room, "--list").stdout == "You have no unfinished game.\n"


def test_the_game_against_bots_is_listed_and_forgotten_too(room):
    shutil.copytree(
        Path(__file__).parents[1] / "samples/console/saved-game-v1", room.folder / "ann"
    )
    assert [row["id"] for row in json.loads(run(room, "--list", "--json").stdout)] == ["bots"]
    assert run(room, "--forget", "bots").stdout.strip().endswith("game.spite")
    assert run(room, "--list", "--json").stdout == "[]\n"
    assert (room.folder / "ann/records/game.spite").exists()
