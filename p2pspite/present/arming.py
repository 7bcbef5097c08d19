"""Armed Spites: played the moment that an opponent is about to profit."""

from collections.abc import Collection

from p2pspite.rules import Card, Kind, Move, View, Zone
from p2pspite.rules.spites import SPITES, Aim
from p2pspite.session.decisions import piles_for, piles_for_an_up_card


def trigger(card: Card) -> str:
    """When an armed Spite goes off, in words."""
    aims_at_a_store = SPITES[card].aim is Aim.STORE
    return f"an opponent's {'stored' if aims_at_a_store else 'stack'} card fits a pile"


def due(view: View, armed: Collection[Card]) -> Move | None:
    """The armed Spite to play now, aimed at what the active player could play."""
    if view.active == view.seat:
        return None
    spites = (move for move in view.legal if move.kind is Kind.SPITE and move.origin in armed)
    return next((move for move in spites if _thwarts(view, move)), None)


def _thwarts(view: View, move: Move) -> bool:
    if move.target is None:
        return bool(piles_for_an_up_card(view))
    if move.target.zone is Zone.BUILD:
        return move.pile in piles_for_an_up_card(view)
    if (player := view.players[move.seat]) not in view.team(view.active):
        return False
    card = player.up if move.target.zone is Zone.SEAT else player.stores[move.pile][-1]
    return bool(piles_for(view, card))
