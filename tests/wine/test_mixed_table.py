"""Windows and Linux at one table, with no address given."""

from contextlib import ExitStack

import pytest

from harness.players import P2PSPITE, Player, verdict_on
from harness.systems.wine import PYTHON


@pytest.mark.parametrize("roles", [("windows", "linux"), ("linux", "windows")], ids=" hosts ".join)
def test_each_is_killed_and_resumes(lan, windows, tmp_path, roles):
    programs = {
        "windows": windows.program(PYTHON, "-m", "p2pspite"),
        "linux": lan.command(1, P2PSPITE),
    }
    (tmp_path / "rules.toml").write_text("turn_limit = 24\n")
    with ExitStack() as stack:

        def start(system, *words):
            return stack.enter_context(Player(tmp_path / system, words, program=programs[system]))

        host, guest = roles
        table = ["--seats", 2, "--pace", 0.1, "--rules", tmp_path / "rules.toml"]
        players = {host: start(host, "host", *table, "--name", "Łukasz")}
        players[host].wait_for("listening")
        players[guest] = start(guest, "join", "Łukasz's table")
        for system, move in (("windows", 3), ("linux", 9)):
            players[system].wait_for("move", n=move)
            players[system].kill()
            players[system] = start(system, "resume")
        for player in players.values():
            assert player.finish() == 0, player.said
    result = players["linux"].wait_for("result")
    assert result["confirmed"] and result == players["windows"].wait_for("result")
    verdict = verdict_on(players["windows"].record())
    assert (verdict["digest"], verdict["confirmed"]) == (result["digest"], True)
    assert "Łukasz" in [player["name"] for player in verdict["players"]]
