"""Listing the legal moves. A card whose face is unknown gives no move.

Searching bots spend most of their time here, hence the tables and the plain loops.
"""

from functools import partial
from typing import TYPE_CHECKING, Final

from p2pspite.rules.cards import FACE, WILD
from p2pspite.rules.lookup import BIT, MEMBERS, NUMBER_BITS, NUMBERS, SPITE_BITS, WILDS, Shelf
from p2pspite.rules.moves import FROM_STORE, FROM_UP, SHOW, Moves, play, store, up_of, wild
from p2pspite.rules.ruleset import MAX_SEATS, MAX_STORE_PILES, lies_in_order
from p2pspite.rules.spites import SPITES

if TYPE_CHECKING:
    from p2pspite.rules.game import Game


def _plays(origin: int, slots: int) -> Moves:
    return tuple([play(origin, slot) for slot in MEMBERS[slots]])


def _covered_wilds(origin: int, cover: int, slots: int) -> Moves:
    return tuple([wild(origin, cover, slot) for slot in MEMBERS[slots]])


def _covers(origin: int, cover: int) -> Shelf[Moves]:
    return Shelf(partial(_covered_wilds, origin, cover))


def _stores(piles: int, lowest: int, storable: int) -> Moves:
    faces = [face for face in MEMBERS[storable << lowest] if face]
    return tuple([store(face, pile) for face in faces for pile in range(piles)])


_ORIGINS: Final = range(up_of(MAX_SEATS))
_PLAYS: Final = [Shelf(partial(_plays, origin)) for origin in _ORIGINS]
_COVERED_WILDS: Final = [Shelf(partial(_covers, origin)) for origin in _ORIGINS]
_STORES: Final = [Shelf(partial(_stores, piles, 0)) for piles in range(MAX_STORE_PILES + 1)]
_WILD_STORES: Final = [Shelf(partial(_stores, piles, WILD)) for piles in range(MAX_STORE_PILES + 1)]
_SHOWING: Final[Moves] = (SHOW,)


def turn_moves(game: "Game") -> Moves:
    """The active player's moves: plays, then Wilds and Spites, then ways to end the turn."""
    rules = game.hot
    seat = game.active
    slots = game.slots
    held = game.held[seat]
    stack = game.stacks[seat]
    up = stack[0] & FACE if stack else 0
    if forced := (held | 1 << up) & game.fitting & rules.forced_bits:
        return _forced_moves(game, NUMBERS.at(forced)[0], up)

    found: Moves = ()
    wilds: tuple[int, ...] = WILDS.at(held >> WILD)
    if playable := held & game.fitting:
        for face in NUMBERS.at(playable):
            found += _PLAYS[face].at(slots[face])
    if game.fitting >> up & 1:
        found += _PLAYS[FROM_UP].at(slots[up])
    elif up >= WILD:
        wilds += (FROM_UP,)
    origin, fitting, reached = FROM_STORE, game.fitting, held | 1 << up
    for pile in game.stores[seat]:
        if pile:
            face = pile[-1] & FACE
            reached |= 1 << face
            if fitting >> face & 1:
                found += _PLAYS[origin].at(slots[face])
            elif face >= WILD:
                wilds += (origin,)
        origin += 1
    if rules.across:
        for origin, face in _partners_cards(game, seat):
            reached |= 1 << face
            if slots[face]:
                found += _PLAYS[origin].at(slots[face])
            elif face >= WILD:
                wilds += (origin,)
    if wilds:
        found += _wild_moves(game, wilds, up, reached) + spite_moves(game, seat)
    storable = held & rules.storable_bits
    if not storable:
        return found + _SHOWING
    if rules.stores_in_order:
        return found + _ordered_stores(game, storable)
    # A card whose face is unknown may be storable, so it rules out `show`.
    found += _STORES[rules.store_piles].at(storable & NUMBER_BITS)
    if storable >> WILD:
        found += _WILD_STORES[rules.store_piles].at(storable >> WILD)
    return found


def spite_moves(game: "Game", seat: int) -> Moves:
    found: Moves = ()
    if game.hot.across and game.partner_of(seat) == game.active:
        return found
    for face in WILDS.at((game.held[seat] & SPITE_BITS) >> WILD):
        found += SPITES[face].moves(game, seat)
    return found


def in_reach(game: "Game", seat: int) -> list[tuple[int, int]]:
    """The origin and face of each card that the seat could put on a build pile."""
    cards = [(face, face) for face in MEMBERS[game.held[seat]]]
    cards += _on_the_table(game, seat, FROM_UP)
    return cards + _partners_cards(game, seat) if game.hot.across else cards


def _partners_cards(game: "Game", seat: int) -> list[tuple[int, int]]:
    partner = game.partner_of(seat)
    return _on_the_table(game, partner, up_of(partner))


def _on_the_table(game: "Game", seat: int, origin: int) -> list[tuple[int, int]]:
    """The seat's UP card, which has that origin, and the tops of its store piles."""
    stack = game.stacks[seat]
    cards = [(origin, stack[0] & FACE)] if stack else []
    for pile in game.stores[seat]:
        origin += 1
        if pile:
            cards.append((origin, pile[-1] & FACE))
    return cards


def _ordered_stores(game: "Game", storable: int) -> Moves:
    found = [
        store(face, at)
        for face in MEMBERS[storable & ~1]
        for at, pile in enumerate(game.stores[game.active])
        if lies_in_order(face, pile[-1] & FACE if pile else 0)
    ]
    return tuple(found) if found or storable & 1 else _SHOWING


def _forced_moves(game: "Game", value: int, up: int) -> Moves:
    slots = game.slots
    found = _PLAYS[value].at(slots[value]) if game.held[game.active] & BIT[value] else ()
    if up == value:
        found += _PLAYS[FROM_UP].at(slots[value])
    # House rules may let a forced value be stored. A lower one may then go first as well: were
    # that to depend on holding another, nobody who cannot see the hand could check the move.
    origin = FROM_STORE
    for pile in game.stores[game.active]:
        if pile and (face := pile[-1] & FACE) <= value and face in game.rules.forced:
            found += _PLAYS[origin].at(slots[face])
        origin += 1
    if game.hot.across:  # their cards force nothing, and so count as stored ones do
        for origin, face in _partners_cards(game, game.active):
            if face <= value and face in game.rules.forced:
                found += _PLAYS[origin].at(slots[face])
    return found


def _wild_moves(game: "Game", wilds: tuple[int, ...], up: int, reached: int) -> Moves:
    """`reached` has the faces of all the cards that the player could put on a pile."""
    rules = game.hot
    slots = game.slots
    found: Moves = ()
    if not rules.wild_needs_cover:
        anywhere = 0
        for value in NUMBERS.at(game.fitting & rules.wild_value_bits):
            anywhere |= slots[value]
        for origin in wilds:
            found += _PLAYS[origin].at(anywhere)
        return found
    if not (covering := (game.fitting & rules.wild_value_bits) << 1 & reached):
        return found
    for origin in wilds:
        covers = _COVERED_WILDS[origin]
        for face in NUMBERS.at(game.held[game.active] & covering):
            found += covers.at(face).at(slots[face - 1])
        if BIT[up] & covering:
            found += covers.at(FROM_UP).at(slots[up - 1])
        cover = FROM_STORE
        for pile in game.stores[game.active]:
            if pile and BIT[face := pile[-1] & FACE] & covering:
                found += covers.at(cover).at(slots[face - 1])
            cover += 1
        if rules.across:
            for cover, face in _partners_cards(game, game.active):
                if BIT[face] & covering:
                    found += covers.at(cover).at(slots[face - 1])
    return found
