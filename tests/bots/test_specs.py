"""A bot named with settings, by its path or under a label is the bot that runs."""

import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest

from harness.bots.workshop import FIRST, SAMPLES, arena, home, plugin, run, untimed, wait_for  # noqa: F401
from p2pspite import Bot, Game, load_bot, run_arena
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.registry import load_bots
from p2pspite.bots.spec import read_spec
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.storage.saved_game import saved_game

VIEW = next(v for v in (Game(seed=seed).view() for seed in range(99)) if len(v.legal) > 5)
TUNED = "def __init__(self, rng, pick=0): super().__init__(rng); self.pick = pick"


def tuned(name="rook", **parts):
    return plugin(name, "return view.legal[self.pick]", methods=TUNED, **parts)


@pytest.mark.parametrize(
    ("text", "label", "target", "options"),
    [
        ("rook", "", "rook", {}),
        (" old = rook:depth=3, greed=0.5", "old", "rook", {"depth": 3, "greed": 0.5}),
        (
            'r:a=[1,2],b="x,y=1",c=3x,d=p,q,e=',
            "",
            "r",
            {"a": [1, 2], "b": "x,y=1", "c": "3x", "d": "p,q", "e": ""},
        ),
        ("C:\\v1\\rook.py:on=true,w=D:\\w", "", "C:\\v1\\rook.py", {"on": True, "w": "D:\\w"}),
        ("runs/lr=3/rook.py", "", "runs/lr=3/rook.py", {}),
    ],
)
def test_a_spec_is_read(text, label, target, options):
    assert read_spec(text)[1:4] == (label, target, options)


