"""Playing a match on a Dask cluster."""

import logging
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from p2pspite.arena.code import own_digest, plugin_files
from p2pspite.arena.games import Players
from p2pspite.arena.match import Match
from p2pspite.arena.workers import FinishedGames, Outcomes, Pending, in_order, play_batch
from p2pspite.bots.faults import Fault
from p2pspite.bots.plugins import Plugin
from p2pspite.bots.process import ChildRunner
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean

MAX_SHIPPED = 64 * 1024 * 1024
CONNECT_SECONDS = 10.0

_BATCH_SECONDS = 3.0  # each batch starts its plugins' processes afresh

Shipment = list[tuple[Plugin, dict[str, bytes]]]


def play_on_cluster(match: Match, games: range, address: str) -> Outcomes:
    shipment, digest = _pack(match), own_digest()
    match = _with_plugins(match, _without_path)
    client = _connect(address)
    try:
        # As a task's result, not scattered data, it is made again if its worker is lost.
        shipped = client.submit(list, shipment, pure=False)

        def submit(batch: range) -> Pending:
            task: Pending = client.submit(_work, match, batch, shipped, digest, pure=False)
            return task

        def threads() -> int:
            return max(1, sum(client.nthreads().values()))

        if not client.nthreads():
            print(f"Waiting for a worker. Start one with: dask worker {address}", file=sys.stderr)
        yield from in_order(submit, games, threads, _BATCH_SECONDS)
    except SpiteError:
        raise
    except Exception as error:
        raise SpiteError(
            f"The cluster failed: {clean(repr(error))}. Check that the scheduler runs, and that it "
            "and each worker have this Python and p2pspite. The same command then goes on."
        ) from None
    finally:
        client.close()


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise SpiteError(
            "--scheduler needs Dask. Install p2pspite with its `dask` extra, "
            "or run `uv run --extra dask p2pspite arena ...` in its folder."
        ) from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    connect: Any = distributed.Client
    try:
        return connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise SpiteError(
            f"No Dask scheduler answers at {clean(address)} ({clean(str(error))}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None


def _pack(match: Match) -> Shipment:
    shipment = []
    for plugin in dict.fromkeys(bot.plugin for bot in match.bots if not bot.builtin):
        files = plugin_files(plugin)
        if sum(file.stat().st_size for file in files.values()) > MAX_SHIPPED:
            raise SpiteError(
                f"Plugin {plugin.source} is over {MAX_SHIPPED // 2**20} MB, too large to send. "
                "Keep its data outside its package, at the same path on each worker."
            )
        contents = {name: file.read_bytes() for name, file in files.items()}
        shipment.append((_without_path(plugin), contents))
    return shipment


def _without_path(plugin: Plugin) -> Plugin:
    """A worker on another system could not even unpickle it."""
    return replace(plugin, root=None)


def _with_plugins(match: Match, change: Callable[[Plugin], Plugin]) -> Match:
    return replace(match, bots=tuple(replace(bot, plugin=change(bot.plugin)) for bot in match.bots))


def _work(match: Match, games: range, shipment: Shipment, digest: str) -> FinishedGames:
    if digest != own_digest():
        raise SpiteError("A worker has a different p2pspite. Install this one on every worker.")
    with tempfile.TemporaryDirectory(prefix="p2pspite-", ignore_cleanup_errors=True) as folder:
        moved = {}
        for index, (plugin, files) in enumerate(shipment):
            root = Path(folder, str(index))
            moved[plugin] = replace(plugin, root=root)
            for name, data in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
        match = _with_plugins(match, lambda plugin: moved.get(plugin, plugin))
        with closing(Players(match)) as players:
            _load(players)
            return play_batch(players, games)


def _load(players: Players) -> None:
    """A library that a worker lacks must stop the run, not count against the bot."""
    for bot, runner in zip(players.match.bots, players.runners, strict=True):
        try:
            if isinstance(runner, ChildRunner):
                runner.load()
        except Fault as fault:
            raise SpiteError(
                f"On a worker, {bot.name} {fault.summary} while loading. "
                "Install the libraries that it needs on every worker."
            ) from None
