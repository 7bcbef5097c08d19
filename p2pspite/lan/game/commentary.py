"""Putting a game's snapshots into words and JSON events."""

from collections.abc import Mapping

from p2pspite.lan.chat import chat_allowance, heard_from
from p2pspite.protocol.snapshot import Remark, Snapshot, Status
from p2pspite.protocol.wire.opening import Opening
from p2pspite.rules import Event, EventKind
from p2pspite.session.news import Milestone, News, Notice, Topic
from p2pspite.session.table import Presence

_ABSENCES = {
    Presence.DROPPED: Topic.DROPPED,
    Presence.QUIT: Topic.QUIT,
    Presence.ELSEWHERE: Topic.ELSEWHERE,
}


class Commentary:
    """Turns each snapshot into the news that it brings."""

    def __init__(self, opening: Opening, me: int | None) -> None:
        """With no `me` it speaks to a watcher."""
        self._opening = opening
        self._me = me
        self._dealt = False
        self._epoch = self._removed = 0
        self._shuffled = False
        self._named: set[int] = set()
        self._leaving: frozenset[int] = frozenset()
        self._away: dict[int, Presence] = {}
        self._moves_before: list[int] = [0]  # for each point of the history
        # A machine's seatless guests count as one more.
        self._chat = [chat_allowance(2 + len(each.guests)) for each in opening.members]

    def on(self, now: Snapshot, presence: Mapping[int, Presence]) -> list[News]:
        seat = None if self._me is None else now.own_seat(self._me)
        news: list[News] = [*self._cheats(now)]
        news += self._leavers(now)
        removed = [peer for peer, why in now.gone.items() if why == "removed"]
        if now.position.epoch > self._epoch and self._me in (None, *now.members):
            how = "The rest go on" if self._opening.terms.tournament else "The vote is carried"
            why = how if len(removed) > self._removed else "The keys must change"
            news.append(_for_all(Topic.DEALT_AFRESH, why))
        self._epoch, self._removed = now.position.epoch, len(removed)
        self._shuffled |= now.shuffles_left > 0
        if self._shuffled and now.window:
            self._shuffled = False
            news.append(_verified(len(now.members)))
        if now.views and not self._dealt:
            self._dealt = True
            news.append(Milestone({"event": "dealt", "seat": seat}))
        del self._moves_before[now.history_from + 1 :]
        for event in now.events.get(seat, []):
            news += [event, *self._milestones(now, event)]
        for remark in now.remarks:
            news += self._remark(remark)
        news += self._absences(now, presence)
        return news

    def _milestones(self, now: Snapshot, event: Event) -> list[Milestone]:
        count = self._moves_before[-1] + (event.kind is EventKind.MOVE)
        self._moves_before.append(count)
        if event.kind is EventKind.MOVE:
            move = str(event.move)
            return [Milestone({"event": "move", "n": count, "seat": event.seat, "move": move})]
        if event.kind is EventKind.LEAVE and event.seat is not None:
            peer = now.seats[event.seat].peer
            why = "cheat" if peer in now.cheats else now.gone[peer]
            return [Milestone({"event": "left", "seat": event.seat, "why": why})]
        return []

    def _cheats(self, now: Snapshot) -> list[Notice]:
        fresh = [words for peer, words in now.cheats.items() if peer not in self._named]
        self._named.update(now.cheats)
        return [_for_all(Topic.CHEATED, accusation) for accusation in fresh]

    def _leavers(self, now: Snapshot) -> list[Notice]:
        """The log takes a leave only at its author's next slot, which may be a turn away."""
        fresh, self._leaving = sorted(now.leaving - self._leaving - {self._me}), now.leaving
        return [_for_all(Topic.LEFT, self._opening.name_of(peer)) for peer in fresh]

    def _absences(self, now: Snapshot, presence: Mapping[int, Presence]) -> list[News]:
        before = self._away
        self._away = {peer: why for peer, why in presence.items() if why in _ABSENCES}
        topics = {peer: Topic.CAME_BACK for peer in before if peer not in presence}
        for peer, why in self._away.items():
            if before.get(peer) is not why:
                is_first = why is Presence.DROPPED and now.status is Status.CATCHING_UP
                topics[peer] = Topic.NOT_HERE_YET if is_first else _ABSENCES[why]
        name_of = self._opening.name_of
        return [] if now.result else [_for_all(each, name_of(p)) for p, each in topics.items()]

    def _remark(self, remark: Remark) -> list[News]:
        name = self._opening.name_of(remark.peer)
        if remark.text is None:  # it names no seat, so this program's own is told where it is made
            who = f"{name} or a guest" if self._opening.members[remark.peer].guests else name
            return [] if remark.peer == self._me else [_for_all(Topic.HELD, who)]
        is_allowed = self._chat[remark.peer].take()
        return [heard_from(self._opening.seats, remark.peer, remark.text)] if is_allowed else []


def _for_all(topic: Topic, *about: str) -> Notice:
    return topic.of(*about, is_shared=True)


def _verified(shufflers: int) -> Notice:
    if shufflers == 1:
        return _for_all(Topic.SHUFFLED)
    return _for_all(Topic.VERIFIED, "both" if shufflers == 2 else f"all {shufflers}")
