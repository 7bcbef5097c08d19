"""The `planner` bot, and the frame that `search` shares with it."""

import random

from p2pspite.bots.api import Bot
from p2pspite.bots.builtin.board import Board, Pause, board_of, rival_seat
from p2pspite.bots.builtin.features import Glance
from p2pspite.bots.builtin.fitted import SCALE, Weights, family, load_weights
from p2pspite.bots.builtin.lines import Effort, Judge, Line, turn_lines, window_lines
from p2pspite.bots.builtin.standing import standing_for
from p2pspite.rules import Move, Phase, View
from p2pspite.rules.moves import malice

WON = 1000.0
_PLAN_WORK = 4  # what it takes to set up a plan, in positions judged
_LOW_DRAW = 30
_LOW_DRAW_AND_DISCARD = 15
_MOST_THRIFT = 0.6


def malice_on_leader(view: View) -> Move:
    return malice(min(view.opponents, key=lambda player: len(player.stack)).seat)


class Planner(Bot):
    """Plans its whole turn, and weighs the position that each plan leaves."""

    weights = "planner"
    reader = Glance
    effort = Effort(positions=40, finalists=2)

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.work = 0  # in positions judged
        self._turn = 0
        self._first_heights: tuple[int, ...] = ()
        self._plan: dict[Board, Move] = {}

    def choose(self, view: View) -> Move:
        if view.turn != self._turn:
            self._turn, self._plan = view.turn, {}
            self._first_heights = tuple(map(len, view.known.builds))
        if len(view.legal) == 1:
            return view.legal[0]
        if view.phase is Phase.MALICE:
            return malice_on_leader(view)
        position = board_of(view)
        if self._plan.get(position) not in view.legal:
            self._plan = dict(self.best_line(view).path)
        return self._plan[position]

    def best_line(self, view: View) -> Line:
        return max(self.lines(view), key=lambda line: line.value)

    def lines(self, view: View) -> list[Line]:
        self.work += _PLAN_WORK
        start, rival, judge = board_of(view), rival_seat(view), self.judge(view)
        if view.phase is Phase.REACT:
            return window_lines(start, view.rules, rival, judge)
        return turn_lines(start, view.rules, rival, judge, self.effort)

    def judge(self, view: View) -> Judge:
        """Values a position: the standing now, and the change that is expected in it."""
        read, weights = self.reader_for(view).read, self.weights_for(view)
        standing, thrift = standing_for(view), _thrift(view)

        def judge(position: Board, pause: Pause) -> float:
            self.work += 1
            heights, me, rival = position
            if not me.stack:
                return WON
            if pause is Pause.THEIR_MOVE and rival.stack == 1 and rival.up - 1 in heights:
                return -WON
            change = sum(map(weights[pause].__getitem__, read(position))) / SCALE
            if thrift:
                change -= thrift * (len(me.hand) + sum(map(len, me.stores)))
            return standing(position) + change

        return judge

    def reader_for(self, view: View) -> Glance:
        return self.reader(view, self._first_heights or board_of(view).heights)

    def weights_for(self, view: View) -> Weights:
        return load_weights(self.weights, family(view.rules, len(view.known.playing)))


def _thrift(view: View) -> float:
    """The cost of holding a card back. It grows as the cards run out, which chokes the game."""
    if view.rules.empty_draw == "end":
        supply = view.draw_size / _LOW_DRAW
    else:
        supply = (view.draw_size + len(view.known.discard)) / _LOW_DRAW_AND_DISCARD
    return _MOST_THRIFT * max(1 - supply, 0)