def test_a_command_keeps_its_quotes_and_equals_signs():
    spec = read_spec('js=cmd:node "my bot.js" --depth=3 #')
    assert (spec.label, spec.command) == ("js", ["node", "my bot.js", "--depth=3", "#"])


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("rook:depht=3", "has no setting `depht`. It takes pick"),
        ("greedy:x=1", "It takes none"),
        ("rook:3", "After the colon come settings"),
        ("rook:pick=1,pick=2", "twice"),
        ("a b=rook", "cannot be a bot's label"),
        ("cmd:", "needs a command"),
        ('cmd:node "x', "quotes closed"),
        ("cmd:no-such-program", "no such program"),
        ("./gone.py", "no such file"),
        ("./two", "has 2 bots (a and b)"),
        ("./broken.py", "ZeroDivisionError"),
        ("x" * 2001, "at most 2000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_spec_names_its_cause(spec, advice):
    plugin("a", folder="two"), plugin("b", folder="two"), plugin("broken", top="1 / 0")
    with pytest.raises(UsageError) as refusal:
        load_bots([tuned()] * spec.startswith("rook")).resolve(spec)
    assert advice in str(refusal.value)


@pytest.mark.parametrize("flags", ["", "--in-process", "--jobs 2"])
def test_two_settings_of_one_bot_play_each_other(capsys, flags):
    tuned()
    found = arena(
        capsys, f"rook:pick=0 last=rook.py:pick=-1 --plugins rook.py --games 8 --seed 1 {flags}"
    )
    assert [bot["name"] for bot in found["bots"]] == ["rook:pick=0", "last"]
    plugin("a"), plugin("z", "return view.legal[-1]")
    plain = arena(capsys, "a.py z.py --games 8 --seed 1")
    assert found["bots"][0]["margin"] == plain["bots"][0]["margin"] > 0


@pytest.mark.parametrize("how", ["import _helper", "_helper = importlib.import_module('_helper')"])
def test_two_folders_never_share_a_helper_even_one_that_is_imported_late(capsys, how):
    for folder, pick in (("v1", 0), ("v2", -1)):
        plugin(
            "rook", f"{how}; return view.legal[_helper.PICK]", top="import importlib", folder=folder
        )
        Path(folder, "_helper.py").write_text(f"PICK = {pick}")
    flags = "v1/rook.py v2/rook.py --games 8 --seed 1"
    apart = arena(capsys, flags)
    assert untimed(arena(capsys, f"{flags} --in-process")) == untimed(apart)
    bots = [load_bot(f"{folder}/rook.py")(random.Random()) for folder in ("v1", "v2")]
    assert [bot.choose(VIEW) for bot in bots * 2] == [VIEW.legal[0], VIEW.legal[-1]] * 2
    assert "_helper" not in sys.modules


def test_two_copies_of_a_project_play_each_other_in_one_process(capsys):
    run(capsys, "bots new rook")
    Path("rook").rename("old")
    run(capsys, "bots new rook")
    code = Path("rook/rook_bot/__init__.py")
    code.write_text(code.read_text() + "\nRookBot.choose = lambda self, view: view.legal[-1]\n")
    old, new = arena(capsys, "./old ./rook --games 6 --seed 1 --in-process")["bots"]
    assert (old["faults"], new["faults"]) == (0, 0) and old["margin"] > 0.5


def test_the_callers_own_module_of_that_name_is_neither_used_nor_lost(monkeypatch):
    plugin("rook", "return view.legal[_mine.PICK]", top="import _mine", folder="v1")
    Path("v1/_mine.py").write_text("PICK = -1")
    Path("_mine.py").write_text("PICK = 0")
    monkeypatch.syspath_prepend(Path.cwd())
    own = __import__("_mine")
    assert load_bot("v1/rook.py")(random.Random()).choose(VIEW) is VIEW.legal[-1]
    assert sys.modules.pop("_mine") is own


def test_load_bot_reads_an_edit_that_is_made_at_once(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for pick in (1, 2):
        path = plugin("rook", f"return view.legal[{pick}]")
        bot = load_bot(path)(random.Random())
        assert isinstance(bot, Bot) and bot.choose(VIEW) is VIEW.legal[pick]


def test_a_bot_reads_its_time_limit_unless_it_has_one_of_its_own(capsys):
    note = (
        "def __init__(self, rng): pathlib.Path(__file__ + '.txt').write_text(str(self.time_limit))"
    )
    plugin("reads", methods=note), plugin("own", methods=f"time_limit = 0.25\n{note}")
    arena(capsys, "reads.py own.py --games 2 --seed 1 --time-limit 70 --trust")
    assert [Path(f"{name}.py.txt").read_text() for name in ("reads", "own")] == ["70.0", "0.25"]


def test_a_heavy_bot_loads_when_it_is_given_the_time(capsys):
    plugin("heavy", top="time.sleep(5.2)")
    assert "--load-limit" in run(capsys, "arena heavy.py random --load-limit 1", 2).err
    flags = "heavy.py random --games 1 --time-limit 5 --load-limit 60"
    assert arena(capsys, flags)["bots"][0]["faults"] == 0


def test_other_players_see_no_path_or_command_and_their_words_load_nothing():
    registry = load_bots()
    specs = [str(tuned(folder=folder)) for folder in ("v1", "v2")]
    specs += [f'cmd:"{sys.executable}" {FIRST.name}', "old=greedy", "EASY", specs[0]]
    Path(FIRST.name).touch()
    assert [*map(registry.admit, specs)] == ["rook", "rook.2", "first", "old", "greedy", "rook"]
    for said in ("./v1/rook.py", "cmd:touch ran", "greedy:x=1"):
        with pytest.raises(UsageError, match="no bot called"):
            registry.get(said)


def test_a_stored_spec_comes_back_in_another_folder_and_beats_a_namesake(monkeypatch, tmp_path):
    registry = load_bots()
    entry = registry.get(registry.admit(f"{tuned(folder='v1')}:pick=2"))
    stored = json.loads(json.dumps(entry.stored()))
    later = load_bots([tuned(folder="v2")])
    monkeypatch.chdir(tmp_path)
    later.restore([stored])
    assert later.get("rook") == entry and entry.options == {"pick": 2}
    with pytest.raises(SpiteError, match="damaged"):
        BotEntry.from_stored([*stored[:5], ["rook"]])


def test_the_saved_game_of_version_2_opens(monkeypatch):
    monkeypatch.setenv("P2PSPITE_HOME", str(SAMPLES / "console" / "saved-game-v2"))
    (entry,) = map(BotEntry.from_stored, saved_game().plugins)
    assert (entry.name, entry.offered, entry.builtin) == ("old", "greedy", True)


def test_run_arena_gives_what_the_command_prints(capsys):
    printed = arena(capsys, f"first greedy --plugins {FIRST} --games 5 --seed 4")
    found = run_arena(["first", "greedy"], 5, 4, "quick.toml", plugins=[FIRST])
    assert untimed(found) == untimed(printed)
    for wrong in (["greedy"], "greedy", [int, "greedy"], ["gredy", "greedy"]):
        with pytest.raises(SpiteError):
            run_arena(wrong)


def test_a_class_in_a_script_with_no_main_guard_plays_in_several_jobs():
    Path("script.py").write_text(
        "from p2pspite import *\n"
        "class Mine(Bot):\n"
        "    def choose(self, view): return view.legal[0]\n"
        "for jobs in (1, 2):\n"
        "    (mine, _) = run_arena([Mine, 'random'], 6, 1, 'quick.toml', jobs)['bots']\n"
        "    print(mine['name'], mine['faults'], mine['margin'])\n"
    )
    one, two = subprocess.check_output([sys.executable, "script.py"], text=True).splitlines()
    assert one == two and one.startswith("Mine 0 ")


def test_python_spellings_in_a_setting_and_a_crashing_class_get_warnings(capsys):
    command = f"arena {tuned().name}:pick=False random --games 1 --rules quick.toml"
    printed = run(capsys, command)
    assert "`pick=False` gives the bot text" in printed.err and "had 1 fault" in printed.out

    class Bad(Bot):
        def choose(self, view):
            return 1 / 0

    with pytest.warns(UserWarning, match="Bad has faults.*ZeroDivisionError"):
        run_arena([Bad, "random"], 1, rules="quick.toml")


def test_what_load_bot_gives_can_be_pickled():
    make = pickle.loads(pickle.dumps(load_bot(f"{tuned()}:pick=2")))
    assert make(random.Random()).choose(VIEW) is VIEW.legal[2]


def test_an_edited_bots_records_do_not_replace_the_old_ones(capsys):
    for pick in (0, -1):
        plugin("rook", f"return view.legal[{pick}]")
        arena(capsys, "rook.py random --games 2 --seed 1 --records games")
    assert len(list(Path("games").iterdir())) == 4


def test_an_organiser_resumes_a_tournament_and_its_specs_from_another_folder(capsys, monkeypatch):
    stop = "if os.path.exists('stop'): pathlib.Path('asked').touch(); time.sleep(4)"
    plugin("rook", f"{stop}\nreturn view.legal[0]"), Path("stop").touch()
    seat = "--interface 127.0.0.1 --no-announce --json --autoplay greedy --trust"
    plan = "--players 4 --rounds 1 --pace 0 --rules quick.toml"
    plan += " --bot old=./rook.py --bot random --bot random"
    command = [sys.executable, "-m", "p2pspite", "tournament", "host", *f"{plan} {seat}".split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as organiser:
        wait_for(Path("asked").exists)
        organiser.kill()
    Path("stop").unlink()
    monkeypatch.chdir("..")
    last = json.loads(run(capsys, f"resume {seat}").out.splitlines()[-1])
    assert [player["games"] for player in last["players"]] == [1] * 4
