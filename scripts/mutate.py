"""Remove each check in turn, and see that a test fails. From the checkout:

    uv run --group dev python -m scripts.mutate [FOLDER | FILE[:LINE]]...

Name them as in `lan`, or `protocol/node.py`. A check is a `raise` of a refusal, or a call of
something named `check...`. A plain SpiteError, which only advises a user, is none.

The work is done on a copy. For each check, only those tests of its own package are run in
which it raises, the quickest first.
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
REFUSALS = {
    *("Cheat", "Damaged", "Malformed", "Refusal", "IllegalMove", "Forbidden", "Unsignable"),
    *("Refused", "CodeUnused", "OtherProtocol", "SentAway"),
}
# What is mutated, and the tests that answer for it.
TESTS = {
    "protocol/**/*.py": "tests/protocol",
    "net/handshake.py": "tests/net/test_handshake.py",
    "lan/**/*.py": "tests/lan",
    "tournament/**/*.py": "tests/tournament",
}
LONG_RUNS = ("schedule", "simulator", "fairness", "evenings", "sixteen", "whole_games")
MOST_TESTS = 25

TRIPWIRE = """
import contextlib, json

tripped = set()

@contextlib.contextmanager
def at(place):
    try:
        yield
    except Exception:
        tripped.add(place)
        raise

def pytest_collection_modifyitems(items):
    # What happens in another process is not seen here.
    items[:] = [item for item in items if "make_lan" not in item.fixturenames]

def pytest_runtest_logreport(report):
    if report.when == "call":
        if report.passed:
            with open("tripped.jsonl", "a") as file:
                print(json.dumps([report.duration, report.nodeid, list(tripped)]), file=file)
        tripped.clear()
"""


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
    command = [sys.executable, "-m", "pytest", "-q", "-n0", "--tb=no", *arguments]
    environment = os.environ | {"PYTHONPATH": str(copy)}
    return subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)


def write(path, source):
    """Python takes a file of the same size, written in the same second, for unchanged."""
    path.write_text(source)
    for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
        compiled.unlink()


def tests_that_trip(copy, tests, sources):
    """For each check, the passing tests in which it raises."""
    (log := copy / "tripped.jsonl").write_text("")
    for name, source in sources.items():
        wrapped = [
            (node, f"with __import__('tripwire').at('{name}:{node.lineno}'): {ast.unparse(node)}")
            for node in checks_in(source)
        ]
        write(copy / "p2pspite" / name, replaced(source, wrapped))
    quick = " and ".join(f"not {word}" for word in LONG_RUNS)
    if (baseline := pytest(copy, "-p", "tripwire", tests, "-k", quick)).returncode:
        print(f"These fail with nothing removed, and are not counted:\n{baseline.stdout}")
    for name, source in sources.items():
        write(copy / "p2pspite" / name, source)
    tripped = {}
    for _, test, places in sorted(map(json.loads, log.read_text().splitlines())):
        for place in places:
            tripped.setdefault(place, []).append(test)
    return tripped


def outcomes(copy, pattern, only):
    """For each chosen check, whether a test fails without it."""
    package = copy / "p2pspite"
    paths = sorted(package.glob(pattern))
    sources = {path.relative_to(package).as_posix(): path.read_text() for path in paths}
    chosen = [
        (name, node)
        for name, source in sources.items()
        for node in checks_in(source)
        if not only or only & {name.partition("/")[0], name, f"{name}:{node.lineno}"}
    ]
    tripped = tests_that_trip(copy, TESTS[pattern], sources) if chosen else {}
    for name, node in chosen:
        write(package / name, replaced(sources[name], [(node, "pass")]))
        tests = tripped.get(place := f"{name}:{node.lineno}", [])[:MOST_TESTS]
        is_noticed = bool(tests) and pytest(copy, "-x", "--timeout=30", *tests).returncode == 1
        write(package / name, sources[name])
        if not is_noticed:
            how = "survives" if tests else "never raises"
            print(f"{place} {how}: {ast.unparse(node)[:90]}", flush=True)
        yield is_noticed


def main():
    only = {name.removeprefix("p2pspite/").rstrip("/") for name in sys.argv[1:]}
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ("p2pspite", "harness", "tests", "scripts", "docs"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        (copy / "tripwire.py").write_text(TRIPWIRE)
        noticed = [each for pattern in TESTS for each in outcomes(copy, pattern, only)]
    if not noticed:
        sys.exit(f"No check is there. Name a folder or a file among {', '.join(TESTS)}.")
    print(f"{sum(noticed)} of {len(noticed)} removed checks make a test fail.")
    return 0 if all(noticed) else 1


if __name__ == "__main__":
    sys.exit(main())
