"""Showing who sits at a table, and on what terms. The host and its guests see the same."""

from collections.abc import Sequence
from typing import Any

from p2pspite.lan.venue import Venue
from p2pspite.protocol.opening import Member, Terms, sitters_of
from p2pspite.session.base import Chair, Notice, Stage


def shown(terms: Terms) -> dict[str, Any]:
    """The fields of a TableState that the terms decide."""
    return {"table": terms.table, "rules": terms.rules, "pace": terms.pace, "hints": terms.hints}


def show_lobby(
    venue: Venue,
    terms: Terms,
    members: Sequence[Member],
    capacity: int | None,
    join_command: str = "",
    waiting_for: tuple[str, ...] = (),
) -> None:
    """Only the host has a command to give out."""
    state, chairs = venue.session.state, venue.chairs(members, sitters_of(members))
    venue.session.publish(
        *_comings_and_goings(state.chairs if state.stage is Stage.LOBBY else chairs, chairs),
        waiting_for=waiting_for,
        hosting=bool(join_command),
        join_command=join_command,
        stage=Stage.LOBBY,
        capacity=capacity,
        chairs=chairs,
        view=None,
        ending=None,
        **shown(terms),
    )


def _comings_and_goings(before: Sequence[Chair], after: Sequence[Chair]) -> list[Notice]:
    """People go by their keys, since a shared nickname's number can change."""
    old, new = ({c.fingerprint or c.name: c.name for c in chairs} for chairs in (before, after))
    gone = [f"{name} is no longer at the table." for who, name in old.items() if who not in new]
    come = [f"{name} sits down." for who, name in new.items() if who not in old]
    return [Notice(text) for text in gone + come]
