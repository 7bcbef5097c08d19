"""Turning a game's snapshots into the state that a front end draws."""

import time
from dataclasses import replace
from typing import Any

from p2pspite.lan.commentary import Commentary
from p2pspite.lan.turns import Turns
from p2pspite.lan.venue import Venue
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.snapshot import Snapshot
from p2pspite.rules import View
from p2pspite.session.base import UNCONFIRMED, News, Notice, Presence, Stage


class Presenter:
    def __init__(self, venue: Venue, opening: Opening, me: int, turns: Turns) -> None:
        self._venue = venue
        self._opening = opening
        self._me = me
        self._turns = turns
        self._commentary = Commentary(opening, me)
        self._shuffles = 0
        self._seating: object = None

    def tell(self, now: Snapshot) -> None:
        """Once for each snapshot, as it carries news."""
        self.show(now, *self._commentary.on(now))

    def show(self, now: Snapshot, *told: News) -> None:
        venue, members, clock = self._venue, self._opening.members, time.monotonic()
        lost = set(now.lost - now.leaving)
        closed = {peer for peer in lost if members[peer].key in venue.mesh.said_goodbye}
        presence = dict.fromkeys(lost, Presence.DROPPED) | dict.fromkeys(closed, Presence.QUIT)
        presence |= dict.fromkeys([*now.gone, *now.leaving], Presence.GONE)
        presence |= {peer: Presence.VOTED_OFF for peer, why in now.gone.items() if why == "removed"}
        news = [*told, *self._commentary.on_absences(now, lost, closed)]
        news += map(Notice, self._turns.warnings())
        changes: dict[str, Any] = {}
        if self._seating != (seating := (now.seats, presence, venue.wins.total())):
            self._seating = seating
            changes["seats"] = venue.seats(members, now.seats, presence)
        state = venue.session.state
        if state.stage is not Stage.OVER:
            changes |= self._table(now, clock)
        elif state.ending and state.ending.message == UNCONFIRMED and now.is_confirmed:
            news.append(Notice("The result is confirmed."))
            changes["ending"] = replace(state.ending, message="", confirmed=True)
        if news or any(getattr(state, name) != value for name, value in changes.items()):
            venue.session.publish(*news, **changes)

    def _table(self, now: Snapshot, clock: float) -> dict[str, Any]:
        steps = self._shuffles = now.shuffles_left and max(self._shuffles, now.shuffles_left)
        counting = len(now.window) > 1 and self._turns.closes > clock
        return {
            "stage": Stage.PLAYING if now.views else Stage.DEALING,
            "view": self._view(now),
            "progress": (steps - now.shuffles_left, steps) if steps else None,
            "window_closes": self._turns.closes if counting else None,
            "holds_left": now.holds_left,
            "awaited": tuple(sorted(map(now.own_seat, now.awaited))),
            "overdue": now.is_overdue,
            "votes": tuple(
                (now.own_seat(peer), tuple(sorted(map(now.own_seat, _at_the_table(now, wish)))))
                for peer, wish in sorted(now.votes.items())
                if peer in now.members
            ),
        }

    def _view(self, now: Snapshot) -> View | None:
        seat = now.own_seat(self._me)
        view = None if now.gone.get(self._me) == "removed" else now.views.get(seat)
        if view is None or self._turns.may_choose(seat):
            return view
        return view.without_moves


def _at_the_table(now: Snapshot, peers: tuple[int, ...]) -> list[int]:
    return [peer for peer in peers if peer in now.members]
