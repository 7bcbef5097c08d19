"""Listing the legal moves. A card whose face is unknown gives no move.

Searching bots spend most of their time here, hence the tables and the plain loops.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, Final

from p2pspite.rules.cards import FACE, FACE_COUNT, WILD, Pile
from p2pspite.rules.moves import FROM_STORE, FROM_UP, SHOW, Move, play, store, wild
from p2pspite.rules.ruleset import MAX_BUILD_PILES, MAX_STORE_PILES
from p2pspite.rules.spites import SPITES

if TYPE_CHECKING:
    from p2pspite.rules.game import Game

Slots = list[tuple[int, ...]]
Faces = tuple[int, ...]

_NO_SLOTS: Final[Slots] = [()] * FACE_COUNT
_BIT: Final = [1 << face for face in range(FACE_COUNT)]
_PLAYS: Final = {
    origin: [play(origin, slot) for slot in range(MAX_BUILD_PILES)]
    for origin in (*range(1, FACE_COUNT), *range(FROM_UP, FROM_STORE + MAX_STORE_PILES))
}
_STORE_MOVES: Final = [
    [store(face, pile) for pile in range(MAX_STORE_PILES) if face] for face in range(FACE_COUNT)
]


def slots_by_value(builds: list[Pile]) -> Slots:
    """For each face, the build piles that it would go on as a natural card."""
    slots = _NO_SLOTS.copy()
    for slot, pile in enumerate(builds):
        if pile:
            slots[len(pile) + 1] += (slot,)
    if () in builds:
        slots[1] = (builds.index(()),)
    return slots


def turn_moves(game: "Game") -> tuple[Move, ...]:
    """The active player's moves: plays, then Wilds and Spites, then ways to end the turn."""
    rules, seat, slots = game.rules, game.active, game.slots
    held = 0
    for card in game.hands[seat]:
        held |= _BIT[card & FACE]
    faces, wilds, endings = _sort_hand(held, rules.red_bits, rules.store_piles)
    up = game.stacks[seat][0] & FACE
    for value in rules.forced:
        if slots[value] and (value == up or value in faces):
            return _forced_moves(game, faces, value)

    found: list[Move] = []
    for face in faces:
        if slots[face]:
            for slot in slots[face]:
                found.append(_PLAYS[face][slot])
    if slots[up]:
        for slot in slots[up]:
            found.append(_PLAYS[FROM_UP][slot])
    elif up >= WILD:
        wilds += (FROM_UP,)
    origin = FROM_STORE
    for pile in game.stores[seat]:
        if pile:
            face = pile[-1] & FACE
            if slots[face]:
                for slot in slots[face]:
                    found.append(_PLAYS[origin][slot])
            elif face >= WILD:
                wilds += (origin,)
        origin += 1
    if wilds:
        found += _wild_moves(game, faces, wilds)
        for face in wilds:
            if face in SPITES:
                found += SPITES[face].moves(game, seat)
    return tuple(found) + endings if found else endings


def spite_moves(game: "Game", seat: int) -> list[Move]:
    faces = []
    for card in game.hands[seat]:
        if card & FACE > WILD and card & FACE not in faces:
            faces.append(card & FACE)
    faces.sort()
    found: list[Move] = []
    for face in faces:
        found += SPITES[face].moves(game, seat)
    return found


def in_reach(game: "Game", seat: int) -> list[tuple[int, int]]:
    """The origin and face of each card that the seat could put on a build pile."""
    cards = [(face, face) for face in sorted({card & FACE for card in game.hands[seat]})]
    cards.append((FROM_UP, game.stacks[seat][0] & FACE))
    for origin, pile in enumerate(game.stores[seat], FROM_STORE):
        if pile:
            cards.append((origin, pile[-1] & FACE))
    return cards


@lru_cache(maxsize=1 << 14)
def _sort_hand(held: int, red: int, store_piles: int) -> tuple[Faces, Faces, tuple[Move, ...]]:
    """From sets of faces as bits: a hand's faces, its wilds, and its ways to end the turn."""
    faces = tuple([face for face, bit in enumerate(_BIT) if held & bit])
    stores: list[Move] = []
    for face in faces:
        if not red & _BIT[face]:
            stores += _STORE_MOVES[face][:store_piles]
    endings = tuple(stores) if stores or 0 in faces else (SHOW,)
    return faces, tuple([face for face in faces if face >= WILD]), endings


def _forced_moves(game: "Game", faces: Faces, value: int) -> tuple[Move, ...]:
    cards = [(value, value)] if value in faces else []
    if game.stacks[game.active][0] & FACE == value:
        cards.append((FROM_UP, value))
    # House rules may let a forced value be stored. A lower one may then go first as well: were
    # that to depend on holding another, nobody who cannot see the hand could check the move.
    for origin, pile in enumerate(game.stores[game.active], FROM_STORE):
        if pile and (face := pile[-1] & FACE) <= value and face in game.rules.forced:
            cards.append((origin, face))
    return tuple([_PLAYS[origin][slot] for origin, face in cards for slot in game.slots[face]])


def _wild_moves(game: "Game", faces: Faces, wilds: Faces) -> list[Move]:
    rules, seat, slots = game.rules, game.active, game.slots
    found: list[Move] = []
    if not rules.wild_needs_cover:
        for origin in wilds:
            for slot, pile in enumerate(game.builds):
                if slot in slots[len(pile) + 1] and len(pile) + 1 not in rules.wild_never:
                    found.append(_PLAYS[origin][slot])
        return found
    covered = rules.covered
    covers = []
    for face in faces:
        if slots[covered[face]]:
            covers.append((face, face))
    if slots[covered[up := game.stacks[seat][0] & FACE]]:
        covers.append((FROM_UP, up))
    origin = FROM_STORE
    for pile in game.stores[seat]:
        if pile and slots[covered[pile[-1] & FACE]]:
            covers.append((origin, pile[-1] & FACE))
        origin += 1
    if covers:
        for origin in wilds:
            for cover, face in covers:
                for slot in slots[face - 1]:
                    found.append(wild(origin, cover, slot))
    return found
