"""A view as cards and places to draw."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from p2pspite.common.text import count
from p2pspite.present.holdups import ABSENCES
from p2pspite.present.recap import victim_of
from p2pspite.rules import Card, Event, EventKind, Kind, Move, Place, Player, Rules, View, Zone
from p2pspite.rules.spites import SPITES
from p2pspite.session.decisions import needed_values
from p2pspite.session.table import Presence, SeatState
from p2pspite.session.words import points_in_words
from p2pspite.web.forms import Block, row, text


def table_data(
    view: View, players: Sequence[Player], seats: Sequence[SeatState], *, has_a_hand: bool
) -> Block:
    """`players` are the view's own, except in a replay that opens every hand.

    The viewer's seat is last, and the others are in the order in which they follow it.
    """
    rules, needs = view.rules, needed_values(view)
    if has_a_hand:
        players = [*players[view.seat + 1 :], *players[: view.seat + 1]]
    return {
        "hasHand": has_a_hand,
        "seats": [_seat(view, player, seats, has_a_hand) for player in players],
        "builds": [
            {
                "place": f"b{n + 1}",
                "top": card_data(pile[-1], rules) if pile else None,
                "height": len(pile),
                "needs": needs.get(n),
            }
            for n, pile in enumerate(view.builds)
            if pile or n in needs
        ],
        "draw": view.draw_size,
        "discard": card_data(view.discard[-1], rules) if view.discard else None,
        "changed": [],
        "moves": [],
        "extras": {},
        "flights": [],
        "lit": [],
    }


def card_data(card: Card | None, rules: Rules) -> Block | None:
    if card is None:
        return None
    look, about = "number", ""
    if card.is_wild:
        look, about = "wild", f"{SPITES[card].does}, or be a Wild" if card.is_spite else "a Wild"
    elif card in rules.red:
        look, about = "red", "red, so it cannot be stored"
    elif rules.malice and card == rules.complete_at:
        look, about = "malice", "completes a pile, and then you add a card to a rival's stack"
    gist = SPITES[card].gist if card.is_spite else ""
    return {"face": str(card), "look": look, "about": about, "gist": gist}


def every_pile(view: View, seats: Sequence[SeatState]) -> list[Block]:
    """Every public pile fanned out, under a title."""

    def fans(title: str, piles: Iterable[tuple[str, Sequence[Card]]]) -> Iterator[Block]:
        faces = {label: [card_data(c, view.rules) for c in pile] for label, pile in piles if pile}
        if fanned := [{"kind": "fan", "label": label, "cards": c} for label, c in faces.items()]:
            yield {"kind": "section", "title": title, "items": [row(*fanned)]}

    blocks: list[Block] = []
    for player in view.players:
        stores = ((f"Pile {n}", pile) for n, pile in enumerate(player.stores, 1))
        blocks += fans(f"{seats[player.seat].name}'s store piles", stores)
    blocks += fans("Build piles", ((f"Pile {n}", pile) for n, pile in enumerate(view.builds, 1)))
    blocks += fans("Discard pile", [(count(len(view.discard), "card"), sorted(view.discard))])
    words = "The top card is on the right." if blocks else "None has a card yet."
    return [text(words, "faint"), *blocks]


def places_of(move: Move, view: View) -> list[str]:
    """Where the viewer's move takes its cards from, and where they go."""
    return [*sources_of(move, view.seat), *filter(None, [target_of(move, view.seat, view.active)])]


def sources_of(move: Move, seat: int) -> list[str]:
    return [place_name(place, seat) for place in (move.source, move.cover) if place]


def target_of(move: Move, seat: int, active: int) -> str | None:
    """A Spite with no target of its own is dropped on the active player."""
    if move.target:
        return place_name(move.target, seat)
    return f"p{active + 1}.up" if move.kind is Kind.SPITE else None


def place_name(place: Place, seat: int) -> str:
    """`seat` is the mover's."""
    owner = f"p{(seat if place.seat is None else place.seat) + 1}"
    if place.zone is Zone.HAND:
        return f"{owner}.hand.{place.card}"
    if place.pile is None:
        return f"{owner}.up"
    return f"b{place.pile + 1}" if place.zone is Zone.BUILD else f"{owner}.s{place.pile + 1}"


def flights_of(events: Iterable[tuple[int, Event, int]], rules: Rules) -> Iterator[Block]:
    """The cards that the page shows on their way. An event comes with a number and a turn."""
    end = None
    for number, event, active in events:
        move, seat, cue = event.move, event.seat or 0, "card"
        if event.kind is EventKind.DRAW:
            end, ways = f"p{seat + 1}.hand", [("draw", cast(Card | None, None))]
        elif event.kind is EventKind.COMPLETE and end:
            ways, cue = [(end, event.cards[-1])], "complete"
            end = "draw" if rules.completed_piles == "draw" else "discard"
        elif not move or move.kind is Kind.SHOW:
            continue
        elif move.kind is Kind.MALICE:
            end, ways, cue = target_of(move, seat, active), [("draw", None)], "malice"
        else:
            is_spite, end = move.kind is Kind.SPITE, target_of(move, seat, active)
            cards = (move.source.card,) if is_spite and move.source else event.cards
            ways = list(zip(sources_of(move, seat), cards, strict=False))
            cue = "spite" if is_spite else cue
        victim = victim_of(event, active)
        for nth, (start, card) in enumerate(ways):
            way = {"n": 2 * number + nth, "from": start, "to": end, "card": card_data(card, rules)}
            yield way | {"cue": cue, "victim": None if victim is None else f"p{victim + 1}"}


def _seat(view: View, player: Player, seats: Sequence[SeatState], has_a_hand: bool) -> Block:
    seated, (_, *partners) = seats[player.seat], view.team(player.seat)
    is_partner = has_a_hand and player.seat in (each.seat for each in view.team(view.seat)[1:])
    rules, is_absent = view.rules, seated.presence is not Presence.HERE
    notes = [
        ABSENCES[seated.presence] if is_absent else "" if player.playing else "left",
        "partner" if is_partner else "",
        *(
            f"with {seats[p.seat].name}"
            for p in partners
            if player.seat == view.seat or not has_a_hand
        ),
        seated.lender and f"on {seated.lender}'s machine",
        points_in_words(seated.points, rules) if seated.points else "",
    ]
    return {
        "place": f"p{player.seat + 1}",
        "colour": min(each.seat for each in view.team(player.seat)),
        "isPartner": is_partner,
        "name": seated.name,
        "note": " · ".join(filter(None, notes)),
        "active": player.seat == view.active and not view.result,
        "absent": is_absent or not player.playing,
        "up": card_data(player.up, rules),
        "stack": len(player.stack),
        "hand": [card_data(card, rules) for card in sorted(player.hand, key=lambda c: c or 0)],
        "stores": [[card_data(card, rules) for card in pile] for pile in player.stores],
    }
