import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness.bots.workshop import FIRST, home, plugin, run  # noqa: F401
from p2pspite.arena import check


def problems(capsys, name, *flags):
    command = ["bots", "--plugins", f"{name}.py", "check", name, "--json", *flags]
    return json.loads(run(capsys, command, 1).out)["problems"]


@pytest.fixture
def boxed_only(monkeypatch):
    monkeypatch.setattr(check, "PRESETS", ["boxed"])


def test_the_list_names_each_source_and_warns_apart(capsys):
    Path("broken.py").write_text("import nothing_at_all")
    printed = run(capsys, ["bots", "--json", "--plugins", FIRST, "--plugins", "broken.py"])
    bots = json.loads(printed.out)
    assert {"name": "greedy", "source": "built-in"} in bots
    assert bots[-1] == {"name": "first", "source": str(FIRST.resolve())}
    assert "broken.py" in printed.err


def test_a_new_bot_passes_its_own_tests_and_the_check(capsys):
    assert "arena ./My-json greedy" in run(capsys, "bots new My-json").out
    tests = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    assert "3 passed" in subprocess.check_output(tests, cwd="My-json", text=True)
    found = json.loads(run(capsys, "bots check My-json --plugins My-json --json").out)
    assert found["phases"] == ["play", "react", "malice"] and found["games"] >= 4 + 3 + 5


@pytest.mark.parametrize("name", ["../up", "a b", "9lives", "é", "x" * 21, "Greedy", ""])
def test_a_name_that_cannot_work_writes_nothing(capsys, name):
    assert "name" in run(capsys, ["bots", "new", name], 2).err
    assert [path.name for path in Path().iterdir()] == ["quick.toml"]


def test_new_overwrites_nothing(capsys):
    kept = plugin("work", folder="mine")
    assert "already exists" in run(capsys, "bots new mine", 1).err
    assert list(Path("mine").absolute().iterdir()) == [kept]


def test_faults_in_rare_corners_are_found_and_their_commands_reproduce_them(capsys):
    choose = """
        if len(view.players) == 6:
            raise KeyError("six seats")
        if view.phase is Phase.MALICE:
            return None
        return view.legal[0]
    """
    plugin("corner", choose)
    found = problems(capsys, "corner")
    assert [problem["kind"] for problem in found] == ["illegal move", "exception"]
    for problem in found:
        assert problem["summary"] in run(capsys, shlex.split(problem["command"])[1:]).err


@pytest.mark.parametrize(
    "choice", ["random.choice(view.legal[:2])", "view.legal[next(MOVES) % 7 % len(view.legal)]"]
)
def test_moves_that_the_seed_does_not_decide_are_found(capsys, boxed_only, choice):
    plugin(
        "loose",
        f"return {choice} if view.turn < 9 else view.legal[0]",
        top="import itertools; MOVES = itertools.count()",
    )
    assert [problem["kind"] for problem in problems(capsys, "loose")] == ["unseeded randomness"]


def test_slowness_is_found(capsys, boxed_only, monkeypatch):
    monkeypatch.setattr(check, "SLOW_SHARE", 0.002)
    plugin("slow", "time.sleep(0.02); return view.legal[0]")
    printed = run(capsys, "bots check slow --plugins slow.py", 1).out
    assert "Slow: slow took" in printed and "Reproduce: p2pspite arena slow" in printed


def test_a_sound_bot_is_told_where_its_printing_went(capsys, boxed_only):
    plugin("chatty", top="print('hello')")
    printed = run(capsys, "bots check chatty.py").out
    assert "No problems found." in printed
    assert "hello" in Path(printed.rpartition("printed: ")[2].strip()).read_text()


def test_a_hang_ends_the_check(capsys):
    plugin("stuck", "time.sleep(1000)")
    (problem,) = problems(capsys, "stuck", "--time-limit", "1")
    assert problem["kind"] == "timeout" and "--time-limit 1" in problem["command"]
