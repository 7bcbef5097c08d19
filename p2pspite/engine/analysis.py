"""One decision, from one seat's view: its plans, and what playing them out shows."""

import random
from collections.abc import Sequence

from p2pspite.engine.features import THEIR_MOVE
from p2pspite.engine.judge import WON, Judge, Prospect, card_worth, chance_of
from p2pspite.engine.pieces import Pieces
from p2pspite.engine.plans import Effort, best_of, plans_from
from p2pspite.engine.playouts import Playouts, malice_on_leader
from p2pspite.engine.spot import Spot, after, spot_in
from p2pspite.engine.unseen import Unseen
from p2pspite.engine.value_network import family, load_network
from p2pspite.rules import Game, Move, Phase, Rules, View
from p2pspite.rules.cards import FACE, WILD

WORK = 30_000  # for one plan of `search`, in positions listed or judged
THOROUGH = Effort(positions=600, finalists=5)

_TRUST = 6  # the network's word on a plan counts for this many playouts
_SHORTLIST = 5
_TRIES_AT_A_GUESS = 3
_MOST_PIECES = 12_000
_GUESSING = 30  # the work of one guess at the hidden cards
# How far behind a plan may look and still prove better, in stack cards.
_DOUBT_OF_STORES = 0.25
_DOUBT_OF_BUILDS = 0.8
_DOUBT_OF_SPITES = 1.5

_kept: dict[tuple[Rules, str], Pieces] = {}


def pieces_for(rules: Rules, sides: int) -> Pieces:
    """Shared by all who think about such a game, until they take too much room."""
    key = rules, family(rules, sides)
    if not (pieces := _kept.get(key)) or pieces.count > _MOST_PIECES:
        _kept.clear()
        pieces = _kept[key] = Pieces(rules, load_network(key[1]))
    return pieces


def heights_of(view: View) -> list[int]:
    return [len(pile) for pile in view.known.builds]


class Analysis:
    """One seat's decision: its plans, and what playing them out shows.

    `first` has the build piles' heights as the turn began, which tell of rivals' hands.
    """

    def __init__(self, view: View, first: Sequence[int] = ()) -> None:
        self.view, self.game = view, view.as_game()
        self.pieces = pieces = pieces_for(view.rules, len(self.game.sides()))
        self._first = pieces.builds(list(first) or heights_of(view))
        unseen = Unseen(self.game, view.seat)
        self.start = spot_in(pieces, self.game, view.seat)
        self.judge = Judge(pieces, self.game, unseen, self._first)
        self._playouts = Playouts(pieces, unseen, self._first)

    @property
    def work(self) -> int:
        return self.judge.work + self._playouts.work

    def plans(self, effort: Effort = THOROUGH, move: Move | None = None) -> list[Spot]:
        """With `move`, only those that start with it."""
        if move is None and self.game.phase is Phase.MALICE and self.game.active == self.view.seat:
            move = malice_on_leader(self.game)
        start = after(self.pieces, self.start, self.game, move) if move else self.start
        return plans_from(start, self.judge, effort)

    def first_move(self, plan: Spot) -> Move:
        return plan.path()[0].move_in(self.game)

    def chances(self, plans: Sequence[Spot], rng: random.Random) -> list[float]:
        """Every plan meets the same guess, so that luck drops out of the comparison."""
        guess = self._guess(rng)
        return [self._playouts.chance(plan, guess) for plan in plans]

    def best(self, rng: random.Random, work: int) -> Spot:
        """Play the likeliest plans out until one stands clear, or that much work is done."""
        plans = self.plans()
        best = best_of(plans)
        if best.odds == WON:
            return best
        chance = chance_of(best.odds)
        card = card_worth(best) * chance * (1 - chance)
        sums = {plan: _TRUST * chance_of(plan.odds) for plan in _shortlist(plans)}
        tries = _TRUST
        while len(sums) > 1 and self.work < work:
            tries += 1
            for plan, found in zip(list(sums), self.chances(list(sums), rng), strict=True):
                sums[plan] += found
            best = max(sums, key=sums.__getitem__)
            reach = card * (_TRUST * tries) ** 0.5
            sums = {p: s for p, s in sums.items() if sums[best] - s <= reach * _doubt(best, p)}
        return best

    def _guess(self, rng: random.Random) -> Game:
        for _ in range(_TRIES_AT_A_GUESS):
            self._playouts.work += _GUESSING
            guess = self.view.sample(rng)
            if not self._is_unlikely(guess):
                break
        return guess

    def _is_unlikely(self, guess: Game) -> bool:
        """Whether the last player would have ended their turn with their UP card in easy reach."""
        if self.start.pause == THEIR_MOVE or guess.turn <= len(guess.playing) or guess.hot.across:
            return False
        seat = self.start.rivals[-1].seat
        hand = tuple(card for card in guess.hands[seat] if card & FACE < WILD)
        side = self.pieces.side(seat, guess.stacks[seat], hand, guess.stores[seat], True)
        return not Prospect(self.pieces, self._first, side).gaps


def _shortlist(plans: list[Spot]) -> list[Spot]:
    """The best plans, with room kept for those that leave the table another way."""
    best, *others = sorted(plans, key=lambda plan: -plan.odds)
    card = card_worth(best)
    close = [plan for plan in others if best.odds - plan.odds < card * _doubt(best, plan)]
    unlike = {_table(best): best}
    for plan in close:
        unlike.setdefault(_table(plan), plan)
    chosen = list(unlike.values())[: _SHORTLIST - 1]
    return [*chosen, *(plan for plan in close if plan not in chosen)][:_SHORTLIST]


def _doubt(best: Spot, plan: Spot) -> float:
    if plan.pause >= THEIR_MOVE:
        return _DOUBT_OF_SPITES
    return _DOUBT_OF_STORES if _table(plan) == _table(best) else _DOUBT_OF_BUILDS


def _table(plan: Spot) -> tuple[int, ...]:
    """What a plan leaves for the rivals."""
    return plan.pause, plan.builds.code, plan.rivals_code()
