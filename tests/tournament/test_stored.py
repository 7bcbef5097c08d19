"""A tournament as it was stored when its format was new."""

import json
import shutil
from pathlib import Path

import pytest

from p2pspite.cli import main
from p2pspite.tournament.tournament_folder import OrganiserSetup, read_log, read_setup

SAMPLES = Path(__file__).parents[1] / "samples" / "tournament-1"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(tmp_path))
    shutil.copytree(SAMPLES, tmp_path / "tournaments")
    return next((tmp_path / "tournaments").glob("*/tournament.log")).parent


def test_it_gives_the_standings_that_its_players_saw(folder, capsys):
    assert main(["tournament", "standings", str(folder), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads((SAMPLES / "players.json").read_text())
    assert read_setup(read_log(folder)) == OrganiserSetup("fig", ("random", "greedy"), True)


def test_a_copy_that_lacks_a_record_or_has_a_changed_log_says_so(folder, capsys):
    next(folder.glob("*.spite")).unlink()
    assert main(["tournament", "standings", str(folder)]) == 1
    assert "lacks a record" in capsys.readouterr().err
    log = folder / "tournament.log"
    log.write_bytes(log.read_bytes().replace(b"random", b"Random"))
    assert main(["tournament", "standings", str(log)]) == 1
    assert "damaged" in capsys.readouterr().err
