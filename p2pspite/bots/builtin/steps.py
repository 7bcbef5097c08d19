"""What each move does to a Board. Of moves that come to the same thing, one is listed."""

from collections.abc import Iterator

from p2pspite.bots.builtin.board import Board, Faces, Side, Stores
from p2pspite.rules import Card, Move, Rules
from p2pspite.rules.cards import WILD
from p2pspite.rules.moves import FROM_STORE, FROM_UP, SHOW, play, spite, store, wild

# Any other Spite is only a Wild to the planning bots.
KNOWN_SPITES = frozenset({Card.STOP, Card.STEAL, Card.SWAP, Card.BURY, Card.SWEEP})

Step = tuple[Move, Board]
Source = tuple[int, int]  # an origin and its face


def forced_value(position: Board, rules: Rules) -> int:
    """The value that must be played now, or 0."""
    heights, me, _ = position
    for value in rules.forced:
        if value - 1 in heights and (value == me.up or value in me.hand):
            return value
    return 0


def builds(position: Board, rules: Rules, only: int = 0) -> Iterator[Step]:
    """The moves that put cards on a build pile; with `only`, just the plays of that value."""
    heights = position.heights
    sources = _sources(position.me)
    for origin, face in sources:
        if only and face != only:
            continue
        if face < WILD:
            if face - 1 in heights:
                yield _built(position, rules, play(origin, heights.index(face - 1)), face)
        elif rules.wild_needs_cover:
            for cover, value in sources:
                if 2 < value < WILD and value - 2 in heights and value - 1 not in rules.wild_never:
                    move = wild(origin, cover, heights.index(value - 2))
                    yield _built(position, rules, move, value)
        else:
            for height in sorted(set(heights)):
                if height + 1 not in rules.wild_never:
                    yield _built(position, rules, play(origin, heights.index(height)), height + 1)


def spites(position: Board, rival_seat: int) -> Iterator[Step]:
    """The Spites that move cards, aimed at the rival or at a build pile."""
    heights, holder, rival = position
    for face in sorted({face for face in holder.hand if face > WILD}):
        me = without(holder, face)
        if face == Card.SWAP:
            swapped = Board(heights, me._replace(up=rival.up), rival._replace(up=me.up))
            yield spite(face, rival_seat), swapped
        elif face == Card.BURY and rival.stack > 1:
            yield spite(face, rival_seat), Board(heights, me, rival._replace(up=0))
        elif face == Card.SWEEP:
            for height in sorted(set(heights) - {0}):
                slot = heights.index(height)
                swept = (*heights[:slot], 0, *heights[slot + 1 :])
                yield spite(face, None, slot), Board(swept, me, rival)
        elif face == Card.STEAL:
            for at, pile in enumerate(rival.stores):
                if pile:
                    thief = me._replace(hand=tuple(sorted((*me.hand, pile[-1]))))
                    robbed = without(rival, FROM_STORE + at)
                    yield spite(face, rival_seat, at), Board(heights, thief, robbed)


def endings(me: Side, rules: Rules) -> list[Move]:
    """The moves that end the turn."""
    piles = [at for at, pile in enumerate(me.stores) if me.stores.index(pile) == at]
    faces = [face for face in sorted(set(me.hand)) if rules.can_store(face)]
    return [store(face, at) for face in faces for at in piles] or [SHOW]


def ended(position: Board, rules: Rules, move: Move) -> Board:
    """The position after one of the `endings`."""
    heights, (up, stack, hand, stores), rival = position
    if move is not SHOW:
        hand = _less(hand, move.origin)
        stores = _with_pile(stores, move.pile, (*stores[move.pile], move.origin))
    elif len(hand) == rules.hand_size:
        hand = ()
    return Board(heights, Side(up, stack, hand, stores), rival)


def without(side: Side, origin: int) -> Side:
    up, stack, hand, stores = side
    if origin < FROM_UP:
        return Side(up, stack, _less(hand, origin), stores)
    if origin == FROM_UP:
        return Side(0, stack - 1, hand, stores)
    at = origin - FROM_STORE
    return Side(up, stack, hand, _with_pile(stores, at, stores[at][:-1]))


def _sources(me: Side) -> list[Source]:
    sources = [(FROM_UP, me.up)]
    sources += [(face, face) for face in sorted(set(me.hand))]
    sources += [(origin, pile[-1]) for origin, pile in enumerate(me.stores, FROM_STORE) if pile]
    return sources


def _built(position: Board, rules: Rules, move: Move, height: int) -> Step:
    heights, me, rival = position
    me = without(me, move.origin)
    if move.cover:
        me = without(me, move.cover_origin)
    if height == rules.complete_at:
        height = 0
        if rules.malice and me.stack:
            rival = rival._replace(stack=rival.stack + 1)
    return move, Board((*heights[: move.pile], height, *heights[move.pile + 1 :]), me, rival)


def _less(hand: Faces, face: int) -> Faces:
    at = hand.index(face)
    return hand[:at] + hand[at + 1 :]


def _with_pile(stores: Stores, at: int, pile: Faces) -> Stores:
    return (*stores[:at], pile, *stores[at + 1 :])
