"""Tournaments as they were stored when each format was new."""

import json
import shutil
from pathlib import Path

import pytest

from harness.lan.room import playing
from harness.tournament.club import SCRIPT, enter, one_result, resume, rulings
from p2pspite.cli import main
from p2pspite.storage.lan_record import audit_file
from p2pspite.tournament.entrant.ticket import read_ticket
from p2pspite.tournament.log.folder import read_log, read_setup

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(params=["tournament-1", "tournament-2"])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    shutil.copytree(SAMPLES / request.param, tmp_path / "tournaments")
    return next((tmp_path / "tournaments").glob("*/tournament.log")).parent


def test_it_gives_the_standings_that_its_players_saw(folder, capsys):
    assert main(["tournament", "standings", str(folder), "--json"]) == 0
    said, seen = capsys.readouterr(), json.loads((folder.parent / "players.json").read_text())
    players = json.loads(said.out)
    assert [new | old for new, old in zip(players, seen, strict=True)] == players and not said.err
    setup = read_setup(folder)
    assert (setup.code, setup.bots, setup.plays) == ("fig", ("random", "greedy"), True)


def test_a_copy_that_lacks_a_record_or_has_a_changed_byte_says_so(folder, capsys):
    record = min(folder.glob("*.spite"))
    record.write_bytes(record.read_bytes().replace(b"shuffle", b"Shuffle"))
    assert main(["tournament", "standings", str(folder)]) == 1
    assert f"{record.name} is damaged" in capsys.readouterr().err
    record.unlink()
    assert main(["tournament", "standings", str(folder)]) == 1
    assert "lacks a record" in capsys.readouterr().err
    log = folder / "tournament.log"
    log.write_bytes(log.read_bytes().replace(b"random", b"Random"))
    assert main(["tournament", "standings", str(log)]) == 1
    assert "damaged" in capsys.readouterr().err


def test_a_ticket_of_version_1_opens():
    folder = next((SAMPLES / "tournament-2").glob("*/tournament.log")).parent
    ticket = read_ticket(folder, read_log(folder).charter.owner)
    assert (ticket.code, ticket.announce, len(ticket.seed)) == ("fig", True, 32)


@pytest.mark.real_curve
@playing
async def test_one_that_version_1_left_in_mid_game_goes_on_with_that_very_game(hall):
    shutil.copytree(SAMPLES / "tournament-1-unfinished", hall.folder, dirs_exist_ok=True)
    (journal,) = hall.folder.glob("ann/journals/*")
    organiser = resume(hall, "org", unattended=True)
    seats = [
        resume(hall, "ann", **SCRIPT),
        enter(hall, "bob", **SCRIPT),
        resume(hall, "cy", **SCRIPT),
    ]
    players = await one_result(organiser, *seats)
    assert [players[name]["games"] for name in ("ann", "bob", "cy")] == [2, 1, 1]
    (record,) = organiser.session.life.store.folder.glob("round-2-*")
    assert journal.name.startswith(audit_file(record).opening.game_id.hex()[:16])
    assert not rulings(organiser) and organiser.session.life.store.is_final
