"""A yardstick for partners: `planner`, playing as if its partner's cards were not there."""

from dataclasses import replace

from p2pspite.bots.builtin.greedy import Greedy
from p2pspite.bots.builtin.planner import Planner
from p2pspite.rules import Phase
from p2pspite.rules.moves import FROM_PARTNER


class Loner(Planner):
    def choose(self, view):
        own = [move for move in view.legal if max(move.origin, move.cover_origin) < FROM_PARTNER]
        if view.phase is Phase.MALICE:
            return super().choose(view)
        if not view.stack_size:
            return Greedy(self.rng).choose(view.with_only(own))
        others = tuple(
            each.seat for each in view.players if each.stack and each is not view.partner
        )
        if view.active not in others:
            return view.legal[0]
        known = view.known._replace(playing=others)
        move = super().choose(known.as_game(replace(view.rules, partners=False)).view(view.seat))
        return move if move in own else own[0]
