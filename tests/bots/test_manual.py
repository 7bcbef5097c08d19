"""The examples in the manual's pages on bots and the arena."""

import argparse
import importlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import p2pspite
from harness.bots.workshop import FIRST, ROOT, home, run  # noqa: F401
from p2pspite.arena import check

GUIDE, BOTS, API, ARENA, TUNING = (
    (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    for page in ["bot-author", *(f"reference/{p}" for p in ("bots", "bot-api", "arena", "tuning"))]
)
FILES = dict(re.findall(r"as\s`([\w/]+\.py)`[^`]*```python\n(.*?)```", GUIDE + BOTS, re.DOTALL))
ROOK = "rook/rook_bot/__init__.py"


def follow(page, capsys):
    """Run the page's commands on a few games. Those that need a person or a cluster are parsed."""
    ran = 0
    for line in re.findall(r"^p2pspite (.*)", page, re.MULTILINE):
        name, *flags = shlex.split(line)
        if name in ("play", "replay") or "--scheduler" in flags:
            importlib.import_module(f"p2pspite.cli.{name}").configure(
                parser := argparse.ArgumentParser()
            )
            parser.parse_args(flags)
            continue
        games = "2" if name == "arena" else "16" if "tune" in flags else ""
        few = ["--games", games, "--rules", "quick.toml", "--jobs", "1"] if games else []
        assert not re.search("warning|has faults", run(capsys, [name, *flags, *few]).err)
        ran += 1
    return ran


def test_the_guide_can_be_followed(capsys, monkeypatch):
    monkeypatch.setattr(check, "PRESETS", ["boxed"])
    assert len(FILES) == (GUIDE + BOTS).count("```python")
    with_the_scaffold, _, with_plans = GUIDE.partition("## 3.")
    assert follow(with_the_scaffold, capsys) == 3
    for name in (ROOK, "rook/tests/test_wilds.py"):
        Path(name).write_text(FILES[name])
    assert follow(with_plans, capsys) == 3
    tests = subprocess.run([sys.executable, "-m", "pytest"], cwd="rook", capture_output=True)
    assert b"4 passed" in tests.stdout


def test_the_guides_bot_is_short_does_its_own_judging_and_leads_steady(capsys):
    """On the first of the guide's deals. All of them take 13 minutes of CPU, even compiled."""
    code = FILES[ROOK]
    assert len(code.splitlines()) < 40 and not re.search(r"chance|load_bot|p2pspite\.", code)
    Path("rook.py").write_text(code)
    played = run(capsys, "arena rook.py steady --games 20 --seed 1 --in-process --json")
    rook, _ = json.loads(played.out)["bots"]
    assert rook["win_rate"] >= 0.55 and rook["margin"] > 0


def test_the_pages_on_plugins_and_tuning_can_be_followed(capsys, monkeypatch):
    monkeypatch.setattr(check, "PRESETS", ["boxed"])
    for name in ("first.py", "lookahead.py"):
        Path(name).write_text(FILES[name])
    assert follow(BOTS + TUNING, capsys) == 6


def test_the_arena_page_can_be_followed(capsys):
    assert follow(ARENA, capsys) == 7
    assert Path("game.spite").exists() and Path("games.jsonl").exists()


def test_the_example_plugins_are_the_ones_on_the_page():
    package = ROOT / "plugins" / "lookahead" / "lookahead_bot" / "__init__.py"
    assert (FILES["first.py"], FILES["lookahead.py"]) == (FIRST.read_text(), package.read_text())


def test_every_export_is_on_the_page():
    for name in p2pspite.__all__:
        assert getattr(p2pspite, name) and re.search(rf"\b{name}\b", API)


def test_the_view_and_the_game_have_each_member_that_is_listed():
    game = p2pspite.Game(seed=1)
    for heading, thing in {"View": game.view(), "Game": game}.items():
        section = API.partition(f"## {heading}\n")[2].partition("\n#")[0]
        cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
        members = re.findall(r"`([a-z_]+)", cells)
        assert len(members) > 8 and all(hasattr(thing, member) for member in members)
