"""Who is present at a game. A link counts only once it has spoken for this game.

Until then the node knows the link by a watcher's number: it is told where this peer stands, and
its answer shows whether it is in the same game. Its player stays missing, and can be voted off.
"""

from collections.abc import Callable

from p2pspite.common.packing import kind_of
from p2pspite.net.mesh import Mesh
from p2pspite.protocol.commands import Command, LinkDown, LinkUp
from p2pspite.protocol.snapshot import Snapshot
from p2pspite.protocol.wire.opening import Opening
from p2pspite.session.table import Presence

# Enough to tell two games apart, and to prove a host that has handed out two openings.
_BETWEEN_GAMES = ("status", "rival", "proof")


class Attendance:
    """Which players are present at a game, and the number by which the node knows each link."""

    def __init__(self, opening: Opening, mesh: Mesh, submit: Callable[[Command], object]) -> None:
        self._keys = [member.key for member in opening.members]
        self.spare_link = 2 * len(self._keys)  # a number that no player's link has
        self._game_id = opening.game_id
        self._mesh = mesh
        self._submit = submit
        self._links: dict[int, int] = {}  # the number that the node knows, by peer
        self._elsewhere: set[int] = set()  # those who are linked, and have said so
        self._closed: set[int] = set()

    def take_from_lobby(self) -> None:
        """The links of those who have just sat down together need no proof."""
        for peer, key in enumerate(self._keys):
            if key in self._mesh.linked:
                self._number(peer, peer)

    def link_changed(self, peer: int, up: bool) -> None:
        if up and peer in self._links:
            self._submit(LinkUp(self._links[peer]))
        elif up:
            self._number(peer, self._unproven(peer))
        else:
            if self._links.get(peer) == peer and self._keys[peer] in self._mesh.said_goodbye:
                self._closed.add(peer)
            self._elsewhere.discard(peer)
            self._number(peer, None)

    def note_elsewhere(self, peer: int) -> None:
        if peer in self._links:
            self._elsewhere.add(peer)
            self._number(peer, self._unproven(peer))

    def link_for(self, peer: int, data: bytes) -> int | None:
        """The link on which the node is to hear this message, if at all."""
        kind = kind_of(data)
        if kind == "status" and self._game_id not in data:  # each names its log's first head
            self.note_elsewhere(peer)
        elif kind == "status" and peer in self._links:
            self._number(peer, peer)
        link = self._links.get(peer)
        return link if link == peer or kind in _BETWEEN_GAMES else None

    def send(self, link: int, data: bytes) -> None:
        count = len(self._keys)
        if link < count or (link < self.spare_link and kind_of(data) in _BETWEEN_GAMES):
            self._mesh.send(self._keys[link % count], data)

    def elsewhere(self) -> set[int]:
        """Those whose programs answer, and are not in this game."""
        refusing = self._mesh.refusals.keys() - self._mesh.linked
        return self._elsewhere | {peer for peer, key in enumerate(self._keys) if key in refusing}

    def presence(self, now: Snapshot) -> dict[int, Presence]:
        """By peer, for those who are not here."""
        presence = dict.fromkeys(now.lost, Presence.DROPPED)
        if now.lost:
            presence |= dict.fromkeys(now.lost & self._closed, Presence.QUIT)
            presence |= dict.fromkeys(now.lost & self.elsewhere(), Presence.ELSEWHERE)
        presence |= dict.fromkeys([*now.gone, *now.leaving], Presence.GONE)
        return presence | {p: Presence.VOTED_OFF for p, why in now.gone.items() if why == "removed"}

    def _unproven(self, peer: int) -> int:
        return len(self._keys) + peer

    def _number(self, peer: int, link: int | None) -> None:
        before = self._links.pop(peer, None)
        if before is not None and before != link:
            self._submit(LinkDown(before))
        if link is not None:
            self._links[peer] = link
            if link != before:
                self._submit(LinkUp(link))
        if link == peer:
            self._elsewhere.discard(peer)
            self._closed.discard(peer)
