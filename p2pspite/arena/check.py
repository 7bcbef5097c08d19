"""A health check for one bot: every preset, seat count and phase, and each game twice."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import NamedTuple

from p2pspite.arena.games import Bout
from p2pspite.arena.match import Match
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import FaultKind
from p2pspite.bots.guard import runner_for
from p2pspite.bots.registry import Registry
from p2pspite.bots.runner import Runner
from p2pspite.rules import Move, Phase, load_rules
from p2pspite.rules.ruleset import MIN_SEATS
from p2pspite.rules.schema import PRESETS

SLOW_SHARE = 0.2  # of the time limit, which leaves room for a slower machine
SECONDS_A_GAME = 2.0  # a game is cut short once the bot has thought this long
MOST_EXTRA_GAMES = 20
SECONDS_FOR_EXTRA_GAMES = 20.0


class Problem(NamedTuple):
    kind: str
    summary: str
    match: Match
    game: int


class _Played(NamedTuple):
    match: Match
    game: int
    moves: list[Move | None]


@dataclass
class Findings:
    """What a bot's health check has found so far."""

    games: int = 0
    cut_short: int = 0
    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0
    phases: set[Phase] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    gaps: Sequence[str] = ()  # in its confinement

    def add(self, problem: Problem) -> None:
        """Keep one example of each kind, and of each different exception."""
        if not any(
            known.kind == problem.kind
            and (known.kind != FaultKind.EXCEPTION or known.summary == problem.summary)
            for known in self.problems
        ):
            self.problems.append(problem)


def check_bot(entry: BotEntry, registry: Registry, seed: int, time_limit: float) -> Findings:
    findings = Findings()
    rivals = [registry.get("greedy"), registry.get("random")]
    matches = [
        Match((entry, *islice(cycle(rivals), seats - 1)), rules, 0, seed, time_limit=time_limit)
        for rules in map(load_rules, PRESETS)
        for seats in range(MIN_SEATS, rules.most_seats + 1)
    ]
    sound = []
    with closing(runner_for(entry, time_limit)) as runner:
        for number, (match, seconds) in enumerate(_games(matches, findings)):
            if played := _play(match, number, runner, seconds, findings):
                sound.append(played)
            elif findings.problems[-1].kind == FaultKind.TIMEOUT:
                return findings
    # In a new process and the other way round, so that memory of earlier games shows too.
    with closing(runner_for(entry, time_limit)) as runner:
        if problem := next(filter(None, (_repeat(game, runner) for game in sound[::-1])), None):
            findings.add(problem)
    return findings


def _games(matches: list[Match], findings: Findings) -> Iterator[tuple[Match, float]]:
    """Each table once, then more of the first until the bot has met every phase."""
    for match in matches:
        yield match, SECONDS_A_GAME
    enough = findings.seconds + SECONDS_FOR_EXTRA_GAMES
    for _ in range(MOST_EXTRA_GAMES):
        if findings.problems or findings.phases == set(Phase) or findings.seconds >= enough:
            return
        yield matches[0], enough - findings.seconds


def _bout(match: Match, number: int, runner: Runner) -> tuple[Bout, int]:
    """The game, and the seat of the bot that is being checked."""
    rivals = [runner_for(bot, match.time_limit) for bot in match.bots[1:]]
    bout = Bout(match, [[runner, *rivals][bot] for bot in match.seating(number)], number)
    return bout, bout.seating.index(0)


def _play(
    match: Match, number: int, runner: Runner, seconds: float, findings: Findings
) -> _Played | None:
    """Play up to the first problem. None if there was one."""
    bout, seat = _bout(match, number, runner)
    bot, faults = bout.bots[seat], bout.faults[seat]
    slow, slowest = match.time_limit * SLOW_SHARE, 0.0
    for _ in bout.decisions():
        if bout.game.to_act == seat:
            findings.phases.add(bout.game.phase)
            if faults:
                break
            slowest = max(slowest, runner.seconds)
            if slowest > slow or bot.seconds > seconds:
                break
    findings.gaps = runner.gaps
    findings.games += 1
    findings.cut_short += not bout.game.result
    findings.moves += bot.moves
    findings.seconds += bot.seconds
    findings.slowest = max(findings.slowest, slowest)
    if faults:
        findings.add(Problem(faults[0].kind, faults[0].summary, match, number))
    elif slowest > slow:
        summary = f"took {slowest:.2f} s over a move. Keep under {slow:g} s"
        findings.add(Problem("slow", summary, match, number))
    else:
        return _Played(match, number, bout.steps)
    return None


def _repeat(played: _Played, runner: Runner) -> Problem | None:
    bout, seat = _bout(played.match, played.game, runner)
    for before, now in zip(played.moves, bout.decisions(), strict=False):
        if faults := bout.faults[seat]:
            return Problem(faults[0].kind, faults[0].summary, played.match, played.game)
        if now is not before:
            summary = (
                f"chose `{before}` in turn {bout.game.turn}, and `{now}` when the game was played "
                "again. Take randomness only from self.rng; do not depend on the clock, on earlier "
                "games, or on the order of a set of moves"
            )
            return Problem("unseeded randomness", summary, played.match, played.game)
    return None
