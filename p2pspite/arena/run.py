"""A whole run: playing the games, adding them up, and keeping enough to resume."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from p2pspite.arena.checkpoint import Progress, claim, digest, read_progress, write_progress
from p2pspite.arena.code import code_digest
from p2pspite.arena.games import Outcome, record_of
from p2pspite.arena.match import Match
from p2pspite.arena.progress_bar import progress_bar
from p2pspite.arena.report import standing
from p2pspite.arena.sprt import Sprt
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.arena.workers import Outcomes, play_here
from p2pspite.bots.entry import CONFINED
from p2pspite.bots.file_use import Stamps
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import clean
from p2pspite.storage import home
from p2pspite.storage.local_record import SUFFIX
from p2pspite.system import files

SAVE_EVERY = 1.0

_MOST_FILES = 2000


class Run:
    """Plays a match, or resumes it. With `any_seed`, an unfinished run's seed is taken."""

    def __init__(
        self,
        match: Match,
        sprt: Sprt | None = None,
        trace: Path | None = None,
        any_seed: bool = False,
        records: Path | None = None,
    ) -> None:
        self.match = replace(match, traced=trace is not None, recorded=records is not None)
        self.sprt = sprt
        self._trace, self._records = trace, records
        self._changed: set[str] = set()
        self._command: list[object] = [
            [(bot.name, bot.source) for bot in match.bots],
            {k: v for k, v in match.rules.to_dict().items() if v or k != "partners"},
            [match.games, None if any_seed else match.seed, match.round_robin, match.time_limit],
            [sprt, trace and str(trace.absolute())],
        ]
        specs = [(bot.spec, bot.folder) for bot in match.bots if bot.spec]
        if specs or match.gauntlet or records:
            self._command.append([specs, match.gauntlet, records and str(records.absolute())])
        limits = {bot.confinement[:3] for bot in match.bots} - {CONFINED[:3]}
        self._command += sorted(limits)
        code = code_digest(match.bots)
        self._progress = Progress(match.seed, code, Tally([BotTotals() for _ in match.bots]))
        self._whole = True  # False while a deal is partly added

    @property
    def tally(self) -> Tally:
        return self._progress.tally

    @property
    def files_read(self) -> Stamps:
        return self._progress.files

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

    def play_once(self, player: Callable[[Match, range], Outcomes]) -> None:
        """With nothing kept for a later run."""
        self._play_deals(player, None)

    def record_path(self, folder: Path, game: int) -> Path:
        """Its name tells runs and versions of a bot apart, and tells no bot the seed."""
        run = digest([self._command[:2], self._progress.code, self.match.seed])[:8]
        return folder / f"{run}-{game:0{len(str(self.match.games))}}{SUFFIX}"

    def _resume(self, saved: Progress | None) -> None:
        if not saved:
            _say("Starting again: the progress of the unfinished run is damaged.")
        elif changed := saved.changed(self._progress.code):
            _say(f"Starting again: {changed} has changed since the unfinished run.")
        elif self._plays_otherwise(saved):
            _say("Starting again: a bot no longer plays as it did in the unfinished run.")
        elif self._records and not self._records.is_dir():
            _say("Starting again: the records of the unfinished run are gone.")
        elif self._trace and not (
            self._trace.is_file() and self._trace.stat().st_size >= saved.trace_size
        ):
            _say("Starting again: the trace of the unfinished run is gone.")
        else:
            self._progress, self.match = saved, replace(self.match, seed=saved.seed)
            _say(f"Resuming after {self.tally.games} games. To start again, add --fresh.")

    def _plays_otherwise(self, saved: Progress) -> bool:
        """This finds a change in data that was read unseen, as by a program or a C library."""
        if all(bot.builtin for bot in self.match.bots):
            return False
        match = replace(self.match, seed=saved.seed, traced=False)

        def first_deal() -> str:
            return _moves_digest(play_here(match, range(min(match.seats, match.games))))

        # A bot that never repeats itself cannot be judged in this way.
        return (again := first_deal()) != saved.first_deal and again == first_deal()

    def _note_files(self, stamps: Stamps) -> None:
        known = self._progress.files
        for path, stamp in stamps.items():
            if stamp and known.get(path, stamp) not in ("", stamp) and path not in self._changed:
                self._changed.add(path)
                _say(f"p2pspite: warning: {clean(path)} has changed, so this run mixes versions.")
            elif not stamp or (path not in known and len(known) < _MOST_FILES):
                known[path] = stamp

    def _keep(self, deal: list[Outcome]) -> None:
        if deal[0].number == 0:
            self._progress.first_deal = _moves_digest(deal)
        for outcome in deal:
            self._note_files(outcome.files or {})
            if self._records:
                path = self.record_path(self._records, outcome.number)
                record_of(self.match, outcome.number, outcome.moves).write(path)

    def _play_deals(self, player: Callable[[Match, range], Outcomes], path: Path | None) -> None:
        match, tally = self.match, self.tally
        with ExitStack() as stack:
            write_trace = stack.enter_context(self._trace_writer())
            outcomes = stack.enter_context(closing(player(match, range(tally.games, match.games))))
            total = None if self.sprt else match.games
            words = partial(standing, match, tally, self.sprt)
            show = stack.enter_context(progress_bar(total, tally.games, "games", words))
            last = saved = time.monotonic()
            while not self._decided() and (deal := list(islice(outcomes, match.seats))):
                self._whole = False
                self._progress.trace_size += write_trace(deal)
                self._keep(deal)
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


def _moves_digest(outcomes: Iterable[Outcome]) -> str:
    return digest([outcome.moves for outcome in outcomes])


def _say(line: str) -> None:
    print(line, file=sys.stderr)
