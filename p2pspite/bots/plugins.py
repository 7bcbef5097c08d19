"""Finding plugins, without running any of their code."""

import sys
from dataclasses import dataclass
from pathlib import Path

from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import decoded

GROUP = "p2pspite"
MAX_PROJECT_FILE_SIZE = 256 * 1024

_NOT_PLUGINS = ("_", ".", "test_", "conftest.py", "setup.py")


class BadPlugin(SpiteError):
    """A plugin cannot be used. The message says why, to follow the plugin's name."""


@dataclass(frozen=True)
class Plugin:
    """Where a plugin's code is."""

    source: str  # what to call it in front of a person
    target: str  # a file name ending in .py, or `module[:attribute]` as in an entry point
    root: Path | None = None  # the folder that holds it, unless it is installed

    @property
    def is_file(self) -> bool:
        return self.target.lower().endswith(".py")

    @property
    def top(self) -> str:
        """The name of its outermost package or module."""
        return self.target.replace(":", ".").partition(".")[0]


BUILTIN = Plugin("built-in", "p2pspite.bots.builtin")
# These stand where a bot has no plugin.
PROGRAM = Plugin("program", "")
GIVEN_CLASS = Plugin("class", "")


def plugins_at(path: Path, warnings: list[str]) -> list[Plugin]:
    """The plugins in a file, a package, a project, or a folder of those."""
    path = path.expanduser().absolute()
    try:
        if path.is_dir():
            path = path.resolve()
            return _whole_plugins(path, warnings) or [
                plugin
                for child in sorted(path.iterdir())
                if not child.name.startswith(_NOT_PLUGINS)
                for plugin in _whole_plugins(child, warnings)
            ]
        if found := _whole_plugins(path, warnings):
            return found
        problem = "it is not a .py file" if path.exists() else "there is no such file or folder"
    except OSError as error:
        problem = error.strerror or str(error)
    raise UsageError(f"Cannot load plugins from {path}: {problem}. Name a .py file or a folder.")


def installed_plugins(warnings: list[str]) -> list[Plugin]:
    from importlib import metadata

    # `python -m` puts the current folder first on the path, and that is never searched unasked.
    unasked = not sys.flags.safe_path and sys.path[0] in ("", str(Path.cwd()))
    found: dict[str, Plugin] = {}
    for package in metadata.distributions(path=sys.path[1:] if unasked else sys.path):
        try:
            for point in package.entry_points.select(group=GROUP):
                found.setdefault(point.value, Plugin(f"package {package.name}", point.value))
        except (OSError, TypeError, ValueError) as error:
            warnings.append(f"A package's entry points cannot be read: {error}. Reinstall it.")
    return [found[target] for target in sorted(found)]


def _whole_plugins(path: Path, warnings: list[str]) -> list[Plugin]:
    try:
        if path.suffix.lower() == ".py" and path.is_file():
            root = path.parent.resolve()
            return [Plugin(str(root / path.name), path.name, root)]
        if (path / "__init__.py").is_file():
            return [Plugin(str(path), path.name, path.parent)]
        if (path / "pyproject.toml").is_file():
            root = path / "src" if (path / "src").is_dir() else path
            return [Plugin(str(path), target, root) for target in _entry_points(path)]
    except (OSError, BadPlugin) as error:
        warnings.append(f"Plugin {path} is skipped: {error}")
    return []


def _entry_points(project: Path) -> list[str]:
    import tomllib

    with (project / "pyproject.toml").open("rb") as file:
        data = file.read(MAX_PROJECT_FILE_SIZE)
    try:
        settings = tomllib.loads(decoded(data))
        points = settings.get("project", {}).get("entry-points", {}).get(GROUP, {})
        return [str(target) for target in points.values()]
    except (ValueError, AttributeError, RecursionError) as error:
        raise BadPlugin(f"its pyproject.toml cannot be read ({error}).") from None
