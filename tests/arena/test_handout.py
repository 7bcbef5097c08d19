"""The folder of results, opened from disk in a browser."""

import csv
import json
from pathlib import Path

from harness.bots.workshop import home, plugin, run  # noqa: F401
from harness.web.browsing import TABLET, Device, launched
from p2pspite.arena.handout import _cell

MARKUP = "<img src=x onerror=alert(1)>"


def test_it_opens_from_disk_and_names_and_logs_stay_text(capsys):
    fails = f"assert self.rng.random() > 0.05, {MARKUP!r}; return view.legal[-1]"
    plugin("mybot", fails).rename(name := f"@{MARKUP.replace('=', '')}.py")
    command = ["arena", f"./{name}", "greedy", "--round-robin", "--games", 10, "--seed", 3]
    printed = run(capsys, [*command, "--rules", "quick.toml", "--out", "out", "--json"])
    own = json.loads(printed.out)["bots"][0]
    with Path("out/standings.csv").open(encoding="utf-8-sig", newline="") as file:
        _, last = csv.DictReader(file)
    assert (last["rank"], last["name"], last["faults"]) == ("2", f"./{name}", str(own["faults"]))
    with launched() as browser:
        device = Device(browser, Path("out/index.html").absolute().as_uri(), TABLET)
        page = device.page
        assert f"{own['elo']:+.0f} ± {own['elo_error']:.0f}" in device.text
        assert page.locator("svg line").count() == 2 and not device.faults
        assert not device.serious_faults()
        device.faults.clear()  # the checker asks for files, which the page's policy refuses
        page.get_by_role("link", name=name).first.click()
        device.wait_for(f"raised AssertionError: {MARKUP}")
        assert str(Path.cwd()) not in device.text and not page.locator("img").count()
        page.get_by_role("link", name="replay it").first.click()
        device.wait_for("chance of winning")
        device.press("Step through the game")
        at = page.locator("header small").inner_text()
        page.keyboard.press("ArrowRight")
        device.until(lambda: page.locator("header small").inner_text() != at)
        device.press("Mistake")
        device.wait_for("Better: ")
        assert page.locator(".hinted").count() and page.locator(".seat").count() == 2
        assert name in page.inner_text(".own") and not page.locator("img").count()
        device.press("Close")
        device.wait_for("Worst losses")
        assert not device.faults


def test_no_name_is_a_formula():
    names = ["=1+1", "+x", "-x", "@x", ' "=x', "a;=x", "Zoë-x"]
    assert [*map(_cell, names)] == ["'=1+1", "'+x", "'-x", "'@x", "' \"=x", "a;'=x", "Zoë-x"]
    assert _cell(-1.5) == -1.5


def test_it_replaces_its_own_files_and_nobody_elses(capsys):
    flags = "--rules quick.toml --games 3 --out"
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    assert "has other files" in run(capsys, f"arena random random {flags} site", 2).err
    assert "is a file" in run(capsys, f"arena random random {flags} quick.toml", 2).err
    run(capsys, f"arena greedy random random {flags} out --seed 1")
    before = set(Path("out/replays").iterdir())
    Path("out/entries/notes.txt").touch()
    run(capsys, f"arena greedy random {flags} out --seed 2")
    assert sorted(path.suffix for path in Path("out/entries").iterdir()) == [
        ".html",
        ".html",
        ".txt",
    ]
    Path("out/assets/link").symlink_to("../../site")
    assert "is a link" in run(capsys, f"arena random random {flags} out", 2).err
    assert before and before.isdisjoint(Path("out/replays").iterdir())
