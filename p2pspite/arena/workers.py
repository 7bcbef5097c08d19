"""Sharing out a match's games. However they are shared, the outcomes come back in order."""

import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from p2pspite.arena.games import Outcome, Players
from p2pspite.arena.match import Match
from p2pspite.common.errors import SpiteError
from p2pspite.system.signals import leave_keys_to_parent

if TYPE_CHECKING:
    from concurrent.futures import Future

Outcomes = Generator[Outcome, None, None]

_BATCH_SECONDS = 0.2
_BATCHES_PER_WORKER = 4  # queued at once: enough that one slow game leaves no worker idle
_MOST_GAMES_IN_A_BATCH = 1000
_LONGEST_UNIT = 100


class FinishedGames(NamedTuple):
    outcomes: list[Outcome]
    seconds: float


class Pending(Protocol):
    """Games that a worker is still playing."""

    def result(self) -> FinishedGames: ...


def play_batch(players: Players, games: range) -> FinishedGames:
    began = time.monotonic()
    return FinishedGames([players.play(number) for number in games], time.monotonic() - began)


def in_order(
    submit: Callable[[range], Pending],
    games: range,
    workers: Callable[[], int],
    seconds: float,
    unit: int = 1,
) -> Outcomes:
    """Keep the workers busy with batches of about `seconds`, and hold only a few at a time.

    A batch is a whole number of `unit` games.
    """
    pending: deque[Pending] = deque()
    size = 1
    while games or pending:
        queue_length = workers() * _BATCHES_PER_WORKER
        while games and len(pending) < queue_length:
            # Batches shrink towards the end, so that the workers finish together.
            count = max(1, min(size, len(games) // queue_length) // unit) * unit
            pending.append(submit(games[:count]))
            games = games[count:]
        batch = pending.popleft().result()
        fitting = len(batch.outcomes) * seconds / max(batch.seconds, 1e-6)
        size = min(int(fitting) + 1, 4 * len(batch.outcomes), _MOST_GAMES_IN_A_BATCH)
        yield from batch.outcomes


def unit_of(match: Match) -> int:
    """A contest's pair starts new processes, so its games stay together."""
    return min(match.games_per_pair, _LONGEST_UNIT) if match.pairs else 1


def play_here(match: Match, games: Iterable[int]) -> Outcomes:
    with closing(Players(match)) as players:
        yield from map(players.play, games)


def play_in_processes(match: Match, games: range, jobs: int) -> Outcomes:
    with worker_pool(jobs, _sent(match)) as submit:
        work = partial(submit, _work)
        yield from in_order(work, games, lambda: jobs, _BATCH_SECONDS, unit_of(match))


@contextmanager
def worker_pool(jobs: int, match: bytes = b"") -> Iterator[Callable[..., "Future[Any]"]]:
    """Gives what submits a call to one of so many processes."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin, (match,))

    def submit(work: Callable[..., object], *arguments: object) -> "Future[Any]":
        with _main_hidden():
            return pool.submit(work, *arguments)

    try:
        yield submit
    except BrokenProcessPool:
        raise SpiteError(
            "A worker process died. Run the same command to go on, "
            "with fewer --jobs if memory is short."
        ) from None
    except OSError as error:
        raise SpiteError(f"Cannot start {jobs} workers: {error}. Use fewer --jobs.") from None
    finally:
        workers = set(multiprocessing.active_children()) - others
        pool.shutdown(wait=False, cancel_futures=True)
        # Games that are still being played are no longer wanted.
        for worker in workers:
            worker.terminate()


def _sent(match: Match) -> bytes:
    """A class from a script or a notebook has to go by value."""
    if not any(bot.given for bot in match.bots):
        return pickle.dumps(match)
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(match))
    except Exception as error:
        raise SpiteError(
            f"A bot's class cannot be sent to a worker: {error}. Use jobs=1."
        ) from None


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Or else each new worker would run the caller's script again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


_match: bytes


def _begin(match: bytes) -> None:
    global _match
    leave_keys_to_parent()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _match = match
    if sys.stdout and sys.stderr:
        os.dup2(2, 1)  # a bot in this process may print, and standard output is for the results


@cache
def _players() -> Players:
    """Made at the first batch, so that a failure reaches the caller with its reason."""
    return Players(pickle.loads(_match))


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(games: range) -> FinishedGames:
    return play_batch(_players(), games)
