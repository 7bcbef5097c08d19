"""The rules of docs/reference/architecture.md that the import check cannot hold."""

import ast
import graphlib
from pathlib import Path

import p2pspite

ROOT = Path(p2pspite.__file__).parent
TREES = {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in ROOT.rglob("*.py")}


def users_of(attribute):
    return {
        path.as_posix()
        for path, tree in TREES.items()
        if any(
            isinstance(node, ast.Attribute) and node.attr == attribute
            for parent in ast.walk(tree)
            for node in ast.iter_child_nodes(parent)
            if not (isinstance(parent, ast.Call) and node is parent.func)
        )
    }


def test_only_the_core_and_those_who_need_its_speed_reach_inside_a_view():
    assert {path.split("/")[0] for path in users_of("known")} == {
        "rules",
        "engine",
        "bots",
        "research",
    }


def test_no_session_reads_the_screens_state_back():
    readers = {
        path
        for path in users_of("state")
        if not path.startswith(("present/", "console/", "web/", "cli/"))
    }
    assert readers == {"session/base.py"}


def test_only_one_folder_asks_which_system_it_is_on():
    names = ("sys.platform", "os.name", "IS_WINDOWS", "asyncio.run", "os.fsync", "signal.signal")
    askers = {
        path.parts[0]
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in names
    }
    assert askers == {"system"}


def module_of(path):
    return ".".join(("p2pspite", *path.with_suffix("").parts)).removesuffix(".__init__")


def test_no_files_import_each_other_in_a_circle_outside_the_rules():
    """Late imports count, and so do those for types alone."""
    modules = {module_of(path): tree for path, tree in TREES.items() if path.parts[0] != "rules"}
    imports = {name: set() for name in modules}
    for name, tree in modules.items():
        for node in ast.walk(tree):
            for each in node.names if isinstance(node, ast.ImportFrom) else ():
                whole = f"{node.module}.{each.name}"
                imports[name].add(whole if whole in modules else node.module)
    assert "p2pspite.present.table" in imports["p2pspite.web.pages"]
    graphlib.TopologicalSorter(imports).prepare()


def test_every_class_that_does_something_says_its_job():
    def does_something(node):
        return (
            sum(isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef) for each in node.body) > 1
        )

    silent = [
        f"{path}: {node.name}"
        for path, tree in TREES.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
        and node.name[0] != "_"
        and does_something(node)
        and not ast.get_docstring(node)
    ]
    assert not silent


def test_neither_front_end_gives_a_session_a_command_of_its_own():
    """All that they offer comes from `present/`. Lending is a service of the page's server."""
    givers = {
        path.as_posix()
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and path.parts[0] in ("console", "web")
        if any(
            f"{node.module}.{a.name}".startswith("p2pspite.session.commands") for a in node.names
        )
    }
    assert givers == {"web/lending.py", "web/guest_site.py"}
