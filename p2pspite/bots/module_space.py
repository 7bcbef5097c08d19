"""Keeping a plugin's modules to itself, where several plugins run in one process."""

import os
import site
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

_NEVER_HIDDEN = {"p2pspite", "__main__", "__mp_main__"}
_JUST_EDITED = 3.0


class ModuleSpace:
    """Keeps a plugin's modules apart: inside `with`, imports find no other folder's namesake.

    Libraries stay shared. With `package`, the folder comes before them on the path.
    """

    def __init__(self, root: Path, package: str | None) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._root, self._package = root, package
        self._names = {name.partition(".")[0] for name in _listing(root)} - _NEVER_HIDDEN
        # A lone file's folder follows the libraries, so that its random.py hides nothing.
        first = [] if package else [entry for entry in sys.path if is_library(entry)]
        self._path = [*first, str(root), *(entry for entry in sys.path if entry not in first)]
        self._outer_path = sys.path
        self._others: set[str] = set()
        self._namesakes: list[str] = []
        self._hidden: dict[str, ModuleType] = {}
        self._size_inside = 0

    def __enter__(self) -> None:
        modules = sys.modules
        if len(modules) != len(self._others):
            self._others = set(modules)
            self._namesakes = [name for name in self._others if self._is_namesake(name)]
        self._hidden = {name: modules.pop(name) for name in self._namesakes if name in modules}
        modules.update(self.modules)
        self._size_inside = len(modules)
        self._outer_path, sys.path = sys.path, self._path

    def __exit__(self, *_: object) -> None:
        self.take_stock()
        self._path, sys.path = sys.path, self._outer_path
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)

    def take_stock(self) -> None:
        """Add to `modules` what has been imported from the folder since the last look."""
        if len(sys.modules) == self._size_inside:
            return
        self._size_inside = len(sys.modules)
        for name in sys.modules.keys() - (self._others - self._hidden.keys()) - self.modules.keys():
            place = place_of(module := sys.modules[name])
            is_ours = name.partition(".")[0] in _NEVER_HIDDEN
            if place.is_relative_to(self._root) and not is_ours and not self._is_shared(place):
                self.modules[name] = module
                _drop_doubtful_bytecode(module)

    def _is_shared(self, place: Path) -> bool:
        """A virtual environment may be inside the folder."""
        return is_library(str(place)) and not is_library(str(self._root))

    def _is_namesake(self, name: str) -> bool:
        top = name.partition(".")[0]
        if top not in self._names or top in sys.stdlib_module_names:
            return False
        return top == self._package or not is_library(str(place_of(sys.modules.get(top))))


def place_of(module: ModuleType | None) -> Path:
    """The folder of a package, or the file of a module."""
    known = getattr(module, "__dict__", {})
    with suppress(Exception):  # some modules stand in for others, and may have anything there
        return Path(next(iter(known.get("__path__", ())), known.get("__file__") or ""))
    return Path()


def is_library(path: str) -> bool:
    return f"{path}{os.sep}".startswith(_library_folders())


@cache
def _library_folders() -> tuple[str, ...]:
    standard = Path(os.__file__).parent if hasattr(os, "__file__") else Path(sys.prefix)
    folders = [standard, *(entry for entry in sys.path if entry.endswith(("DLLs", ".zip")))]
    with suppress(AttributeError):  # a standalone program has no site folders
        folders += [*site.getsitepackages(), site.getusersitepackages()]
    return tuple(f"{folder}{os.sep}" for folder in folders)


def _listing(folder: Path) -> list[str]:
    try:
        return [child.name for child in folder.iterdir()]
    except OSError:
        return []


def _drop_doubtful_bytecode(module: ModuleType) -> None:
    """Python would not notice a second edit of the same size within the same second."""
    known = getattr(module, "__dict__", {})
    with suppress(OSError, KeyError, TypeError):
        source, cached = Path(known["__file__"]), Path(known["__spec__"].cached)
        if source != cached and time.time() - source.stat().st_mtime < _JUST_EDITED:
            cached.unlink()
