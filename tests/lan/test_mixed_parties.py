"""The released program at one table with this one, and the games that it left unfinished."""

import json
import random
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from p2pspite.common.errors import SpiteError
from p2pspite.protocol.frames import frame
from p2pspite.protocol.opening import Opening
from p2pspite.session.table_state import Presence, Stage
from p2pspite.storage.journal import read_setup
from p2pspite.storage.lan_record import audit_file
from scripts.players import LOOPBACK
from tests.lan.released import released_program
from tests.lan.room import play_out, playing, waited

SAMPLES = Path(__file__).parents[1] / "samples/version-1"
CAVEAT = "should upgrade p2pspite. Until then, nobody can be voted off this table."


@pytest.fixture(scope="session")
def released(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    return released_program(base if worker_id == "master" else base.parent)


def give_addresses(journal, ports):
    """As version 1 would have noted them, had the sample been played on these ports."""
    members = Opening(read_setup(journal).opening).members
    with journal.open("ab") as file:
        for member in members:
            file.write(frame(["addresses", member.key, [[LOOPBACK, ports[member.nickname]]]]))


def one_result(*players):
    """They end well, with the same moves and result. Gives the game's audit."""
    results = []
    for player in players:
        assert player.finish() == 0, player.said
        results.append({**player.wait_for("result"), "confirmed": None})
        assert audit_file(player.record()).ledger.head.hash.hex() == results[0]["digest"]
    assert results == results[:1] * len(players)
    return audit_file(players[0].record())


@pytest.mark.parametrize("old", ["ann", "bob"], ids=["it hosts", "it joins"])
def test_the_released_program_plays_with_new_ones_and_can_check_their_records(room, released, old):
    programs = {old: {"program": released}}
    ann = room.start_host("ann", 3, "--code", "fox", **programs.get("ann", {}))
    guests = [
        room.start_guest(name, ann.address(), "--code", "fox", **programs.get(name, {}))
        for name in ("bob", "cy")
    ]
    found = one_result(ann, *guests)
    assert found.opening.version == 1 and found.is_confirmed and not found.cheats
    assert ann.all("move") == guests[0].all("move") == guests[1].all("move")
    assert f"{old} {CAVEAT}" in guests[1].said
    verdict = subprocess.run(
        [*released, "verify", "--json", guests[1].record()], capture_output=True
    )
    assert json.loads(verdict.stdout)["finished"]


@pytest.mark.parametrize("is_old_host", [True, False], ids=["it hosts", "it joins"])
@playing
async def test_both_programs_resume_and_a_new_player_can_leave(room, released, is_old_host):
    if is_old_host:
        old = room.start_host("ann", 3, program=released)
        bob, cy = [await room.join(old, name) for name in ("bob", "cy")]
    else:
        bob = room.host("bob", seats=3)
        old = room.start_guest("ann", await bob.address(), program=released)
        cy = await room.join(bob, "cy")
    await bob.reach(Stage.PLAYING)
    await cy.reach(Stage.PLAYING)
    await waited(old.wait_for, "dealt")
    old.kill()
    await cy.until(lambda: cy.state.awaited)
    awaited = await bob.until(lambda: bob.state.awaited)
    assert f"ann {CAVEAT}" in bob.notices and not bob.state.allows_votes
    with pytest.raises(SpiteError, match="older p2pspite"):
        bob.session.vote(awaited)

    await bob.quit()
    bob, old = room.resume(), room.start("ann", "resume", program=released)
    await waited(old.wait_for, "dealt")
    await bob.reach(Stage.PLAYING)
    await cy.until(lambda: {seated.presence for seated in cy.state.seats} == {Presence.HERE})
    cy.session.leave()
    await cy.task
    found = await play_out(bob)
    assert list(found.ledger.table.gone.values()) == ["left"] and not found.cheats
    assert await waited(old.finish) == 0
    assert old.wait_for("result")["digest"] == bob.state.ending.digest


@playing
async def test_the_lobby_goes_back_to_protocol_2_when_the_old_guest_goes(room, released):
    ann = room.host()
    bob = await room.join(ann, "bob")
    old = room.start_guest("cy", await ann.address(), program=released)
    for seat in (ann, bob):
        await seat.until(lambda seat=seat: seat.state.caveat == f"cy {CAVEAT}")
    old.kill()
    await bob.until(lambda: not bob.state.caveat)
    ann.session.deal()
    assert (await play_out(ann, bob)).opening.version == 2


def free_ports():
    """Below those that the system hands out, which another test could be given meanwhile."""
    for port in random.SystemRandom().sample(range(10_000, 20_000), 100):
        with suppress(OSError):
            socket.create_server((LOOPBACK, port)).close()
            yield port


@pytest.mark.parametrize(
    ("sample", "old", "removed"),
    [
        ("mid-game", [], []),
        ("mid-game", ["east"], []),
        ("mid-vote", [], []),
        ("mid-vote", ["north"], []),
        ("mid-vote", ["south", "west"], []),
        ("vote-carried-for-one", [], ["south"]),
        ("vote-carried-for-one", ["east"], ["south"]),
    ],
)
def test_journals_of_version_1_play_on_once_everyone_is_back(room, request, sample, old, removed):
    shutil.copytree(SAMPLES / sample, room.folder, dirs_exist_ok=True)
    names = sorted(path.name for path in (SAMPLES / sample).iterdir())
    programs = {name: {"program": request.getfixturevalue("released")} for name in old}
    ports = dict(zip(names, free_ports(), strict=False))
    for name in names:
        give_addresses(next((room.folder / name).glob("journals/*")), ports)
    players = {
        name: room.start(name, "resume", "--port", ports[name], **programs.get(name, {}))
        for name in names
    }
    found = one_result(*(player for name, player in players.items() if name not in removed))
    assert [found.opening.name_of(peer) for peer in found.ledger.table.gone] == removed
    assert not found.cheats and found.is_confirmed


@playing
async def test_a_table_with_the_released_program_is_not_watched_and_has_no_new_terms(
    room, released
):
    ann = room.host(seats=2, clock=30, rules=room.rules_with(match_to=3))
    address = await ann.address()
    room.start_guest("bob", address, program=released)
    await ann.reach(Stage.PLAYING)
    assert (ann.state.clock, ann.state.rules.match_to) == (0, 0)
    with pytest.raises(SpiteError, match="lets nobody watch"):
        await room.watch("wes", address).task
    cy = await room.join(ann, "cy", waits=True)
    await cy.until(lambda: cy.state.place_in_queue == 1)
    await play_out(ann)
    await ann.until(lambda: [row.games for row in ann.state.score] == [1, 1])
    ann.session.rematch()
    await cy.reach(Stage.LOBBY)
    assert [row.games for row in cy.state.score] == [1, 1]
