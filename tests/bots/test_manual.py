"""The examples in the manual's pages on bots and the arena."""

import argparse
import importlib
import re
import runpy
import shlex
from pathlib import Path

import p2pspite
from p2pspite.arena import check
from tests.bots.workshop import FIRST, ROOT, home, run  # noqa: F401

BOTS, ARENA = ((ROOT / "docs" / page).read_text("utf-8") for page in ("bots.md", "arena.md"))
FILES = dict(re.findall(r"as\s`(\w+\.py)`[^`]*```python\n(.*?)```", BOTS, re.DOTALL))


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
        Path(name).write_text(code)
    assert follow(BOTS, capsys) == 6
    monkeypatch.syspath_prepend(Path.cwd())
    (test,) = (v for k, v in runpy.run_path("test_careful.py").items() if k.startswith("test_"))
    test()


def test_the_arena_page_can_be_followed(capsys):
    assert follow(ARENA, capsys) == 6
    assert Path("game.spite").exists() and Path("games.jsonl").exists()


def test_the_example_plugins_are_the_ones_on_the_page():
    package = ROOT / "plugins" / "lookahead" / "lookahead_bot" / "__init__.py"
    assert (FILES["first.py"], FILES["lookahead.py"]) == (FIRST.read_text(), package.read_text())


def test_every_export_is_on_the_page():
    for name in p2pspite.__all__:
        assert getattr(p2pspite, name) and re.search(rf"\b{name}\b", BOTS)


def test_the_view_and_the_game_have_each_member_that_is_listed():
    game = p2pspite.Game(seed=1)
    for heading, thing in {"View": game.view(), "Game": game}.items():
        section = BOTS.partition(f"### {heading}\n")[2].partition("\n#")[0]
        cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
        members = re.findall(r"`([a-z_]+)", cells)
        assert len(members) > 8 and all(hasattr(thing, member) for member in members)
