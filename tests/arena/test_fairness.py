"""No bot foretells a card, a fault loses, and an uneven schedule says so."""

import json
import re
from pathlib import Path

import pytest

from harness.bots.workshop import SAMPLES, arena, home, needs_confinement, plugin, run, untimed  # noqa: F401
from p2pspite import read_record
from p2pspite.bots.faults import log_path
from p2pspite.review.replay import replay_of

# It leaves a mark wherever it can, under the deal's UP cards, and tells of any that it finds.
MARKING = """
    if self.is_new:
        self.is_new, deal = False, "-".join(str(player.up) for player in view.players)
        marks = [pathlib.Path(tempfile.gettempdir(), deal), pathlib.Path("marks", deal)]
        found = ["memory"] * (deal in SEEN) + ["file" for mark in marks if mark.exists()]
        SEEN.add(deal)
        for mark in marks:
            with contextlib.suppress(OSError):
                mark.touch()
        print("FOUND", *found, file=sys.stderr)
    return view.legal[0]
"""


@pytest.mark.parametrize(
    ("flags", "carried"),
    [
        pytest.param("", set(), marks=needs_confinement),
        ("--trust", {"file"}),
        ("--in-process", {"file", "memory"}),
    ],
)
def test_nothing_carries_a_deal_to_its_next_rotation(capsys, monkeypatch, flags, carried):
    Path("marks").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("marks").absolute()))
    monkeypatch.setattr("tempfile.tempdir", None)
    top = "import contextlib, tempfile; SEEN = set()"
    plugin("seer", MARKING, top=top, methods="is_new = True")
    command = f"arena seer.py greedy greedy --games 3 --seed 1 --rules classic {flags}"
    printed = run(capsys, command).err
    told = re.findall(
        r"FOUND(.*)", printed if "FOUND" in printed else log_path("seer.py").read_text()
    )
    assert len(told) == 3 and set(" ".join(told).split()) == carried


@needs_confinement
def test_a_bot_reads_no_record_or_trace_in_its_own_folder_and_no_lock_of_its_twin(capsys):
    choose = """
        for path in [*pathlib.Path().rglob("*.spite"), pathlib.Path("trace")]:
            assert "12345" not in path.name
            with contextlib.suppress(PermissionError):
                assert not path.read_bytes()
        fcntl.flock(OWN, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return view.legal[0]
    """
    plugin("seer", choose, top="import contextlib, fcntl; OWN = open(__file__)")
    flags = "seer.py random --games 4 --seed 12345 --records . --trace trace"
    assert arena(capsys, f"{flags} --trust")["bots"][0]["faults"]
    assert not arena(capsys, flags)["bots"][0]["faults"]


def test_a_seed_gives_the_games_that_it_always_has(capsys):
    """The figures are those of the last release."""
    found = arena(capsys, f"{plugin('first').name} greedy random --round-robin --games 12 --seed 7")
    assert (found["decisions"], [bot["wins"] for bot in found["bots"]]) == (440, [2, 7, 0])


def test_bots_with_faults_come_last_and_their_time_counts(capsys):
    plugin("raises", "1 / 0"), plugin("loops", "while True: pass")
    found = arena(capsys, "random raises.py loops.py --gauntlet --games 4 --time-limit 1")
    _, raises, loops = found["bots"]
    assert found["endings"] == {"forfeit": 4}
    assert [(bot["wins"], bot["faults"], bot["margin"]) for bot in (raises, loops)] == [
        (0, 2, -2)
    ] * 2
    assert loops["seconds_per_move"] >= 1


def test_a_fault_in_hearing_the_end_changes_no_result(capsys):
    plugin("deaf", methods="def observe(self, event): assert event.kind != 'end'"), plugin("sound")
    deaf, sound = (arena(capsys, f"{n}.py random --games 4 --seed 1") for n in ("deaf", "sound"))
    assert untimed(deaf)["bots"][0] | {"name": "sound.py"} == untimed(sound)["bots"][0]
    assert "AssertionError" in log_path("deaf.py").read_text()


def test_at_three_seats_the_others_play_on_and_the_record_opens(capsys):
    plugin("late", "assert view.turn < 2; return view.legal[0]")
    found = arena(capsys, "late.py greedy greedy --games 3 --seed 1 --records games")
    assert [bot["faults"] for bot in found["bots"]] == [3, 0, 0] and not found["bots"][0]["wins"]
    for path in [*Path("games").iterdir(), SAMPLES / "forfeit-v2.spite"]:
        game, replay = read_record(path), replay_of(path)
        out = game.names.index("late.py")
        assert game.result.reason == "stack" and game.result.winner != out
        assert all(view.turn < 2 for view, _ in game.decisions() if view.seat == out)
        assert out not in replay.frames[-1].game.playing
        assert json.loads(run(capsys, ["verify", path, "--json"]).out)["finished"]


def test_an_uneven_schedule_says_so_and_the_default_is_even(capsys):
    six = f"arena {'random ' * 6}--round-robin --rules quick.toml"
    assert (
        "5 pairs never met. For a fair ranking, use --games 30"
        in run(capsys, f"{six} --games 20").out
    )
    printed = run(capsys, f"{six} --games 32 --json")
    assert json.loads(printed.out)["even"] is False and "--games 60" in printed.err
    found = json.loads(run(capsys, f"{six} --json").out)
    assert found["even"] and {bot["games"] for bot in found["bots"]} == {70}


def test_in_a_gauntlet_every_bot_has_its_worst_losses(capsys):
    flags = "greedy a=random b=random --gauntlet --games 12 --seed 1"
    assert all(bot["worst_losses"] for bot in arena(capsys, flags)["bots"][1:])
    printed = run(capsys, f"arena {flags} --rules quick.toml").out
    assert "worst loss of a:" in printed and "worst loss of b:" in printed


def test_in_a_tournament_a_fault_loses_and_the_standings_say_so(capsys):
    plugin("mybot", folder="ann"), plugin("mybot", "1 / 0", folder="bob")
    command = "tournament host --interface 127.0.0.1 --no-announce --json --no-play --no-play-off"
    command += " --players 3 --rounds 3 --pace 0 --rules quick.toml"
    printed = run(capsys, f"{command} --bot ann/mybot.py --bot bob/mybot.py --bot greedy")
    players = json.loads(printed.out.splitlines()[-1])["players"]
    faults = {player["name"]: player["faults"] for player in players}
    assert faults == {"ann/mybot.py": 0, "greedy": 0, "bob/mybot.py": 2}
    assert players[-1]["name"] == "bob/mybot.py" and players[-1]["wins"] <= 1  # its bye
