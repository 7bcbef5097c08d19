"""A contest: every pair plays the same deals, and each pair's totals are kept for the next run."""

import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from p2pspite.arena.checkpoint import Progress, claim, digest, read_progress, write_progress
from p2pspite.arena.code import content_digest, own_digest
from p2pspite.arena.games import Outcome
from p2pspite.arena.match import Match
from p2pspite.arena.progress_bar import progress_bar
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.arena.workers import Outcomes
from p2pspite.common.errors import SpiteError
from p2pspite.common.text import listed

Pair = tuple[int, int]

_SEED, _FINISHED = "seed.json", "finished"


class Contest:
    """Plays the pairs that have no games that still hold. `any_seed` takes the last run's."""

    def __init__(
        self, match: Match, games_per_pair: int, folder: Path, *, any_seed: bool = False
    ) -> None:
        pairs = tuple(combinations(range(len(match.bots)), 2))
        self.match = replace(
            match, round_robin=True, pairs=pairs, games=games_per_pair * len(pairs)
        )
        self.tally = Tally([BotTotals() for _ in match.bots])
        self._command = ["contest", str(folder), None if any_seed else match.seed]
        self._versions = [
            [bot.name, content_digest(bot), bot.load_limit, bot.confinement[:3]]
            for bot in match.bots
        ]

    def play(
        self, player: Callable[[Match, range], Outcomes], fresh: bool, say: Callable[[str], None]
    ) -> None:
        with claim(self._command) as path:
            if not path:
                raise SpiteError(
                    "This contest is running already, or the data folder cannot be written to."
                )
            kept = path.with_suffix("")
            if fresh:
                _remove_all_but(kept, set())
            new, saved = self.match, read_progress(kept / _SEED)
            self.match = replace(new, seed=saved.seed if saved else new.seed)
            if not any(file.exists() for file in self._files(kept).values()):
                self.match, saved = new, None  # nothing is gained by deals that may be known
                _remove_all_but(kept, set())
            write_progress(kept / _SEED, Progress(self.match.seed, "", Tally([])))
            files = self._files(kept)
            due = {pair: file for pair, file in files.items() if not read_progress(file)}
            if saved:
                say(self._resuming(due, (kept / _FINISHED).exists()))
            self._play_pairs(player, due)
            for number, (pair, file) in enumerate(files.items()):
                if not (played := read_progress(file)):
                    raise SpiteError(f"{file} cannot be read back. Run the same command again.")
                self.tally.add_pair(played.tally, pair, number * self.match.games_per_pair)
            _remove_all_but(kept, {kept / _SEED, *files.values()})
            with suppress(OSError):
                (kept / _FINISHED).touch()

    def _resuming(self, due: Collection[Pair], was_finished: bool) -> str:
        bots, pairs = self.match.bots, self.match.pairs
        words = f"Keeping the last run's deals, and {len(pairs) - len(due)} of {len(pairs)} pairs."
        if not (due and was_finished):
            return f"{words} To start again, add --fresh."
        kept = {bot for pair in pairs if pair not in due for bot in pair}
        if new := [bot.name for n, bot in enumerate(bots) if n not in kept]:
            words += f" New or changed: {listed(new)}."
        return f"{words}\nHave authors seen its results? Then they know its deals, so add --fresh."

    def _files(self, folder: Path) -> dict[Pair, Path]:
        return {pair: folder / f"{self._key(pair)}.json" for pair in self.match.pairs}

    def _key(self, pair: Pair) -> str:
        """All that its games depend on."""
        match, versions = self.match, [self._versions[bot] for bot in pair]
        terms = [match.rules.to_dict(), match.seed, match.games_per_pair, match.time_limit]
        return digest([own_digest(), terms, versions])[:24]

    def _play_pairs(
        self, player: Callable[[Match, range], Outcomes], due: dict[Pair, Path]
    ) -> None:
        each = self.match.games_per_pair
        if not (match := replace(self.match, pairs=tuple(due), games=each * len(due))).games:
            return
        with (
            closing(player(match, range(match.games))) as outcomes,
            progress_bar(self.match.games, self.match.games - match.games, "games") as show,
        ):
            for pair, file in due.items():
                tally, began = Tally([BotTotals(), BotTotals()]), time.monotonic()
                games = (_as_a_match(game, pair, each) for game in islice(outcomes, each))
                while deal := list(islice(games, 2)):
                    tally.add_deal(deal)
                    show(len(deal))
                tally.seconds = time.monotonic() - began
                write_progress(file, Progress(match.seed, "", tally))


def _as_a_match(outcome: Outcome, pair: Pair, games: int) -> Outcome:
    """As if the pair were alone, since entries come and go around it."""
    return outcome._replace(
        number=outcome.number % games,
        winner=None if outcome.winner is None else pair.index(outcome.winner),
        efforts=tuple(each._replace(bot=pair.index(each.bot)) for each in outcome.efforts),
    )


def _remove_all_but(folder: Path, kept: set[Path]) -> None:
    with suppress(OSError):
        for file in set(folder.iterdir()) - kept:
            file.unlink()
