"""The `greedy` bot. Other bots are measured against it, so its play must never change."""

from p2pspite.bots.api import Bot
from p2pspite.rules import Kind, Move, Phase, View, Zone
from p2pspite.rules.cards import FACE, HIGHEST, WILD
from p2pspite.rules.moves import FROM_STORE, FROM_UP, play, up_of, wild

Faces = tuple[int, ...]
Stores = tuple[Faces, ...]


class Greedy(Bot):
    """Heads for its UP card, plays what else fits, and stores in falling order."""

    def choose(self, view: View) -> Move:
        if len(view.legal) == 1 or view.phase is Phase.REACT:
            return view.legal[0]
        if view.phase is Phase.MALICE:
            named = (player for player in view.opponents if player.stack)
            leader = min(named, key=lambda player: len(player.stack))
            return next(move for move in view.legal if move.seat == leader.seat)
        return _toward_up(view) or _spare_card(view) or _end_turn(view)


def _toward_up(view: View) -> Move | None:
    """The first move of the route to the UP card that takes the fewest wilds, then moves."""
    for move in view.legal:
        if move.kind is Kind.PLAY and move.source and move.source.zone is Zone.UP:
            return move
    router = _Router(view)
    routes = [
        route
        for slot, pile in enumerate(view.known.builds)
        if (route := router.climb(slot, len(pile), tuple(view.hand), view.stores))
        and route[2] in view.legal
    ]
    return min(routes, key=lambda route: route[:2])[2] if routes else None


class _Router:
    """Looks for ways to build one pile up to the UP card, or with none left the partner's."""

    def __init__(self, view: View) -> None:
        self.rules = view.rules
        stacks, partner = view.known.stacks, None if view.stack_size else view.partner
        self.up = stacks[partner.seat if partner else view.seat][0] & FACE
        self.goal = up_of(partner.seat) if partner else FROM_UP
        self.tries_left = 2000

    def climb(
        self, slot: int, height: int, hand: Faces, stores: Stores
    ) -> tuple[int, int, Move] | None:
        """The best route's count of wilds, count of moves and first move."""
        self.tries_left -= 1
        if height >= min(self.up, self.rules.complete_at) or self.tries_left < 0:
            return None
        routes = []
        for origin, face in self._in_reach(hand, stores):
            if face == height + 1:
                steps = [(play(origin, slot), 1)]
            elif face < WILD or height + 1 in self.rules.wild_never:
                continue
            elif self.rules.wild_needs_cover:
                covers = [o for o, f in self._in_reach(hand, stores) if f == height + 2 < WILD]
                steps = [(wild(origin, cover, slot), 2) for cover in covers if height]
            else:
                steps = [(play(origin, slot), 1)]
            for move, rise in steps:
                if self.goal in (move.origin, move.cover_origin):
                    return int(face >= WILD), 1, move
                left = _without(move.cover_origin, *_without(origin, hand, stores))
                if rest := self.climb(slot, height + rise, *left):
                    routes.append((rest[0] + (face >= WILD), rest[1] + 1, move))
        return min(routes, key=lambda route: route[:2], default=None)

    def _in_reach(self, hand: Faces, stores: Stores) -> list[tuple[int, int]]:
        tops = [(origin, pile[-1]) for origin, pile in enumerate(stores, FROM_STORE) if pile]
        return [(self.goal, self.up), *tops, *((face, face) for face in sorted(set(hand)))]


def _without(origin: int, hand: Faces, stores: Stores) -> tuple[Faces, Stores]:
    if origin >= FROM_STORE:
        at = origin - FROM_STORE
        return hand, (*stores[:at], stores[at][:-1], *stores[at + 1 :])
    if origin in hand:
        at = hand.index(origin)
        return hand[:at] + hand[at + 1 :], stores
    return hand, stores


def _spare_card(view: View) -> Move | None:
    """A numbered card that fits, from the hand before the store piles."""
    for move in view.legal:
        if move.kind is Kind.PLAY and (view.card(move) or WILD) < WILD:
            return move
    return None


def _end_turn(view: View) -> Move:
    stores = [move for move in view.legal if move.kind is Kind.STORE]
    return min(stores, key=lambda move: _store_cost(view, move), default=view.legal[-1])


def _store_cost(view: View, move: Move) -> tuple[bool, int, int]:
    """Keep wilds. Best is on an equal card, then on the next one up, then on an empty pile."""
    face, pile = move.origin, view.known.stores[view.seat][move.pile]
    if not pile:
        cost = 2
    elif (gap := (pile[-1] & FACE) - face) >= 0:
        cost = gap if gap < 2 else gap + 1
    else:
        cost = HIGHEST - gap
    return face >= WILD, cost, -face
