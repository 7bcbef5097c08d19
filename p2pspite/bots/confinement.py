"""What a plugin or a program may reach, and the advice for one that reaches further."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from p2pspite.bots.entry import BotEntry
from p2pspite.bots.file_use import MAX_FILES
from p2pspite.common.text import clean, listed
from p2pspite.storage.home import home
from p2pspite.system.confinement.walls import MAX_DISK, around, hole_at
from p2pspite.system.processes import as_typed

TRUSTED_IN_WORDS = "Not confined: the bots are trusted, so one could cheat."

_FOLDERS_OF_PROGRAMS = ("bin", "shims", "Scripts")
_LONGEST_PATH = 1024
_PATHS_OF_LIBRARIES = ("LD_LIBRARY_PATH", "NODE_PATH", "CLASSPATH", "JAVA_HOME")

_REFUSED = re.compile(r"(?i)permission ?(denied|error)|\bEACCES|\bEPERM|not permitted")
_NO_WRITING = re.compile(r"Read-only file|EROFS")
_NO_NETWORK = re.compile(r"(?i:socket|gaierror|urlerror|name resolution)|EAI_AGAIN|connect E[A-Z]")
_NO_MEMORY = re.compile(r"(?i)MemoryError|out of memory|bad_alloc|allocat\w+ (memory|fail)|to map")
_QUOTED = re.compile(r"""['"]([^'"\n]+)['"]""")


def own_paths(entry: BotEntry) -> list[Path]:
    """Its own folder, and what its spec names. An entry of a contest has only itself."""
    if own := entry.confinement.own:
        return [*map(Path, own)]
    here, plugin = Path(entry.folder or "").absolute(), entry.plugin
    words = [*entry.command[1:], *(word.partition("=")[2] for word in entry.command[1:])]
    for value in entry.options.values():
        words += value if isinstance(value, list) else [value]
    named = [here / word for word in words if _is_there(here, word)]
    if entry.command:
        return [*_program_paths(here / entry.command[0], named, here), *named]
    if not (root := plugin.root):
        return named
    if plugin.is_file:
        return [root, root / plugin.target, *named]
    is_project = _is_there(root, "pyproject.toml")
    return [
        root.parent if root.name == "src" else root if is_project else root / plugin.top,
        *named,
    ]


def _program_paths(program: Path, named: list[Path], here: Path) -> Iterator[Path]:
    """The folder of its script, and what Node looks for above that."""
    is_script = program.parent.name not in _FOLDERS_OF_PROGRAMS and program.is_file()
    script = program if is_script else next(filter(Path.is_file, named), here / "none")
    yield from (script, script.parent)
    above = (up / name for up in script.parents for name in ("node_modules", "package.json"))
    yield from (path for path in above if not os.path.islink(path))  # noqa: PTH114


def _is_there(folder: Path, name: object) -> bool:
    return isinstance(name, str) and bool(name) and os.path.exists(folder / name)  # noqa: PTH110


def readable_paths(entry: BotEntry) -> list[Path]:
    """All but the system's files, Python's and an installed plugin's, which its process knows."""
    paths = [*own_paths(entry), *map(Path, entry.confinement.allow)]
    for name in _PATHS_OF_LIBRARIES:
        paths += filter(Path.is_absolute, map(Path, os.environ.get(name, "").split(os.pathsep)))
    if entry.command:
        word = entry.command[0]
        # A stranger's command is trusted to name only what the owner has put on the PATH.
        if Path(word).name != word and not entry.confinement.is_sealed:
            paths += _installation(Path(entry.folder or "", word).absolute())
        elif Path(word).name == word and (found := shutil.which(word)):
            paths += _installation(Path(found).absolute())
    return paths


def _installation(program: Path) -> Iterator[Path]:
    """A program's own folder, as of a virtual environment or a version of Node."""
    for each in (program, program.resolve()):
        is_shared = each.parent.parent in (Path(each.anchor), user := Path.home(), user / ".local")
        is_installed = each.parent.name in _FOLDERS_OF_PROGRAMS and not is_shared
        top = each.parent.parent if is_installed else each
        if is_installed and top.parent == user:  # a tool keeps its tokens there, as cargo does
            yield from (
                p for p in top.glob("*") if p.is_dir() or p.name in ("pyvenv.cfg", "version")
            )
        else:
            yield top


def hidden_paths(entry: BotEntry) -> list[Path]:
    """Even within what it may read. Keys and passwords are mostly in a home folder's dot files."""
    settings = Path.home().resolve() / ".*"
    return [hole_at(home()), settings, *map(Path, entry.confinement.hidden)]


def advice_for(entry: BotEntry, said: str, traceback: str = "") -> str:
    """The flag that allows what the bot's last words say it was refused. Empty if there is none."""
    if _NO_MEMORY.search(said):
        return f"it may use {entry.confinement.memory} MB; --memory MB allows more"
    if "too large" in said:
        return f"it may write {MAX_DISK} MB; --trust lifts the limit"
    is_refused, here = _REFUSED.search(said), Path(entry.folder or "").absolute()
    name = next(iter(_QUOTED.findall(said)), "")
    if _NO_WRITING.search(said) or (is_refused and name):
        is_write = not is_refused or re.search(r"""[wW]rite|['"][wax]b?['"]""", traceback[-400:])
        if is_write or not _is_there(here, name) or _may_read(here / name, entry):
            return "it may only print, or write temporary files; --trust lifts that"
        if entry.confinement.is_sealed:
            return "an entry reads only itself: put its files in one subfolder, or add --allow PATH"
        return f"it is confined; --allow {as_typed([clean(name, 150)])} lets it read that"
    if "FileNotFoundError" in said and name and not Path(name).is_absolute():
        return "a file beside the bot is at Path(__file__).parent"
    if _NO_NETWORK.search(said if not is_refused else f"{said} {traceback[-400:]}"):
        return "it has no network; --trust gives it one"
    if is_refused or "not implemented" in said:
        return "it is confined; --allow PATH lets it read more, and --trust do anything"
    if re.search(r"ModuleNotFoundError|Cannot find module", said):
        return "if that is outside its folder, add --allow PATH"
    return ""


def _may_read(path: Path, entry: BotEntry) -> bool:
    real = Path(os.path.realpath(path))
    return any(map(real.is_relative_to, _less_holes(readable_paths(entry), entry)))


def _less_holes(places: list[Path], entry: BotEntry) -> list[Path]:
    holes = [*hidden_paths(entry), *map(Path, entry.confinement.unread)]
    return [part for place in places for part in around(place.resolve(), holes)]


def own_among(paths: Iterable[str], entry: BotEntry) -> list[str]:
    """Of the files that a confined bot says it has read, those that it plainly may read.

    They may be sent to a worker, and given to it there.
    """
    if not (paths := [*islice(paths, MAX_FILES)]):
        return []
    places = _less_holes([*own_paths(entry), *map(Path, entry.confinement.allow)], entry)
    found = []
    for path in paths:
        with suppress(OSError, ValueError, RuntimeError):
            is_plain = len(path) < _LONGEST_PATH and path == os.path.abspath(path)  # noqa: PTH100
            if is_plain and any(map(Path(path).resolve(strict=True).is_relative_to, places)):
                found.append(path)
    return found


def gaps_in_words(gaps: Sequence[str]) -> str:
    cure = "Confinement holds from Linux 6.12, with Landlock and libseccomp."
    return f"Not confined: on this system a bot can {listed([*gaps])}. {cure}"
