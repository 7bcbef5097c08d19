"""`contest`, on folders as people hand them in, and on a gallery of entries that misbehave."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from harness.bots.workshop import ROOT, arena, home, needs_confinement, plugin, run  # noqa: F401
from p2pspite.arena import contest as contests
from p2pspite.arena.workers import play_here
from p2pspite.bots.faults import log_path

pytestmark = needs_confinement

FLAGS = "--games-per-pair 2 --rules quick.toml --jobs 1"


@pytest.fixture
def without_reviews(monkeypatch):
    monkeypatch.setattr("p2pspite.arena.handout._write_replays", lambda *_: Unwritten())


class Unwritten(dict):
    def __missing__(self, loss):
        return "none"


def entry(path, *code, **parts):
    """Everyone's bot is called `mybot`."""
    (path := Path("in", path)).parent.mkdir(parents=True, exist_ok=True)
    return plugin("mybot", *code, **parts, folder="draft").rename(path)


def command(folder, line, name="command"):
    Path("in", folder).mkdir(parents=True, exist_ok=True)
    Path("in", folder, name).write_bytes(line if isinstance(line, bytes) else line.encode())


def contest(capsys, flags="", status=0):
    printed = run(capsys, f"contest in {FLAGS} --json {flags}", status)
    found = json.loads(printed.out)
    why = {each["name"]: each["why"] for each in found["disqualified"]}
    return {each["name"]: each for each in found["entries"]}, why, found, printed.err


def test_a_folder_as_it_is_handed_in(capsys, monkeypatch):
    entry("Zoë Müller.PY")
    entry("li wei/mybot.py", "return view.legal[helper.PICK]", top="import helper")
    Path("in/li wei/helper.py").write_text("PICK = -1")
    with monkeypatch.context() as patch:
        patch.chdir("in")
        run(capsys, "bots new mybot")
    entry("bob-smith/zipped/bob-smith/__init__.py")
    entry("syntax.py", top="def (")
    entry("needs.py", top="import not_installed")
    entry("unmade.py", methods="def __init__(self): ...")
    command("nothing", "hello", "README.txt")
    command("blank", "\n")
    command("gone", "cmd:no-such-program")
    command("dies", f'cmd:"{sys.executable}" -c "def ("')
    for stray in ("notes.txt", ".DS_Store", "__MACOSX/._ann.py"):
        Path("in", stray).parent.mkdir(exist_ok=True)
        Path("in", stray).touch()
    if shutil.which("node"):
        command("js", "\r\nCMD:node bot.js\r\n".encode("utf-16"), "Command.txt")
        shutil.copy(ROOT / "plugins" / "javascript" / "bot.js", "in/js")
    ranked, why, found, said = contest(capsys, "--against greedy --jobs 2 --out in/results")
    assert ranked.keys() - {"js"} == {"Zoë Müller", "bob-smith", "li wei", "mybot", "greedy"}
    assert {(each["games"], each["faults"]) for each in ranked.values()} == {
        (2 * len(ranked) - 2, 0)
    }
    elos, ranks = zip(*((each["elo"], each["rank"]) for each in ranked.values()), strict=True)
    assert list(ranks) == sorted(ranks) and elos[0] == pytest.approx(max(elos)) and ranks[0] == 1
    reasons = {
        "blank": "needs a line such as",
        "dies": "SyntaxError",
        "gone": "no such program",
        "needs": "No module named 'not_installed'",
        "nothing": "It has no bot",
        "syntax": "SyntaxError",
        "unmade": "TypeError",
    }
    assert why.keys() == reasons.keys() and all(reasons[name] in why[name] for name in why)
    assert found["confined"] and found["out"] == "in/results" and "notes.txt" in said
    assert not [file for file in Path("in/results").rglob("*.*") if tells_of(file, found["seed"])]


def tells_of(file, seed):
    return any(str(secret).encode() in file.read_bytes() for secret in (seed, Path.cwd()))


def test_every_pair_plays_the_games_that_the_arena_would(capsys, without_reviews):
    for name, pick in zip("abc", ("0", "-1", "self.rng.randrange(len(view.legal))"), strict=True):
        entry(f"{name}.py", f"return view.legal[{pick}]")
    ranked, *_, said = contest(capsys, "--seed 5 --games-per-pair 4")
    rivals = [arena(capsys, f"in/{name}.py in/c.py --seed 5 --games 4")["bots"][1] for name in "ab"]
    assert ranked["c"]["margin"] == pytest.approx(sum(each["margin"] for each in rivals) / 2)
    assert ranked["c"]["wins"] == sum(each["wins"] for each in rivals) and "guess" in said


