"""Where the player's own cards lie, and the letter that picks each."""

from collections import Counter
from collections.abc import Sequence

from p2pspite.rules import Card, Place, View, Zone

# No b, p or s: with a digit after them, those name a pile or a player.
_HAND_KEYS = "cdefgijklm"
_STORE_KEYS = "wxyzvt"
_UP_KEY = "u"
_PARTNERS_UP_KEY, _PARTNERS_STORE_KEYS = "o", "ahnr"

Slots = tuple[Card | None, ...]


def arrange(before: Slots, hand: Sequence[Card], emptied: int | None = None) -> Slots:
    """Played cards leave gaps, so that the others keep their letters until new ones come."""
    gone = Counter(filter(None, before))
    gone.subtract(hand)
    if min(gone.values(), default=0) < 0:
        return tuple(sorted(hand))
    slots = list(before)
    for index in sorted(range(len(slots)), key=lambda index: index != emptied):
        if (card := slots[index]) and gone[card]:
            gone[card] -= 1
            slots[index] = None
    return tuple(slots)


def lettered(view: View, slots: Slots) -> dict[Place, str]:
    """Each card in reach, from left to right. A hand card's place has its slot as the pile."""
    places = {Place(Zone.UP): _UP_KEY} if view.up else {}
    for slot, card in enumerate(slots):
        if card:
            places[Place(Zone.HAND, card, slot)] = _HAND_KEYS[slot : slot + 1]
    for pile, cards in enumerate(view.stores):
        if cards:
            places[Place(Zone.STORE, pile=pile)] = _STORE_KEYS[pile]
    if partner := view.partner:
        places |= {Place(Zone.SEAT, seat=partner.seat): _PARTNERS_UP_KEY} if partner.up else {}
        for pile, cards in enumerate(partner.stores):
            if cards:
                places[Place(Zone.STORE, None, pile, partner.seat)] = _PARTNERS_STORE_KEYS[
                    pile : pile + 1
                ]
    return places


def as_source(place: Place) -> Place:
    """The place as a move names it."""
    if place.zone is Zone.SEAT:
        return place._replace(zone=Zone.UP)
    return place._replace(pile=None) if place.zone is Zone.HAND else place
