"""Games that a release left unfinished are played to their end by this program."""

import random
import shutil
import socket
from contextlib import suppress
from pathlib import Path

import pytest

from harness.players import LOOPBACK
from p2pspite.protocol.wire.frames import frame
from p2pspite.protocol.wire.opening import Opening
from p2pspite.storage.journal import read_setup
from p2pspite.storage.lan_record import audit_file

SAMPLES = Path(__file__).parents[1] / "samples/version-1"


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


def free_ports():
    """Below those that the system hands out, which another test could be given meanwhile."""
    for port in random.Random().sample(range(10_000, 20_000), 100):
        with suppress(OSError):
            socket.create_server((LOOPBACK, port)).close()
            yield port


@pytest.mark.parametrize(
    ("sample", "removed"), [("mid-game", []), ("mid-vote", []), ("vote-carried-for-one", ["south"])]
)
def test_journals_of_version_1_play_on_once_everyone_is_back(room, sample, removed):
    shutil.copytree(SAMPLES / sample, room.folder, dirs_exist_ok=True)
    names = sorted(path.name for path in (SAMPLES / sample).iterdir())
    ports = dict(zip(names, free_ports(), strict=False))
    for name in names:
        give_addresses(next((room.folder / name).glob("journals/*")), ports)
    players = {name: room.start(name, "resume", "--port", ports[name]) for name in names}
    found = one_result(*(player for name, player in players.items() if name not in removed))
    assert [found.opening.name_of(peer) for peer in found.ledger.table.gone] == removed
    assert not found.cheats and found.is_confirmed
