"""Searching for a bot's best settings, and then testing them on deals that the search never saw.

The best of many noisy trials is mostly the luckiest, so its own score says nothing.
"""

import json
import math
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from p2pspite.arena.checkpoint import Progress, claim, digest, read_progress, write_progress
from p2pspite.arena.code import code_digest
from p2pspite.arena.intervals import Rate, is_better, win_rate
from p2pspite.arena.match import Match
from p2pspite.arena.run import Run
from p2pspite.arena.tally import BotTotals, Scores, Tally
from p2pspite.arena.workers import Outcomes
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import log_path
from p2pspite.bots.spec import read_spec
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import clean
from p2pspite.system import files

GAMES, FEWEST_GAMES = 4000, 16

_FINALISTS = 3
_FEWEST_FOR_A_GAIN = 6  # games. With fewer, an interval misleads more than one time in twenty.
_MOST_TRIALS = 300
_NUMBER = r"\s*([-+]?(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})(?:e[-+]?\d{1,2})?)\s*"
_RANGE = re.compile(rf"\s*([^\W\d]\w*)\s*={_NUMBER}\.\.(?!\.){_NUMBER}", re.IGNORECASE)


class Param(NamedTuple):
    """A setting, and the range in which it is searched."""

    name: str
    low: float
    high: float
    is_whole: bool

    @staticmethod
    def read(text: str) -> "Param":
        if not (found := _RANGE.fullmatch(text)) or float(found[2]) >= float(found[3]):
            raise UsageError(
                f"Cannot read `{clean(text, 60)}`. Write NAME=LOW..HIGH, "
                "with the lower number first, as in `--param greed=0..2.5`."
            )
        is_whole = all(end.lstrip("-+").isdecimal() for end in (found[2], found[3]))
        return Param(found[1], float(found[2]), float(found[3]), is_whole)

    def tidy(self, value: float) -> float:
        """To about a thousandth of the range, so that a spec stays short."""
        digits = None if self.is_whole else 2 - math.floor(math.log10(self.high - self.low))
        rounded = round(value, digits)
        return rounded if self.is_whole else min(max(rounded, self.low), self.high)


class Verdict(NamedTuple):
    best: str
    rate: Rate
    untuned: Rate | None  # against the same rival, unless that is the untuned bot itself
    is_gain: bool
    trials: int


def spec_with(spec: str, settings: dict[str, float]) -> str:
    read = read_spec(spec)
    options = (f"{key}={json.dumps(value)}" for key, value in (read.options | settings).items())
    return f"{read.target}:{','.join(options)}"


