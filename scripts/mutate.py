"""Remove each of the protocol's checks in turn, and see that a test fails. From the checkout:

    uv run --group dev python -m scripts.mutate [FILE[:LINE]...]

A check is a `raise` of a refusal, or a call of something named `check...`. The work is done on a
copy. For each check, only the tests in which it raises are run.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
REFUSALS = {"Cheat", "Damaged", "Malformed", "Refusal", "IllegalMove", "Forbidden"}
MOST_TESTS = 25


def checks_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Raise):
            if _name(node.exc) in REFUSALS:
                yield node
        elif isinstance(node, ast.Expr) and _name(node.value).lstrip("_").startswith(
            ("check", "require")
        ):
            yield node


def _name(node):
    node = getattr(node, "func", node)
    return getattr(node, "id", None) or getattr(node, "attr", "")


def replaced(source, replacements):
    lines = source.splitlines()
    for node, text in sorted(replacements, key=lambda pair: -pair[0].lineno):
        lines[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + text]
    return "\n".join(lines) + "\n"


def pytest(copy, *arguments):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-x", "-n0", *arguments]
    environment = os.environ | {"PYTHONPATH": str(copy)}
    return subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)


def tests_that_trip(copy, sources):
    """For each check, the tests in which it raises."""
    log = copy / "tripped.jsonl"
    (copy / "tripwire.py").write_text(
        "import contextlib, json, os\n"
        "@contextlib.contextmanager\n"
        "def at(place):\n"
        "    try:\n"
        "        yield\n"
        "    except Exception:\n"
        "        test = os.environ['PYTEST_CURRENT_TEST'].rpartition(' ')[0]\n"
        f"        with open({str(log)!r}, 'a') as file:\n"
        "            print(json.dumps([place, test]), file=file)\n"
        "        raise\n"
    )
    for path, source in sources.items():
        wrapped = [
            (
                node,
                f"with __import__('tripwire').at('{path.name}:{node.lineno}'): {ast.unparse(node)}",
            )
            for node in checks_in(source)
        ]
        path.write_text(replaced(source, wrapped))
    baseline = pytest(copy, "tests/protocol", "-k", "not schedule and not fairness")
    if baseline.returncode:
        sys.exit(f"The tests fail with nothing removed:\n{baseline.stdout}")
    for path, source in sources.items():
        path.write_text(source)
    tripped = {}
    for place, test in map(json.loads, log.read_text().splitlines()):
        tripped.setdefault(place, {})[test] = None
    return tripped


def main():
    only, survivors, total = [Path(name).name for name in sys.argv[1:]], [], 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ("p2pspite", "tests", "scripts"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        sources = {path: path.read_text() for path in sorted(copy.glob("p2pspite/protocol/*.py"))}
        tripped = tests_that_trip(copy, sources)
        for path, source in sources.items():
            for node in checks_in(source):
                place = f"{path.name}:{node.lineno}"
                if only and place not in only and path.name not in only:
                    continue
                total += 1
                path.write_text(replaced(source, [(node, "pass")]))
                tests = list(tripped.get(place, ()))[:MOST_TESTS]
                if not tests or pytest(copy, *tests).returncode == 0:
                    survivors.append(place)
                    print(f"{place} survives: {ast.unparse(node)[:70]}", flush=True)
                path.write_text(source)
    if not total:
        sys.exit("No check is there. Name a file of p2pspite/protocol, such as signer.py.")
    print(f"{total - len(survivors)} of {total} removed checks make a test fail.")
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