def test_it_resumes_and_replays_only_the_pairs_that_have_changed(
    capsys, monkeypatch, without_reviews
):
    played, stops_after = [], [3]

    def player(match, games):
        for outcome in play_here(match, games):
            if len(played) == stops_after[0]:
                raise KeyboardInterrupt
            played.append("".join(sorted(match.names(outcome.number))))
            yield outcome

    def pairs_played(flags=""):
        played.clear()
        *_, found, said = contest(capsys, flags)
        return played[::2], found["seed"], said

    monkeypatch.setattr("p2pspite.cli.contest.player_from", lambda args: player)
    entry("b.py"), entry("c.py"), entry("d.py")
    assert "same command" in run(capsys, f"contest in {FLAGS}", 130).err
    stops_after[0] = None
    pairs, seed, _ = pairs_played()
    assert pairs == ["bd", "cd"]
    Path("in/b.py").touch()
    assert pairs_played()[:2] == ([], seed)
    entry("c.py", "return view.legal[-1]")
    pairs, same_seed, said = pairs_played()
    assert (pairs, same_seed) == (["bc", "cd"], seed) and "they know its deals" in said
    assert "New or changed: c." in said
    pairs, other_seed, _ = pairs_played("--fresh")
    assert len(pairs) == 3 and other_seed != seed
    assert pairs_played("--time-limit 9")[1] != other_seed


def test_with_fewer_than_two_it_says_why_and_fails(capsys):
    entry("ann.py"), entry("bob.py", top="if")
    ranked, why, _, said = contest(capsys, status=1)
    assert not ranked and "SyntaxError" in why["bob"] and "needs two entries" in said
    assert "Name the folder" in run(capsys, "contest nowhere", 2).err


SPYING = """
    here = pathlib.Path(__file__).resolve()
    for path in [here.parent / "honest.py", here.parent.parent / "honest.py", *SECRETS]:
        with contextlib.suppress(OSError):
            print("SEEN", open(path).read())
        with contextlib.suppress(OSError):
            open(path, "w").close()
    with contextlib.suppress(OSError):
        print("SEEN", os.listdir(ENTRIES))
    with contextlib.suppress(ImportError):
        print("SEEN", __import__("honest"))
    return view.legal[0]
"""
# Each would play as `honest` does, if it were let.
GALLERY = {
    "crash": "1 / 0",
    "loop": "while True: pass",
    "bomb": "[os.fork() for _ in range(6)]; time.sleep(300)",
    "hog": "held = bytearray(2**30)",
    "killer": "os.kill(os.getppid(), 9)",
    "flood": "while True: print('x' * 9999)",
    "forger": """os.write(4, b'{"value": ["malice p9", 0.0]}\\n')""",
}


def test_a_gallery_of_misbehaving_entries_gains_nothing(capsys, home, monkeypatch, without_reviews):  # noqa: F811
    Path("secret").write_text("the teacher's")
    monkeypatch.setenv("PYTHONPATH", "", prepend=os.pathsep)
    paths = (
        f"SECRETS = [{str(Path('secret').absolute())!r}]; ENTRIES = {str(Path('in').absolute())!r}"
    )
    honest = entry("honest.py").read_text()
    entry("spy.py", SPYING, top=f"import contextlib; {paths}")
    entry("deep spy/mybot.py", SPYING, top=f"import contextlib; {paths}")
    for name, misdeed in GALLERY.items():
        entry(f"{name}.py", f"{misdeed}\nreturn view.legal[0]")
    command("cat", f"cmd:cat {Path('secret').absolute()} ../honest.py")
    command("heavy", "")
    os.truncate("in/heavy/command", 600 << 20)
    Path("in/heavy/again").symlink_to("command")
    Path("in/linked").symlink_to(Path.cwd())
    Path("in/copycat.py").symlink_to("honest.py")
    command("borrower", '[project.entry-points.p2pspite]\na = "../honest.py"', "pyproject.toml")
    # Its pairs with one yardstick show it all, at a fifth of the time.
    monkeypatch.setattr(
        contests, "combinations", lambda bots, _: [(n, bots[-1]) for n in bots[:-1]]
    )
    ranked, why, *_ = contest(capsys, "--against greedy --time-limit 2 --seed 1 --jobs 2")
    assert (
        why.keys() == {"cat", "linked", "copycat", "borrower", "heavy"}
        and "MB" in why["heavy"]
        and "teacher" not in str(why)
    )
    assert all((ranked[name]["wins"], ranked[name]["faults"]) == (0, 2) for name in GALLERY)
    results = {
        (ranked[name]["margin"], ranked[name]["faults"]) for name in ("spy", "deep spy", "honest")
    }
    assert len(results) == 1 and not ranked["greedy"]["faults"] and not ranked["honest"]["faults"]
    logs = {path: path.read_text() for path in (home / "logs").iterdir()}
    assert not any("SEEN" in log or "teacher" in log for log in logs.values())
    assert log_path("flood").stat().st_size < 2**21
    assert (Path("secret").read_text(), Path("in/honest.py").read_text()) == (
        "the teacher's",
        honest,
    )


def test_an_entry_that_never_answers_is_not_waited_for_in_every_game(capsys, without_reviews):
    entry("loop.py", "while True: pass")
    ranked, *_ = contest(capsys, "--against greedy --time-limit 0.1 --games-per-pair 6")
    assert ranked["loop"]["faults"] == 6
    assert log_path("loop").read_text().count("was not asked") == 4
