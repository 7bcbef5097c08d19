"""Playing a match on a Dask cluster."""

import logging
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from p2pspite.arena.code import own_digest
from p2pspite.arena.games import Outcome, Players
from p2pspite.arena.match import Match
from p2pspite.arena.shipping import Shipment, check_files, pack, unpack
from p2pspite.arena.workers import (
    FinishedGames,
    Outcomes,
    Pending,
    in_order,
    play_batch,
    play_here,
    unit_of,
)
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import Fault
from p2pspite.bots.process import ChildRunner
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean

CONNECT_SECONDS = 10.0

_BATCH_SECONDS = 3.0  # each batch starts its plugins' processes afresh


def play_on_cluster(match: Match, games: range, address: str) -> Outcomes:
    """A game is first played here, to learn which files the bots read, and that they work."""
    client, digest = _connect(address), own_digest()
    try:
        trial = list(play_here(replace(match, traced=False), _trial_games(match, games)))
        read = {path: stamp for game in trial for path, stamp in (game.files or {}).items()}
        match, shipment = pack(match, read)
        # As a task's result, not scattered data, it is made again if its worker is lost.
        shipped = client.submit(Shipment, *shipment, pure=False)

        def submit(batch: range) -> Pending:
            task: Pending = client.submit(_work, match, batch, shipped, digest, pure=False)
            return task

        def threads() -> int:
            return max(1, sum(client.nthreads().values()))

        if not client.nthreads():
            print(f"Waiting for a worker. Start one with: dask worker {address}", file=sys.stderr)
        sound = {game.number: game for game in trial}
        for outcome in in_order(submit, games, threads, _BATCH_SECONDS, unit_of(match)):
            if outcome.number in sound:
                _compare(match, sound[outcome.number], outcome)
            yield outcome._replace(files=read)
            read = {}
    except SpiteError:
        raise
    except Exception as error:
        raise SpiteError(
            f"The cluster failed: {clean(repr(error))}. Check that the scheduler runs, and that it "
            "and each worker have this Python and p2pspite. The same command then goes on."
        ) from None
    finally:
        client.close()


def _trial_games(match: Match, games: range) -> Iterator[int]:
    """The first game of each bot that is not built in."""
    unseen = {index for index, bot in enumerate(match.bots) if not bot.builtin}
    for game in games:
        if not unseen:
            return
        if not unseen.isdisjoint(match.seating(game)):
            unseen -= set(match.seating(game))
            yield game


def _compare(match: Match, here: Outcome, there: Outcome) -> None:
    """A file or a program that a worker lacks must stop the run, not count against the bot."""
    for own, theirs in zip(here.efforts, there.efforts, strict=True):
        if theirs.faults and not own.faults and not theirs.first_fault.startswith("took"):
            raise SpiteError(
                f"On a worker, but not here, {match.bots[own.bot].name} {theirs.first_fault}. "
                "Give every worker the files and programs that it needs."
            )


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


def _work(match: Match, games: range, shipment: Shipment, digest: str) -> FinishedGames:
    if digest != own_digest():
        raise SpiteError("A worker has a different p2pspite. Install this one on every worker.")
    with (
        tempfile.TemporaryDirectory(prefix="p2pspite-", ignore_cleanup_errors=True) as folder,
        closing(Players(unpack(match, shipment, Path(folder)))) as players,
    ):
        finished = play_batch(players, games)
        for bot in {e.bot for game in finished.outcomes for e in game.efforts if e.faults}:
            _load(players.match.bots[bot], match.time_limit)
    for outcome in finished.outcomes:
        check_files(shipment, outcome.files or {})
    return finished


def _load(bot: BotEntry, time_limit: float) -> None:
    """A library that a worker lacks must stop the run, not count against the bot."""
    try:
        with closing(ChildRunner(bot, time_limit)) as runner:
            runner.load()
    except Fault as fault:
        raise SpiteError(
            f"On a worker, {bot.name} {fault.summary} while loading. "
            "Install the libraries that it needs on every worker."
        ) from None
