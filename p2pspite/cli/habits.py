"""`p2pspite review` of many games: what a player does wrong again and again."""

import argparse
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tqdm import tqdm

from p2pspite.arena.workers import worker_pool
from p2pspite.cli import flags
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import MAX_CHAT, clean, folded
from p2pspite.present.habits import costliest, heading
from p2pspite.review.habits import Reviewed, habits_in, reviewed
from p2pspite.review.replay import SHOWS_A_HAND, nobody_called
from p2pspite.storage.local_record import SUFFIX
from p2pspite.system.processes import as_typed


def run(args: argparse.Namespace) -> int:
    if args.bot or args.seat or args.move:
        raise UsageError("--bot, --seat and --move are for one game. For many, give --player NAME.")
    paths = _records(args.paths)
    each = _reviews(paths, args.player, args.seed, args.jobs)
    games = list(tqdm(each, "Reviewing", len(paths), leave=False, unit=" games", disable=None))
    flags.warn([game.problem for game in games if game.problem])
    if all(game.problem for game in games):
        raise SpiteError("None of those records can be read.")
    if not any(game.judged for game in games):
        names = [name for game in games for name in game.names]
        if folded(args.player, MAX_CHAT) in (folded(name, MAX_CHAT) for name in names):
            raise UsageError(SHOWS_A_HAND)
        raise nobody_called(args.player, names)
    if args.json:
        print(json.dumps(_as_json(paths, games)))
    else:
        print(*_in_words(games, args.seed), sep="\n")
    return 0


def _records(places: list[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for place in places:
        files = [place]
        if place.is_dir():
            files = sorted(path for path in place.rglob("*") if path.suffix.lower() == SUFFIX)
        if not (files and place.exists()):
            raise UsageError(
                f"There is no record at {clean(str(place))}. "
                "An arena saves its games with --records FOLDER."
            )
        found |= {file.resolve(): file for file in files}
    return list(found.values())


def _reviews(paths: list[Path], player: str, seed: int, jobs: int) -> Iterator[Reviewed]:
    review = partial(reviewed, player=player, seed=seed)
    if jobs == 1:
        yield from map(review, paths)
        return
    with worker_pool(jobs) as submit:
        yield from (each.result() for each in [submit(review, path) for path in paths])


def _in_words(games: list[Reviewed], seed: int) -> Iterator[str]:
    yield f"{heading(games)}, costliest first:"
    for number, (habit, words) in enumerate(costliest(games), 1):
        yield f"\n{number}. {words}"
        for slip in habit.examples:
            where = [clean(str(slip.file), 4096), "--seat", slip.seat + 1, "--move", slip.n]
            where += ["--seed", seed] if seed else []
            yield f"   {as_typed(['p2pspite', 'review', *map(str, where)])}"
    if not any(game.slips for game in games):
        yield "No move could be bettered."


def _as_json(paths: list[Path], games: list[Reviewed]) -> dict[str, object]:
    return {
        "games": sum(bool(game.judged) for game in games),
        "habits": [
            {
                "kind": kind,
                "words": words,
                "count": times,
                "loss": round(loss, 4),
                "examples": [{"file": str(e.file), "n": e.n, "seat": e.seat} for e in examples],
            }
            for kind, words, times, loss, examples in habits_in(games)
        ],
        "unreadable": [str(path) for path, game in zip(paths, games, strict=True) if game.problem],
    }
