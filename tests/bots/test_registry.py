import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from harness.bots.workshop import FIRST, ROOT, home, plugin  # noqa: F401
from p2pspite.bots.faults import log_path
from p2pspite.bots.registry import load_bots
from p2pspite.common.errors import UsageError

IMPORTS = "from p2pspite import *\n"
HOOK = f"{IMPORTS}@hookimpl\ndef p2pspite_bots():\n    return "
BROKEN = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "syntax": ("def (", "SyntaxError"),
    "quits": ("raise SystemExit(4)", "SystemExit"),
    "dies": ("import os; os._exit(3)", "status 3"),
    "asks": ("input()", "EOFError"),
    "misspelt": (f"{IMPORTS}@hookimpl\ndef p2pspite_bot(): ...", "'p2pspite_bot'"),
    "unmarked": ("def p2pspite_bots(): ...", "@hookimpl"),
    "argument": (f"{IMPORTS}@hookimpl\ndef p2pspite_bots(x): ...", "def p2pspite_bots():"),
    "listed": (HOOK + "[Bot]", "must return a dict"),
    "stranger": (HOOK + "{'x': int}", "subclass of Bot"),
    "abstract": (HOOK + "{'x': Bot}", "`choose`"),
    "escapes": (HOOK + "{'\\x1b[2J': Bot}", "cannot be a bot's name"),
}


def test_built_in_bots_start_no_process(monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    registry = load_bots()
    assert registry.get("GREEDY").builtin and registry.get("random").source == "built-in"
    assert registry.warnings == []


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean `greedy`"):
        load_bots().get("gredy")


def test_a_plugin_is_imported_only_in_another_process():
    path = plugin("mine", top="print(os.getpid())")
    entry = load_bots([path]).get("mine")
    assert (entry.source, entry.builtin) == (str(path.resolve()), False)
    assert pickle.loads(pickle.dumps(entry)) == entry
    assert int(log_path("plugins").read_text()) != os.getpid()


def test_each_broken_plugin_is_named_and_harms_only_itself():
    folder = plugin("sound", folder="many").parent
    plugin("Greedy", folder="many")
    for name, (code, _) in BROKEN.items():
        (folder / f"{name}.py").write_text(code)
    (folder / "project").mkdir()
    (folder / "project" / "pyproject.toml").write_text("[project")
    registry = load_bots([folder])
    expected = {f"{name}.py": why for name, (_, why) in BROKEN.items()}
    expected |= {"Greedy.py": "name is taken", "project": "pyproject.toml cannot be read"}
    for name, why in expected.items():
        (warning,) = (line for line in registry.warnings if f"{os.sep}{name} is skipped" in line)
        assert why in warning and "\x1b" not in warning
    assert len(registry.warnings) == len(expected)
    assert [bot.name for bot in registry.entries.values() if not bot.builtin] == ["sound"]
    assert registry.get("greedy").builtin
    assert "1 / 0" in log_path("plugins").read_text()


def test_a_plugin_that_hangs_at_import_is_skipped():
    registry = load_bots([plugin("stuck", top="time.sleep(1000)")], load_limit=0.2)
    assert "stuck.py is skipped: while loading, it took more than 0.2 s" in registry.warnings[0]
    assert "greedy" in registry.entries


def test_the_data_folder_is_searched_and_a_plugin_named_twice_loads_once(home):  # noqa: F811
    path = plugin("dropped", top="import _helper", folder=home / "plugins")
    (path.parent / "_helper.py").write_text("")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert "dropped" in load_bots().entries
    assert load_bots([path, path.parent]).warnings == []


def test_a_file_named_like_a_standard_module_hides_nothing():
    path = plugin("mine", top="import colorsys; colorsys.rgb_to_hls").rename("colorsys.py")
    assert "mine" in load_bots([path]).entries


def test_packages_and_projects_load_from_their_folders():
    plugin("inner", folder="pack").rename("pack/__init__.py")
    registry = load_bots([Path("pack"), ROOT / "plugins" / "lookahead", FIRST])
    assert {"inner", "lookahead", "first"} <= set(registry.entries)


def install(folder, name):
    plugin(name, folder=folder)
    (info := Path(folder, f"{name}-1.dist-info")).mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[p2pspite]\na = missing_{name}\nb = {name}\n")


def test_installed_packages_are_found_but_the_current_folder_is_not_searched(tmp_path):
    install(tmp_path / "site", "installed")
    install(".", "lurking")
    listing = subprocess.run(
        [sys.executable, "-m", "p2pspite", "bots"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "package installed" in listing.stdout and "missing_installed" in listing.stderr
    assert "lurking" not in listing.stdout + listing.stderr


@pytest.mark.parametrize(("path", "why"), [("gone.py", "no such"), ("quick.toml", "not a .py")])
def test_a_path_that_is_no_plugin_is_a_usage_error(path, why):
    with pytest.raises(UsageError, match=why):
        load_bots([Path(path)])


def test_a_plugin_keeps_a_name_that_was_built_in_later():
    registry = load_bots([plugin("casual")])
    assert not registry.get("casual").builtin and not registry.warnings