class Tuning:
    """Tunes the first bot of a match against the second, with the match's games in all.

    Half go on Optuna's trials, a quarter on a play-off of the best, and a quarter on the verdict.
    Each finished match is kept. A run that resumes asks the seeded search the same questions,
    and answers them from those.
    """

    def __init__(
        self,
        match: Match,
        params: Sequence[Param],
        player: Callable[[Match, range], Outcomes],
        say: Callable[[str], None],
    ) -> None:
        self.match, self._params, self._player, self._say = match, params, player, say
        self._spec = match.bots[0].spec or match.bots[0].name
        self._path: Path | None = None
        self._played, self._is_resumed = 0, False
        # The rival's totals come first, and then the tuned bot's in each match.
        self._progress = Progress(match.seed, code_digest(match.bots), Tally([BotTotals()]))

    @property
    def tally(self) -> Tally:
        return self._progress.tally

    def run(self, *, any_seed: bool, fresh: bool) -> Verdict:
        match, optuna = self.match, _optuna()
        bots = [(bot.name, bot.source, bot.spec, bot.confinement[:3]) for bot in match.bots]
        terms = [match.rules.to_dict(), match.games, match.time_limit, self._params]
        command = ["tune", optuna.__version__, bots, terms, None if any_seed else match.seed]
        is_itself = _as_made(match.bots[0]) == _as_made(match.bots[1])
        games = match.games // (4 if is_itself else 8)  # for each match of the verdict
        with self._kept(command, fresh):
            # This comes first, so that a bot that does not work as it is wastes no search.
            before = None if is_itself else self._points(self._spec, games)
            ranked = self._search(optuna)
            return self._verdict(self._play_off(ranked), before, games, len(ranked))

    @contextmanager
    def _kept(self, command: object, fresh: bool) -> Iterator[None]:
        with claim(command) as self._path:
            saved = self._path and not fresh and read_progress(self._path)
            if saved and (changed := saved.changed(self._progress.code)):
                self._say(f"Starting again: {changed} has changed since the unfinished run.")
            elif saved:
                self._is_resumed = True
                self._progress, self.match = saved, replace(self.match, seed=saved.seed)
                self._say(f"Resuming after {saved.tally.games} games. To start again, add --fresh.")
            self._save()
            yield
            with suppress(OSError):
                if self._path:
                    files.remove(self._path)

    def _search(self, optuna: Any) -> list[dict[str, float]]:
        """The trials' settings, by margin, which is far less noisy than the wins."""
        games = self.match.games // 2
        trials = min(max(round(math.sqrt(games / 2)), 2), _MOST_TRIALS)
        sampler = optuna.samplers.TPESampler(seed=self._seed_of("sampler") % 2**32)
        study, found = optuna.create_study(direction="maximize", sampler=sampler), []
        for number in range(1, trials + 1):
            trial = study.ask()
            settings = {p.name: p.tidy(_suggested(trial, p)) for p in self._params}
            margin = self._margin(settings, "search", games // trials, f"Trial {number}/{trials}")
            study.tell(trial, margin)
            found.append((margin, settings))
        return [settings for _, settings in sorted(found, key=lambda each: -each[0])]

    def _play_off(self, ranked: list[dict[str, float]]) -> dict[str, float]:
        """The mean of the best trials takes part too: it has less of their luck in it."""
        best = ranked[: max(len(ranked) // 4, 2)]
        mean = {p.name: p.tidy(statistics.mean(one[p.name] for one in best)) for p in self._params}
        finalists = list({repr(each): each for each in [mean, *ranked[:_FINALISTS]]}.values())
        games = self.match.games // 4 // len(finalists)
        return max(finalists, key=lambda each: self._margin(each, "play-off", games, "Play-off"))

    def _verdict(
        self, best: dict[str, float], before: Scores | None, games: int, trials: int
    ) -> Verdict:
        tuned = self._points(spec := spec_with(self._spec, best), games)
        rate, untuned = win_rate(tuned), None if before is None else win_rate(before)
        is_gain = rate.low > 0.5 if before is None else is_better(tuned, before)
        return Verdict(spec, rate, untuned, is_gain and games >= _FEWEST_FOR_A_GAIN, trials)

    def _points(self, spec: str, games: int) -> Scores:
        """On the verdict's deals. A draw is half a win, as some rules have many."""
        number = self._play(spec, "verdict", games)
        rivals = self.tally.pairs()[0, number].items()
        return Scores({(played - points, played): deals for (points, played), deals in rivals})

    def _margin(self, settings: dict[str, float], stage: str, games: int, label: str) -> float:
        is_news = self._played + 1 >= len(self.tally.bots)
        number = self._play(spec_with(self._spec, settings), stage, games)
        margin = self.tally.bots[number].lead / win_rate(self.tally.wins_of(number)).games
        if is_news:
            words = " ".join(f"{name}={value}" for name, value in settings.items())
            self._say(f"{label}: {margin:+.2f} cards with {words}")
        return margin

    def _play(self, spec: str, stage: str, games: int) -> int:
        """Gives the bot's number in the tally. All the matches of a stage have the same deals."""
        self._played += 1
        if self._played == len(self.tally.bots):
            bot, rival = self.match.bots
            bots, games = (rival, replace(bot, spec=spec)), max(games - games % 2, 2)
            run = Run(replace(self.match, bots=bots, games=games, seed=self._seed_of(stage)))
            try:
                run.play(self._player, fresh=not self._is_resumed)
            except KeyboardInterrupt:
                if not run.tally.games:  # otherwise the run has said so
                    self._say("Stopped. The same command goes on.")
                raise
            self._check(run, is_untuned=spec == self._spec)
            self.tally.bots.append(BotTotals())
            self.tally.add_pair(replace(run.tally, losses=[]), (0, self._played), 0)
            self._save()
        return self._played

    def _check(self, run: Run, is_untuned: bool) -> None:
        """A trial says nothing if the bots are no longer the same, or its yardstick is broken."""
        progress = self._progress
        written = {path: stamp for path, stamp in run.files_read.items() if not stamp}
        progress.files = run.files_read | progress.files | written
        if changed := progress.changed(code_digest(self.match.bots)):
            raise SpiteError(
                f"The trials would mix versions, as {changed} has changed. "
                "The same command starts again."
            )
        is_telling = self._played == 1 or run.tally.games >= _FEWEST_FOR_A_GAIN
        for bot, totals in list(zip(run.match.bots, run.tally.bots, strict=True))[: 1 + is_untuned]:
            if is_telling and totals.faults == run.tally.games:
                raise SpiteError(
                    f"There is nothing to compare with: {bot.name} as it is {totals.first_fault}. "
                    f"It must work with its default settings. See {log_path(bot.name)}"
                )

    def _seed_of(self, purpose: str) -> int:
        """Through a hash, so that the settings that a bot is given say nothing of the deals."""
        return int(digest([self.match.seed, purpose])[:13], 16)

    def _save(self) -> None:
        with suppress(SpiteError):  # a full disk costs the chance to resume, not the run
            if self._path:
                write_progress(self._path, self._progress)


def _as_made(bot: BotEntry) -> object:
    return bot.plugin, bot.offered, bot.options


def _suggested(trial: Any, param: Param) -> float:
    name, low, high, is_whole = param
    if is_whole:
        return int(trial.suggest_int(name, int(low), int(high)))
    return float(trial.suggest_float(name, low, high))


def _optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise SpiteError(
            "Tuning needs Optuna. Install p2pspite with its `tune` extra, "
            "or run `uv run --extra tune p2pspite bots tune ...` in its folder."
        ) from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna
