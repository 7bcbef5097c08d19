"""Sending a match's bots to another machine, with the files that they read."""

import hashlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath, PureWindowsPath
from typing import NamedTuple

from p2pspite.arena.code import bot_files
from p2pspite.arena.match import Match
from p2pspite.bots.confinement import hidden_paths, own_paths
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.file_use import Stamps, stamp_of
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean

MAX_SHIPPED = 64 * 1024 * 1024


class Shipment(NamedTuple):
    """The files that a match's bots need on another machine.

    Paths are text, since a worker on another system could not unpickle a Path.
    """

    contents: dict[str, bytes]  # by place in a copy of this machine's folders
    roots: list[str | None]  # for each bot, its plugin's folder in that copy
    folders: list[str]  # and the one that it starts in
    digests: dict[str, str]  # of every file, sent or not, by its path here


def pack(match: Match, read: Stamps) -> tuple[Match, Shipment]:
    """`read` has what the bots opened in a trial. What is beside them or the user goes along."""
    roots, here = [_root_of(bot) for bot in match.bots], Path.cwd()
    files = {file for bot in match.bots for file in bot_files(bot)}
    opened = {Path(path) for path, stamp in read.items() if stamp and stamp_of(path)}
    files |= {file for file in opened if any(r and file.is_relative_to(r) for r in [*roots, here])}
    if sum(file.stat().st_size for file in files) > MAX_SHIPPED:
        largest = clean(str(max(files, key=lambda file: file.stat().st_size)))
        raise SpiteError(
            f"The bots' files are over {MAX_SHIPPED // 2**20} MB, too large to send. "
            f"The largest is {largest}. "
            "Keep large data in a folder of its own, at the same full path on each worker."
        )
    shipment = Shipment(
        {_place(file): file.read_bytes() for file in files},
        [_place(root) if root else None for root in roots],
        [_place(Path(bot.folder or here)) for bot in match.bots],
        {str(file): _digest(str(file), stamp_of(str(file))) for file in opened | files},
    )
    return replace(match, bots=tuple(map(_packed, match.bots))), shipment


def _packed(bot: BotEntry) -> BotEntry:
    """A worker on this machine is no way into this data folder, either."""
    root, limits = _root_of(bot), bot.confinement
    installed = [*map(Path, bot.code)] if root and not bot.plugin.root else []
    own = tuple(str(path) for path in (*own_paths(bot), *installed))
    limits = limits._replace(own=own, hidden=tuple(map(str, hidden_paths(bot))))
    return replace(bot, plugin=replace(bot.plugin, root=None), confinement=limits)


def unpack(match: Match, shipment: Shipment, copy: Path) -> Match:
    for folder in shipment.folders:
        (copy / folder).mkdir(parents=True, exist_ok=True)
    for place, data in shipment.contents.items():
        (copy / place).parent.mkdir(parents=True, exist_ok=True)
        (copy / place).write_bytes(data)
        (copy / place).chmod(0o700)  # it may be a program
    bots = []
    for bot, root, folder in zip(match.bots, shipment.roots, shipment.folders, strict=True):
        limits = bot.confinement
        copies = (
            str(copy / _place(PureWindowsPath(path))) for path in (*limits.own, *limits.allow)
        )
        limits = limits._replace(own=(*copies, *(() if limits.is_sealed else limits.own)))
        plugin = replace(bot.plugin, root=copy / root if root else None)
        bots.append(replace(bot, plugin=plugin, folder=str(copy / folder), confinement=limits))
    return replace(match, bots=tuple(bots))


def check_files(shipment: Shipment, read: Stamps) -> None:
    """What a bot reads by its full path is the worker's own file."""
    for path, stamp in read.items():
        if stamp and path in shipment.digests and shipment.digests[path] != _digest(path, stamp):
            raise SpiteError(
                f"A worker's {clean(path)} is not the one here. Copy it to each worker."
            )


def _root_of(bot: BotEntry) -> Path | None:
    """An installed plugin is sent too, from wherever it is."""
    if bot.plugin.root or bot.command or not bot.code:
        return bot.plugin.root
    return Path(bot.code[0]).parent


def _place(path: PurePath) -> str:
    """A PureWindowsPath reads the paths of any system."""
    return path.relative_to(path.anchor).as_posix()


@lru_cache(maxsize=256)
def _digest(path: str, stamp: str | None) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
