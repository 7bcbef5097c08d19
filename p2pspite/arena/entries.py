"""A folder of entries, as people hand it in: which are bots, and why the others are not."""

import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from p2pspite.arena.code import content_digest
from p2pspite.arena.handout import is_handout
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault, FaultKind
from p2pspite.bots.plugins import PROGRAM, plugins_at
from p2pspite.bots.process import ChildRunner
from p2pspite.bots.registry import offers_in
from p2pspite.bots.spec import MAX_SPEC, read_spec
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import clean, decoded, listed, sentence
from p2pspite.rules import Game, Rules

MAX_ENTRIES = 100
MAX_NAME = 60
MAX_FILES = 20_000  # in one entry
MAX_MEGABYTES = 1000
MAX_PLUGINS = 20

_COMMAND_FILES = ("command", "command.txt")


class Entries(NamedTuple):
    bots: list[BotEntry]
    disqualified: dict[str, str]  # why, by name
    strays: list[str]


def read_entries(folder: Path, blank: BotEntry, rules: Rules, seconds: float, jobs: int) -> Entries:
    """`blank` has the limits that all share. Each entry is tried in a process of its own."""
    try:
        paths = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__")))
        found = [p for p in paths if p.suffix.lower() == ".py" or p.is_dir()]
    except OSError as error:
        raise UsageError(
            f"Cannot read {clean(str(folder))}: {error.strerror}. Name the folder of entries."
        ) from None
    found = [path for path in found if not is_handout(path)]
    if len(found) > MAX_ENTRIES:
        raise UsageError(f"A contest has at most {MAX_ENTRIES} entries, and that is {len(found)}.")
    names = _names(found)
    with ThreadPoolExecutor(jobs) as pool:
        blanks = (replace(blank, name=name) for name in names)
        tried = list(pool.map(partial(_tried, rules=rules, seconds=seconds), found, blanks))
    return Entries(
        [each for each in tried if isinstance(each, BotEntry)],
        {name: why for name, why in zip(names, tried, strict=True) if isinstance(why, str)},
        [
            clean(path.name, MAX_NAME)
            for path in paths
            if path not in found and not is_handout(path)
        ],
    )


def _names(paths: list[Path]) -> list[str]:
    """Each less `.py`, with a number where two would look alike."""
    names: list[str] = []
    taken: Counter[str] = Counter()
    for path in paths:
        name = clean(path.name if path.is_dir() else path.stem, MAX_NAME) or "entry"
        while name in names:
            taken[name] += 1
            name = f"{name[: MAX_NAME - 5]} ({taken[name] + 1})"
        names.append(name)
    return names


def _tried(path: Path, blank: BotEntry, rules: Rules, seconds: float) -> BotEntry | str:
    """The entry, or why it cannot play."""
    limits = blank.confinement._replace(own=(str(path),), is_sealed=True)
    try:
        _check_size(path)
        inner = _unwrapped(path)
        blank = replace(
            blank, confinement=limits, folder=str(inner if path.is_dir() else path.parent)
        )
        entry = replace(_program(inner, blank) or _plugin(inner, blank), code=(str(path),))
        content_digest(entry)  # which finds a file that cannot be read
        _try_starting(entry, rules, seconds)
    except OSError as error:
        return f"{clean(Path(error.filename or path).name)} cannot be read: {error.strerror}."
    except RecursionError:
        return "Its folders are nested too deeply."
    except SpiteError as error:
        return sentence(clean(str(error), 1000).replace(f"{path.parent}{os.sep}", ""))
    return entry


def _check_size(path: Path) -> None:
    if path.is_symlink() or not (path.is_file() or path.is_dir()):
        raise SpiteError("It is a link, which could lead to anything. Put a copy in its place")
    files = list(islice(path.rglob("*"), MAX_FILES + 1)) if path.is_dir() else [path]
    size = sum(file.stat().st_size for file in files if file.is_file())
    if len(files) > MAX_FILES or size > MAX_MEGABYTES << 20:
        raise SpiteError(f"An entry has at most {MAX_FILES} files and {MAX_MEGABYTES} MB")


def _unwrapped(path: Path) -> Path:
    """Unpacking a zip file often leaves a folder alone in another."""
    while path.is_dir():
        match [each for each in path.iterdir() if not each.name.startswith((".", "__MACOSX"))]:
            case [only] if only.is_dir() and not only.is_symlink():
                path = only
            case _:
                break
    return path


def _program(path: Path, blank: BotEntry) -> BotEntry | None:
    files = sorted(path.iterdir()) if path.is_dir() else []
    if not (file := next((f for f in files if f.name.lower() in _COMMAND_FILES), None)):
        return None
    text = ""
    if file.is_file() and not file.is_symlink():
        with file.open("rb") as opened:
            text = decoded(opened.read(4 * MAX_SPEC))
    line = next((s for s in map(str.strip, text.splitlines()) if s.lower().startswith("cmd:")), "")
    if not line:
        raise SpiteError(f"Its file `{file.name}` needs a line such as `cmd:node bot.js`")
    program = read_spec(line).command[0]
    if not shutil.which(program if Path(program).name == program else str(path / program)):
        raise SpiteError(
            f"Cannot run `{clean(program)}`: no such program, or it may not be run. "
            "Install it, or name its interpreter, as in `cmd:node bot.js`"
        )
    return replace(blank, plugin=PROGRAM, listens=True, offered="program", spec=line)


def _plugin(path: Path, blank: BotEntry) -> BotEntry:
    """Among a folder's files, those that offer no bot are taken for its helpers."""
    problems: list[str] = []
    bots: list[BotEntry] = []
    if len(plugins := plugins_at(path, problems)) > MAX_PLUGINS:
        raise SpiteError(f"It has over {MAX_PLUGINS} .py files. Start the names of helpers with _")
    for plugin in plugins:
        if isinstance(offers := offers_in(replace(blank, plugin=plugin)), str):
            why = offers.rpartition(". See ")[0] or offers.partition(" If it is only")[0]
            words = f"{plugin.target}: {why}"
            problems.insert(0 if why.startswith("while loading") else len(problems), words)
        else:
            bots += offers
    if len(bots) > 1:
        offered = listed([f"`{bot.name}` in {bot.plugin.target}" for bot in bots])
        raise SpiteError(f"It offers {offered}. An entry is one bot, so keep one")
    if not bots:
        none = "It has no bot: no .py file, and no file `command` such as `cmd:node bot.js`"
        raise SpiteError(problems[0] if problems else none)
    return replace(bots[0], name=blank.name)


def _try_starting(entry: BotEntry, rules: Rules, seconds: float) -> None:
    """One that starts and then has faults is ranked. A program has started once it has a view."""
    with closing(ChildRunner(entry, seconds)) as runner:
        try:
            runner.start(0)
        except Fault as fault:
            raise SpiteError(f"When it was started, it {fault.summary}") from None
        try:
            if entry.command:
                runner.ask([], Game(rules, 2, 0).view())
        except Fault as fault:
            if fault.kind is FaultKind.EXIT:
                raise SpiteError(f"Before its first move, it {fault.summary}") from None
