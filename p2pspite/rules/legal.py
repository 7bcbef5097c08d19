"""Listing the legal moves. A card whose face is unknown gives no move."""

from typing import TYPE_CHECKING

from p2pspite.rules.cards import FACE, FACE_COUNT, WILD, Pile
from p2pspite.rules.moves import FROM_STORE, FROM_UP, SHOW, Move, play, spite, store, wild
from p2pspite.rules.ruleset import MAX_STORE_PILES
from p2pspite.rules.spites import SPITES

if TYPE_CHECKING:
    from p2pspite.rules.game import Game

Slots = list[tuple[int, ...]]

_NO_SLOTS: Slots = [()] * FACE_COUNT
_STORE_MOVES = [
    [
        tuple(store(face, pile) for pile in range(piles)) if face else ()
        for face in range(FACE_COUNT)
    ]
    for piles in range(MAX_STORE_PILES + 1)
]


def slots_by_value(builds: list[Pile]) -> Slots:
    """For each face, the build piles that it would go on as a natural card."""
    slots = _NO_SLOTS.copy()
    for slot, pile in enumerate(builds):
        if pile:
            slots[len(pile) + 1] += (slot,)
        elif not slots[1]:
            slots[1] = (slot,)
    return slots


def turn_moves(game: "Game") -> list[Move]:
    """The active player's moves: plays, then Wilds and Spites, then ways to end the turn."""
    rules, seat, slots = game.rules, game.active, game.slots
    faces = sorted({card & FACE for card in game.hands[seat]})
    up = game.stacks[seat][0] & FACE
    for value in rules.forced:
        if slots[value] and (value == up or value in faces):
            return [
                play(origin, slot)
                for origin, face in in_reach(game, seat)
                if face == value
                for slot in slots[value]
            ]

    found: list[Move] = []
    highest = up
    for face in faces:
        for slot in slots[face]:
            found.append(play(face, slot))
        if face > highest:
            highest = face
    for slot in slots[up]:
        found.append(play(FROM_UP, slot))
    origin = FROM_STORE
    for pile in game.stores[seat]:
        if pile:
            face = pile[-1] & FACE
            for slot in slots[face]:
                found.append(play(origin, slot))
            if face > highest:
                highest = face
        origin += 1
    if highest >= WILD:
        found += _wild_moves(game, seat)
        found += spite_moves(game, seat)

    before_stores = len(found)
    storable, store_moves = rules.storable, _STORE_MOVES[rules.store_piles]
    for face in faces:
        if storable[face]:
            found += store_moves[face]
    if len(found) == before_stores and 0 not in faces:
        found.append(SHOW)
    return found


def spite_moves(game: "Game", seat: int) -> list[Move]:
    return [
        spite(face, *target)
        for face in sorted({card & FACE for card in game.hands[seat] if card & FACE > WILD})
        for target in SPITES[face].targets(game, seat)
    ]


def in_reach(game: "Game", seat: int) -> list[tuple[int, int]]:
    """The origin and face of each card that the seat could put on a build pile."""
    cards = [(face, face) for face in sorted({card & FACE for card in game.hands[seat]})]
    cards.append((FROM_UP, game.stacks[seat][0] & FACE))
    for origin, pile in enumerate(game.stores[seat], FROM_STORE):
        if pile:
            cards.append((origin, pile[-1] & FACE))
    return cards


def _wild_moves(game: "Game", seat: int) -> list[Move]:
    rules, slots = game.rules, game.slots
    cards = in_reach(game, seat)
    wilds = [origin for origin, face in cards if face >= WILD]
    if rules.wild_needs_cover:
        return [
            wild(origin, cover, slot)
            for origin in wilds
            for cover, face in cards
            if 2 < face < WILD and face - 1 not in rules.wild_never
            for slot in slots[face - 1]
        ]
    open_slots = sorted(
        slot for value in range(1, WILD) if value not in rules.wild_never for slot in slots[value]
    )
    return [play(origin, slot) for origin in wilds for slot in open_slots]
