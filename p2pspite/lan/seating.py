"""Showing who sits at a table, and on what terms. The host and its guests see the same."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from p2pspite.lan.offers import Offer
from p2pspite.lan.venue import Venue
from p2pspite.protocol.opening import Terms, seats_for
from p2pspite.session.base import Notice, SeatState, Stage


def shown(terms: Terms) -> dict[str, Any]:
    """The fields of a TableState that the terms decide."""
    return {term.name: getattr(terms, term.name) for term in fields(terms)}


def show_lobby(
    venue: Venue,
    offer: Offer,
    join_command: str = "",
    waiting_for: tuple[str, ...] = (),
    *,
    deals_soon: bool = False,
) -> None:
    """Only the host has a command to give out."""
    state, seating = venue.session.state, venue.seats(offer.members, seats_for(offer.members))
    venue.session.publish(
        *_comings_and_goings(state.seats if state.stage is Stage.LOBBY else seating, seating),
        *([Notice(offer.caveat)] if offer.caveat not in ("", state.caveat) else []),
        caveat=offer.caveat,
        deals_soon=deals_soon,
        waiting_for=waiting_for,
        hosting=bool(join_command),
        join_command=join_command,
        stage=Stage.LOBBY,
        capacity=offer.capacity,
        seats=seating,
        view=None,
        ending=None,
        **shown(offer.terms),
    )


def _comings_and_goings(before: Sequence[SeatState], after: Sequence[SeatState]) -> list[Notice]:
    """People go by their keys, since a shared nickname's number can change."""
    old, new = ({c.fingerprint or c.name: c.name for c in seating} for seating in (before, after))
    gone = [f"{name} is no longer at the table." for who, name in old.items() if who not in new]
    come = [f"{name} sits down." for who, name in new.items() if who not in old]
    return [Notice(text) for text in gone + come]
