"""The `search` bot."""

from functools import cache
from itertools import zip_longest

from p2pspite.bots.builtin.board import Pause
from p2pspite.bots.builtin.fitted import Weights, family, load_weights
from p2pspite.bots.builtin.lines import Effort, Line
from p2pspite.bots.builtin.planner import WON
from p2pspite.bots.builtin.playouts import Playouts, Scout
from p2pspite.rules import View

_WORK = 2600  # for one decision, in positions judged
_SHORTLIST = 4
_TRUST = 6  # a line's own value counts for this many playouts
_MOST_GUESSES = 24

# How far behind a line may look and still prove better, in stack cards.
_DOUBT_OF_STORES = 0.2
_DOUBT_OF_BUILDS = 0.9
_DOUBT_OF_SPITES = 1.8


class Search(Scout):
    """Counts cards, then tries its best lines against many guesses at the hidden cards."""

    effort = Effort(positions=200, finalists=6)

    def weights_for(self, view: View) -> Weights:
        return _steadied(family(view.rules, len(view.known.playing)))

    def best_line(self, view: View) -> Line:
        work_before = self.work
        lines = _shortlist(self.lines(view))
        playouts = Playouts(view.seat, self.rng, _WORK - (self.work - work_before))
        for guesses in range(_TRUST + 1, _TRUST + _MOST_GUESSES + 1):
            if len(lines) == 1:
                break
            # Every line meets the same guess, so that luck drops out of the comparison.
            values = playouts.values(lines, view.sample(self.rng))
            if values is None:
                break
            lines = [
                line._replace(value=line.value + (value - line.value) / guesses)
                for line, value in zip(lines, values, strict=True)
            ]
            lines = _contenders(lines, _TRUST / guesses)
        return lines[0]


@cache
def _steadied(family: str) -> Weights:
    """Halfway between the two fits: the fuller one knows more, and the plainer has less noise."""
    pairs = zip(load_weights("search", family), load_weights("planner", family), strict=True)
    return [[sum(both) // 2 for both in zip_longest(*pair, fillvalue=0)] for pair in pairs]


def _shortlist(lines: list[Line]) -> list[Line]:
    """The best lines, with room kept for those that leave the build piles another way."""
    best, *others = _contenders(lines, 1)
    if best.value == WON:
        return [min((line for line in lines if line.value == WON), key=lambda line: len(line.path))]
    unlike = {_table(line): line for line in reversed(others) if _table(line) != _table(best)}
    chosen = _contenders([best, *unlike.values()], 1)[: _SHORTLIST - 1]
    chosen += [line for line in others if line not in chosen]
    return chosen[:_SHORTLIST]


def _contenders(lines: list[Line], doubt_left: float) -> list[Line]:
    """The lines that may yet prove best, best first."""
    best, *others = sorted(lines, key=lambda line: -line.value)
    close = (line for line in others if best.value - line.value < doubt_left * _doubt(best, line))
    return [best, *close]


def _doubt(best: Line, line: Line) -> float:
    if line.pause in (Pause.THEIR_MOVE, Pause.STOPPED):
        return _DOUBT_OF_SPITES
    return _DOUBT_OF_STORES if _table(line) == _table(best) else _DOUBT_OF_BUILDS


def _table(line: Line) -> tuple[object, ...]:
    """What a line leaves for the rival."""
    return line.pause, tuple(sorted(line.end.heights)), line.end.rival
