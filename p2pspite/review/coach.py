"""What each decision of a game cost. It is judged from the decider's view, and nothing else."""

import random
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from p2pspite.engine.analysis import Analysis, heights_of
from p2pspite.engine.chances import corrected
from p2pspite.engine.judge import WON, chance_of
from p2pspite.engine.plans import best_of
from p2pspite.engine.reasons import reason_for
from p2pspite.engine.spot import Spot
from p2pspite.review.recorded import Decision
from p2pspite.rules import Move, Phase, View

MISTAKE = 0.04  # the least chance of winning that a mistake gives up

_SLIGHT = 0.02  # a loss that looks smaller is not played out
_GUESSES, _MOST_GUESSES = 12, 72
_PLAYED_OUT = 0.6  # the share of a loss that comes from playouts; the rest is the network's
_CLEAR = 3.0  # standard errors


class Judged(NamedTuple):
    n: int
    view: View
    move: Move
    best: Move
    win_chance: float
    loss: float
    is_mistake: bool
    reason: str  # for `best`, where that is another move
    more_wilds: int = 0  # how many more the better plan spends than the one that was begun
    more_cleared: int = 0  # and how many more stack cards it plays


def judge_game(
    decisions: Sequence[Decision],
    seat: int | None = None,
    seed: int = 0,
    others: Sequence[Move] = (),
) -> Iterator[Judged]:
    """Each decision with a choice. With `others`, one for each decision, those stand for best."""
    turn, first = 0, list[int]()
    for index, decision in enumerate(decisions):
        if decision.view.turn != turn:
            turn, first = decision.view.turn, heights_of(decision.view)
        if len(decision.view.legal) > 1 and seat in (None, decision.view.seat):
            rng = random.Random(f"{seed}/{decision.n}/{decision.view.seat}")
            yield judge_move(decision, first, rng, others[index] if others else None)


def judge_move(
    decision: Decision, first: Sequence[int], rng: random.Random, other: Move | None = None
) -> Judged:
    n, view, move = decision
    analysis = Analysis(view, first)
    made = best_of(analysis.plans(move=move))
    starts: Sequence[Move | None] = view.legal if view.phase is Phase.MALICE else [None]
    best = best_of([made, *(plan for start in starts for plan in analysis.plans(move=start))])
    chance = corrected(view, best.odds)
    if other:
        best = made if other is move else best_of(analysis.plans(move=other))
    advised = other or analysis.first_move(best)
    loss, noise = (0.0, 0.0) if advised is move else _loss(analysis, best, made, rng)
    if loss <= 0 and not other:
        advised = move
    reason = "" if advised is move else reason_for(analysis, best, made)
    is_mistake = loss >= max(MISTAKE, _CLEAR * noise)
    loss = min(max(loss, 0.0), chance)
    more = made.me.wilds - best.me.wilds, made.me.stack - best.me.stack
    return Judged(n, view, move, advised, chance, loss, is_mistake, reason, *more)


def _loss(analysis: Analysis, best: Spot, made: Spot, rng: random.Random) -> tuple[float, float]:
    """The difference in chances, and its standard error."""
    at_a_glance = chance_of(best.odds) - chance_of(made.odds)
    if at_a_glance < _SLIGHT or best.odds == WON:
        return at_a_glance, 0.0
    gaps: list[float] = []
    while True:
        for _ in range(_GUESSES):
            better, worse = analysis.chances([best, made], rng)
            gaps.append(better - worse)
        mean, count = sum(gaps) / len(gaps), len(gaps)
        noise = _PLAYED_OUT * sqrt(sum((gap - mean) ** 2 for gap in gaps) / (count - 1) / count)
        loss = at_a_glance + _PLAYED_OUT * (mean - at_a_glance)
        # A dozen playouts can agree by chance, so a mistake is never called on so few.
        is_settled = abs(loss - MISTAKE) > _CLEAR * noise and (loss < MISTAKE or count > _GUESSES)
        if is_settled or count >= _MOST_GUESSES:
            return loss, noise
