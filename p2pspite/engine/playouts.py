"""Playing a plan on in a guess at the hidden cards, with hasty planners in every seat."""

from typing import Final

from p2pspite.engine.judge import WON, Judge, chance_of
from p2pspite.engine.pieces import Builds, Pieces
from p2pspite.engine.plans import Effort, best_of, is_urgent, plans_from
from p2pspite.engine.spot import MALICE, Spot, spot_in
from p2pspite.engine.unseen import Unseen
from p2pspite.rules.game import Game
from p2pspite.rules.moves import PASS, Move, malice
from p2pspite.rules.state import Phase

_PLAY: Final = Phase.PLAY
_MALICE: Final = Phase.MALICE
# Most turns list far fewer positions. A lower cap saves little, and misses the long routes.
_EFFORT: Final = Effort(90, 1)
_SETTING_UP: Final = 3  # the work of reading one seat's cards


def malice_on_leader(game: Game) -> Move:
    """Of a team, on the longer stack. Between equals, on the one who moves soonest."""
    best, least = -1, (0, 0)
    for seat in game.hot.rivals[game.active]:
        cards = game.cards_to_go(seat), -len(game.stacks[seat])
        if game.stacks[seat] and (best < 0 or cards < least):
            best, least = seat, cards
    return malice(best)


def follow(plan: Spot, game: Game) -> None:
    """Make the plan's moves, with no Spite from the others in between."""
    turn, seat = game.turn, game.to_act
    for step in plan.path():
        while game.turn == turn and not game.result:
            if game.to_act != seat:
                game.apply(PASS)
            elif game.phase is _MALICE and step.kind != MALICE:
                game.apply(malice_on_leader(game))
            elif (move := step.move_in(game)) in game.legal_moves():
                game.apply(move)
                break
            else:
                return


class Playouts:
    """Plays one seat's plans on, with the cards counted once, as that seat could count them."""

    def __init__(self, pieces: Pieces, unseen: Unseen, first: Builds) -> None:
        self.work = 0
        self._pieces = pieces
        self._unseen = unseen
        self._first = first

    def chance(self, plan: Spot, guess: Game) -> float:
        """Of winning, as the seat would judge it when it next has to plan."""
        game, seat = guess.copy(), guess.to_act
        turn, first = game.turn, self._first
        steps: list[Spot] = []  # what is left of the active player's plan, the next move last
        follow(plan, game)
        while not game.result:
            self.work += 1
            mover = game.to_act
            if game.phase is _MALICE:
                game.apply(malice_on_leader(game))
                continue
            if game.turn != turn:
                turn, steps = game.turn, []
                first = self._pieces.builds([len(pile) for pile in game.builds])
            if game.phase is not _PLAY:
                move = self._best(game, first).move_in(game)
                steps = steps if move is PASS else []
                game.apply(move)
                continue
            if not steps:
                best = self._best(game, first)
                if mover == seat and best.odds < WON:
                    return chance_of(best.odds)
                steps = best.path()
                steps.reverse()
            move = steps.pop().move_in(game)
            if move not in game.legal_moves():
                move, steps = game.legal_moves()[0], []
            game.apply(move)
        return 1.0 if seat in game.result.winners else 0.0

    def _best(self, game: Game, first: Builds) -> Spot:
        pieces = self._pieces
        start = spot_in(pieces, game, game.to_act)
        self.work += _SETTING_UP * len(game.playing)
        if game.phase is not _PLAY and not is_urgent(pieces, start):
            return start  # which stands for a pass
        judge = Judge(pieces, game, self._unseen, first)
        best = best_of(plans_from(start, judge, _EFFORT))
        self.work += judge.work
        return best
