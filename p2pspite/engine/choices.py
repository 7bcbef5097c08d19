"""`view.plans()`: what the built-in bots' search of a turn finds, unjudged, as real moves.

The rules core makes each move on the seat's own knowledge. So whatever the house rules, a plan is
legal, and it stops where the turn does or a new card shows.
"""

from collections.abc import Iterator
from itertools import chain

from p2pspite.engine.analysis import THOROUGH, pieces_for
from p2pspite.engine.plans import Effort, endings, explore
from p2pspite.engine.spot import Spot, spot_in
from p2pspite.rules import Move, Phase, View
from p2pspite.rules.cards import FACE
from p2pspite.rules.game import Game
from p2pspite.rules.lookup import cards_in
from p2pspite.rules.moves import PASS, Moves
from p2pspite.rules.native import mypyc_attr
from p2pspite.rules.public import PublicGame


@mypyc_attr(serializable=True)
class Plan:
    """One way to play on: its `moves`, and the `view` that the seat would then have."""

    def __init__(self, moves: Moves, game: Game, seat: int) -> None:
        self.moves = moves
        self._game, self._seat = game, seat
        self._view: View | None = None

    @property
    def view(self) -> View:
        """It has no `legal` moves if they would hang on a card that is yet to be seen."""
        if self._view is None:
            view = View(self._game, self._seat)
            self._view = view.without_moves if self._shows_a_card() else view
        return self._view

    def __repr__(self) -> str:
        return f"<Plan: {', '.join(map(str, self.moves))}>"

    def _shows_a_card(self) -> bool:
        game = self._game
        return bool(game.held[self._seat] & 1) or any(s and not s[0] & FACE for s in game.stacks)

    def _then(self, move: Move) -> "Plan":
        """Rivals who are known to hold a Spite are taken to keep it."""
        game, seat = self._game.copy(), self._seat
        game.apply(move)
        while game.active == seat != game.to_act:
            game.apply(PASS)
        return Plan((*self.moves, move), game, seat)

    def _likeness(self) -> object:
        """What tells two plans apart. The order of a hand, or of like piles, does not."""
        game = self._game
        return (
            game.turn,
            tuple(sorted([len(pile) for pile in game.builds])),
            tuple(sorted(cards_in(game.hands[self._seat]))),
            tuple([(len(stack), stack[:1]) for stack in game.stacks]),
            tuple([tuple(sorted([cards_in(pile) for pile in own])) for own in game.stores]),
        )


def plans_in(view: View, limit: object) -> list[Plan]:
    """Those that turn up a card come first. None for a seat that has nothing to decide."""
    if not isinstance(limit, int) or limit < 1:
        raise ValueError(f"`limit` is a number of plans, from 1 up, and not {limit!r}.")
    start = Plan((), view.as_game().copy_as(PublicGame), view.seat)  # its shuffles give no faces
    if view.phase is Phase.REACT or not view.legal:
        return [start._then(move) for move in view.distinct[:limit]]
    effort = Effort(max(limit, THOROUGH.positions), 0)
    effort.lists_all = True
    found: dict[object, Plan] = {}
    for plan in _plans_from(start, effort):
        found.setdefault(plan._likeness(), plan)
        if len(found) == limit:
            break
    return list(found.values())


def _plans_from(start: Plan, effort: Effort) -> Iterator[Plan]:
    game = start._game
    pieces = pieces_for(game.rules, len(game.sides()))
    root = spot_in(pieces, game, start._seat)
    reached: dict[Spot, list[Plan]] = {}  # several, where malice has had a choice

    def settle(plan: Plan, spot: Spot) -> Iterator[Plan]:
        now = plan._game
        if now.turn != game.turn or now.result or plan._shows_a_card():
            yield plan
        elif now.phase is Phase.MALICE:
            for move in now.legal_moves():
                yield from settle(plan._then(move), spot)
        else:
            reached[spot].append(plan)

    def walk_to(spot: Spot) -> Iterator[Plan]:
        if spot.before and spot not in reached:
            yield from walk_to(spot.before)
            reached[spot] = []
            for plan in reached[spot.before]:
                if (move := spot.move_in(plan._game)) in plan._game.legal_moves():
                    yield from settle(plan._then(move), spot)

    reached[root] = []
    yield from settle(start, root)
    turning_up, stops, _ = explore(pieces, root, effort)
    for end in chain(turning_up, (end for stop in stops for end in endings(pieces, stop))):
        yield from walk_to(end)
        # The next stack card may be one that all have seen, or there may be nothing to draw.
        for plan in reached[end]:
            yield from _plans_from(plan, effort)
