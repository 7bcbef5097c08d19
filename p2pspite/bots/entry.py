"""All that is needed to make one bot, in this process or another."""

import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from p2pspite.bots.api import Bot
from p2pspite.bots.plugins import BUILTIN, Plugin
from p2pspite.bots.spec import read_spec
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import clean

LOAD_LIMIT = 10.0  # seconds to import a plugin, and to make a bot
MAX_LOAD_LIMIT = 3600.0
MAX_SOURCE = 1000
MEMORY = 1000  # MB
MIN_MEMORY, MAX_MEMORY = 32, 2**24


class Confinement(NamedTuple):
    """What a plugin's or a program's process may reach. Paths are absolute, and are text."""

    trust: bool = False  # anything
    allow: tuple[str, ...] = ()
    memory: int = MEMORY
    hidden: tuple[str, ...] = ()  # holes, as `Walls` has them
    unread: tuple[str, ...] = ()
    own: tuple[str, ...] = ()  # its files, where they do not follow from its spec
    is_sealed: bool = False  # a stranger wrote its spec

    @staticmethod
    def asked(trust: bool, allow: Iterable[str | os.PathLike[str]], memory: int) -> "Confinement":
        if not MIN_MEMORY <= memory <= MAX_MEMORY:
            raise UsageError(f"A bot's memory must be from {MIN_MEMORY} to {MAX_MEMORY} MB.")
        paths = tuple(str(Path(path).expanduser().absolute()) for path in allow)
        if missing := next((path for path in paths if not os.path.exists(path)), None):  # noqa: PTH110
            raise UsageError(f"Cannot allow {clean(missing)}: there is no such file or folder.")
        return Confinement(trust, paths, memory)


CONFINED, TRUSTED = Confinement(), Confinement(trust=True)


@dataclass(frozen=True)
class BotEntry:
    """All that is needed to make one bot, in this process or another."""

    name: str  # what it is shown as
    plugin: Plugin
    listens: bool  # whether it wants events
    offered: str  # its plugin's name for it
    spec: str = ""  # as typed, where that was more than a name
    folder: str | None = None  # where that was, as it may hold relative paths
    load_limit: float = LOAD_LIMIT
    code: tuple[str, ...] = field(default=(), compare=False)  # its files and package folders
    given: type[Bot] | None = None  # a class that a Python caller has handed over
    confinement: Confinement = field(default=CONFINED, compare=False)  # it is never stored

    @property
    def source(self) -> str:
        return clean(self.plugin.source, MAX_SOURCE)

    @property
    def builtin(self) -> bool:
        return self.plugin == BUILTIN

    @property
    def options(self) -> dict[str, Any]:
        return read_spec(self.spec).options

    @property
    def command(self) -> list[str]:
        """Empty unless it is a `cmd:` bot."""
        return read_spec(self.spec).command

    def stored(self) -> list[Any]:
        """Plain data from which a resumed game can seat this bot again."""
        source, target, root = astuple(self.plugin)
        data = [self.name, self.listens, source, target, root and str(root)]
        if self.spec or self.load_limit != LOAD_LIMIT:
            data.append([self.offered, self.spec, self.folder, float(self.load_limit)])
        return data

    @staticmethod
    def from_stored(data: object) -> "BotEntry":
        match data:
            case [str(name), bool(listens), str(source), str(target), str() | None as root, *more]:
                plugin = Plugin(source, target, Path(root) if root else None)
                match more:
                    case []:
                        return BotEntry(name, plugin, listens, name)
                    case [[str(offered), str(spec), str() | None as folder, float(limit)]] if (
                        0 < limit <= MAX_LOAD_LIMIT
                    ):
                        return BotEntry(name, plugin, listens, offered, spec, folder, limit)
        raise SpiteError("The saved game is damaged. Start afresh with `p2pspite play --new`.")
