"""`cmd:` bots, and what becomes of the processes that any bot starts."""

import json
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness.bots.workshop import ROOT, home, plugin, program, run, wait_for  # noqa: F401
from p2pspite import Game, load_bot
from p2pspite.arena import check
from p2pspite.bots.faults import log_path
from p2pspite.system import IS_WINDOWS

ENGINE = """
    import subprocess
    for name, alone in (("plain", False), ("detached", True)):
        sleep = [sys.executable, "-c", "import time; time.sleep(300)"]
        engine = subprocess.Popen(sleep, start_new_session=alone, stdout=-3, stderr=-3)
        pathlib.Path(f"engine-{engine.pid}").touch()
"""


def arena(capsys, spec, *flags):
    command = ["arena", spec, "random", "--rules", "quick.toml", "--seed", 1, "--json", *flags]
    printed = run(capsys, command)
    return json.loads(printed.out)["bots"][0], printed.err


def test_a_program_is_started_once_for_each_seat_and_hears_what_the_manual_says(capsys):
    spec = program(
        "print('thinking', file=sys.stderr); answer(message['legal'][0])", keeps_notes=True
    )
    bot, _ = arena(capsys, f"mine={spec}", "--games", 4, "--time-limit", 30, "--trust")
    heard = [[*map(json.loads, path.read_text().splitlines())] for path in Path().glob("heard-*")]
    (*messages, last), other = sorted(heard, key=lambda lines: lines[0]["seat"])
    assert other[0]["seat"] == 1
    assert bot["faults"] == 0 and last == "end of input"
    games = [each for each in messages if each["type"] == "game"]
    assert messages[0] is games[0] and [(g["seat"], g["seats"]) for g in games] == [(0, 2), (0, 2)]
    assert games[0]["rules"]["turn_limit"] == 30 and games[0]["seed"] != games[1]["seed"]
    moved = next(each for each in messages if each.get("kind") == "move")
    assert moved.keys() == {"type", "kind", "seat", "move", "cards"} and moved["cards"][0]
    asked = next(each for each in messages if each["type"] == "choose")
    assert asked["seconds"] == 30 and None in asked["view"]["seats"][1]["stack"]
    assert messages[-1]["kind"] == "end" and "thinking" in log_path("mine").read_text()


@pytest.mark.parametrize(
    ("misdeed", "said"),
    [
        ("time.sleep(300)", "took more than 1 s"),
        ("1 / 0", "ended with status 1 (ZeroDivisionError"),
        ("answer('play 99 b1')", "answered `play 99 b1`"),
        ("print('\\x1b[2Jhello', flush=True)", "print to stderr"),
        ("while True: sys.stdout.write('x' * 9999)", "wrote `xxx"),
        ("while True: answer(message['legal'][0])", "has faults"),
        ("while True: print('x' * 9999, file=sys.stderr)", "took more than 1 s"),
    ],
)
def test_a_program_that_is_slow_dead_wrong_or_flooding_gets_faults(capsys, misdeed, said):
    to_move, to_load = (1, 8) if said.startswith("took") else (60, 60)
    limits = ("--time-limit", to_move, "--load-limit", to_load)
    bot, notes = arena(capsys, program(misdeed), "--games", 1, *limits)
    assert bot["faults"] and said in notes.replace("9 s", "1 s") and "\x1b" not in notes


def test_a_programs_start_does_not_count_against_its_first_move(capsys):
    spec = program("answer(message['legal'][0])", top="time.sleep(5.2)")
    assert not arena(capsys, spec, "--games", 1, "--time-limit", 5, "--load-limit", 60)[0]["faults"]


def test_two_bots_from_one_loaded_program_have_a_process_each():
    make, game = load_bot(program("answer(message['legal'][-1])", keeps_notes=True)), Game(seed=1)
    for _ in range(2):
        bots = [make(random.Random(seat)) for seat in range(2)]
        assert [bot.choose(game.view()) for bot in bots] == [game.legal_moves()[-1]] * 2
        del bots
    assert len(list(Path().glob("heard-*"))) == 2


@pytest.mark.skipif(not shutil.which("node"), reason="the example needs Node")
def test_the_javascript_example_passes_the_check_and_beats_random(capsys, monkeypatch):
    spec = f'cmd:node "{ROOT / "plugins" / "javascript" / "bot.js"}"'
    monkeypatch.setattr(check, "PRESETS", ["boxed"])
    assert "No problems" in run(capsys, ["bots", "check", spec, "--time-limit", 60]).out
    assert arena(capsys, spec, "--games", 20)[0]["margin"] > 0.3


def engines():
    return [int(path.name.partition("-")[2]) for path in Path().glob("engine-*")]


def is_running(pid):
    import psutil  # Windows does without it

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(IS_WINDOWS, reason="it sends signals")
@pytest.mark.parametrize(
    ("how", "ending"),
    [
        ("plugin", None),
        ("plugin", signal.SIGTERM),
        ("program", 9),
        ("--in-process", 9),
        ("--jobs=2", signal.SIGTERM),
    ],
)
def test_nothing_that_a_bot_starts_outlives_the_run(how, ending):
    start = f"if not globals().setdefault('BEGUN', []):\n    BEGUN.append(1){ENGINE}"
    start += "    time.sleep(300)\n" if ending else ""
    if how == "program":
        spec = program(f"{start}answer(message['legal'][0])")
    else:
        spec = plugin("starts", f"{start}return view.legal[0]")
    command = [sys.executable, "-m", "p2pspite", "arena", spec, "random", "--rules", "quick.toml"]
    command += ["--games", "1", "--time-limit", "200", "--trust", *[how] * how.startswith("-")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as running:
        wait_for(lambda: len(engines()) == 2)
        if ending:
            assert all(map(is_running, engines()))
            running.send_signal(ending)
    wait_for(lambda: not any(map(is_running, engines())))


def test_quitting_the_debugger_stops_the_run_and_a_breakpoint_elsewhere_says_how_to_debug(capsys):
    plugin("stops", "breakpoint()\nreturn view.legal[0]")
    command = [sys.executable, "-m", "p2pspite", "arena", "stops.py", "random", "--in-process"]
    ran = subprocess.run(command, input="p view.seat + 40\nq\ny\n", capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "") and "(Pdb) 40" in ran.stderr
    assert "debugger was quit" in ran.stderr and "Traceback" not in ran.stderr
    assert "--in-process" in arena(capsys, "stops.py", "--games", 1)[1]
