"""A whole run: playing the games, adding them up, and keeping enough to resume."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from p2pspite.arena.checkpoint import Progress, claim, read_progress, write_progress
from p2pspite.arena.code import code_digest
from p2pspite.arena.games import Outcome
from p2pspite.arena.match import Match
from p2pspite.arena.sprt import Sprt
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.arena.workers import Outcomes
from p2pspite.common.errors import SpiteError
from p2pspite.storage import home
from p2pspite.system import files

SAVE_EVERY = 1.0


class Run:
    """With `any_seed`, the match's seed gives way to that of an unfinished run."""

    def __init__(
        self,
        match: Match,
        sprt: Sprt | None = None,
        trace: Path | None = None,
        any_seed: bool = False,
    ) -> None:
        self.match = replace(match, traced=trace is not None)
        self.sprt = sprt
        self._trace = trace
        self._command = [
            [(bot.name, bot.source) for bot in match.bots],
            match.rules.to_dict(),
            [match.games, None if any_seed else match.seed, match.round_robin, match.time_limit],
            [sprt, trace and str(trace.absolute())],
        ]
        code = code_digest(bot.plugin for bot in match.bots if not bot.builtin)
        self._progress = Progress(match.seed, code, Tally([BotTotals() for _ in match.bots]))
        self._whole = True  # False while a deal is partly added

    @property
    def tally(self) -> Tally:
        return self._progress.tally

    def play(self, player: Callable[[Match, range], Outcomes], fresh: bool = False) -> None:
        with claim(self._command) as path:
            if path and not fresh and path.exists():
                self._resume(read_progress(path))
            try:
                self._play_deals(player, path)
            except BaseException as error:
                if path and self.tally.games:
                    self._save(path)
                    if isinstance(error, KeyboardInterrupt):
                        _say(f"Stopped after {self.tally.games} games. The same command goes on.")
                raise
            if path:
                with suppress(OSError):  # the next run would only finish it again
                    files.remove(path)

    def _resume(self, saved: Progress | None) -> None:
        if not saved:
            _say("Starting again: the progress of the unfinished run is damaged.")
        elif saved.code != self._progress.code:
            _say("Starting again: the code has changed since the unfinished run.")
        elif self._trace and not (
            self._trace.is_file() and self._trace.stat().st_size >= saved.trace_size
        ):
            _say("Starting again: the trace of the unfinished run is gone.")
        else:
            self._progress, self.match = saved, replace(self.match, seed=saved.seed)
            _say(f"Resuming after {self.tally.games} games. To start again, add --fresh.")

    def _play_deals(self, player: Callable[[Match, range], Outcomes], path: Path | None) -> None:
        match, tally = self.match, self.tally
        with ExitStack() as stack:
            write_trace = stack.enter_context(self._trace_writer())
            outcomes = stack.enter_context(closing(player(match, range(tally.games, match.games))))
            show = stack.enter_context(self._progress_bar())
            last = saved = time.monotonic()
            while not self._decided() and (deal := list(islice(outcomes, match.seats))):
                self._whole = False
                self._progress.trace_size += write_trace(deal)
                tally.add_deal(deal)
                tally.seconds += (now := time.monotonic()) - last
                self._whole, last = True, now
                show(len(deal))
                if path and now - saved >= SAVE_EVERY:
                    self._save(path)
                    saved = now

    def _decided(self) -> bool:
        if not self.sprt or not self.tally.games:
            return False
        return self.sprt.verdict(self.tally.pairs()[0, 1]) != "undecided"

    def _save(self, path: Path) -> None:
        # A full disk costs the chance to resume, not the run.
        with suppress(SpiteError):
            if self._whole:
                write_progress(path, self._progress)

    @contextmanager
    def _trace_writer(self) -> Iterator[Callable[[list[Outcome]], int]]:
        if not (path := self._trace):
            yield lambda deal: 0
            return
        kept = self._progress.trace_size
        with home.writing(path), path.open("ab" if kept else "wb") as file:
            if kept:
                file.truncate(kept)

            def write(deal: list[Outcome]) -> int:
                size = sum(file.write(outcome.trace) for outcome in deal)
                file.flush()
                return size

            yield write

    @contextmanager
    def _progress_bar(self) -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty():
            yield lambda games: None
            return
        from tqdm import tqdm

        from p2pspite.arena.report import standing

        total = None if self.sprt else self.match.games
        with tqdm(total=total, initial=self.tally.games, unit=" games", leave=False) as bar:

            def show(games: int) -> None:
                if bar.update(games):
                    bar.set_postfix_str(standing(self.match, self.tally, self.sprt))

            yield show


def _say(line: str) -> None:
    print(line, file=sys.stderr)
