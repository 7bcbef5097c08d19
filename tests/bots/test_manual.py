"""The examples in the manual's pages on bots and the arena."""

import argparse
import importlib
import json
import random
import re
import runpy
import shlex
from pathlib import Path

import p2pspite
from harness.bots.workshop import FIRST, ROOT, home, run  # noqa: F401
from p2pspite.arena import check

BOTS, API, ARENA = (
    (ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in ("bots", "bot-api", "arena")
)
FILES = dict(re.findall(r"as\s`([\w/]+\.py)`[^`]*```python\n(.*?)```", BOTS, re.DOTALL))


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
        few = ["--games", "2", "--rules", "quick.toml"] if name == "arena" else []
        assert not re.search("warning|has faults", run(capsys, [name, *flags, *few]).err)
        ran += 1
    return ran


def test_the_bots_page_can_be_followed(capsys, monkeypatch):
    monkeypatch.setattr(check, "PRESETS", ["boxed"])
    assert len(FILES) == BOTS.count("```python")
    for name, code in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(code)
    assert follow(BOTS, capsys) == 8
    (test,) = (v for k, v in runpy.run_path("test_careful.py").items() if k.startswith("test_"))
    test()


def test_the_loop_finds_the_fault_that_the_page_names_and_the_fix_helps(capsys):
    for name, code in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(code)
    run(capsys, "arena old=v1/careful.py greedy --games 10 --seed 1 --records games")
    runpy.run_path("blame.py")
    assert "play where planner would store" in capsys.readouterr().out
    view = p2pspite.position(text := Path("store-wild.txt").read_text()).view()
    assert f"# played {p2pspite.load_bot('v1/careful.py')(random.Random()).choose(view)}," in text
    compare = "arena v2/careful.py v1/careful.py --games 60 --seed 1 --in-process --json"
    new, _ = json.loads(run(capsys, compare).out)["bots"]
    assert new["margin_interval"][0] > 0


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
