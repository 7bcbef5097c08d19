"""Between a game's end and the next lobby: who wants to play again, and who opens the table.

A player stays in the finished game until that lobby is open, and so can still chat.
"""

import asyncio

from p2pspite.common import clock
from p2pspite.common.packing import kind_of
from p2pspite.common.shapes import decode
from p2pspite.common.tasks import next_change
from p2pspite.lan.chat import RelayedChat
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.lobby.joiner import HOST_GONE_AFTER
from p2pspite.lan.lobby.messages import Relayed, WantsRematch
from p2pspite.lan.watch.roster import WatcherRoster
from p2pspite.session.news import Report, Topic


class Rematch:
    """Finds out who plays again, and whose lobby they meet in."""

    def __init__(self, game: LanGame, roster: WatcherRoster, report: Report) -> None:
        self.winners: list[bytes] = []
        self.awaited: str | None = None  # whose lobby this player is waiting for
        self._mesh, self._opening, self._keys = game.mesh, game.opening, game.keys
        self._others_here, self._roster, self._report = game.others_here, roster, report
        self._wanted_by: set[int] = set()
        self._opened_by: set[bytes] = set()
        self._chat = RelayedChat(report)
        self._changed = asyncio.Event()

    @property
    def open_lobby(self) -> bytes | None:
        """The player whose lobby now relays the chat, if one is open."""
        convener = next(iter(self.conveners()), None)
        return convener if convener in self._opened_by else None

    @property
    def ready(self) -> tuple[str, ...]:
        peers = (peer for peer in sorted(self._wanted_by) if self._keys[peer] in self._mesh.linked)
        return tuple(map(self._opening.name_of, peers))

    @property
    def gives_way(self) -> bool:
        return self._mesh.identity.key in self.giving_way()

    def giving_way(self) -> list[bytes]:
        here = {*self._others_here(), self._mesh.identity.key}
        return self._roster.seat_queue.giving_way(self._opening, here, self.winners)

    def stayers(self) -> dict[bytes, str]:
        out = self.giving_way()
        return {key: name for key, name in self._others_here().items() if key not in out}

    def conveners(self) -> dict[bytes, str]:
        """Whose lobby to join, best first.

        The first player who stays opens the table, since the host is nobody special. A
        later one who has opened it already comes before them.
        """
        earlier, here = self._keys[: self._keys.index(self._mesh.identity.key)], self._others_here()
        opened = {key: name for key, name in here.items() if key in self._opened_by}
        return opened | {key: name for key, name in self.stayers().items() if key in earlier}

    async def ask(self) -> None:
        """Returns once a lobby is open, or it is this player's to open one or to sit out."""
        while not (self.open_lobby or self.gives_way) and (conveners := self.conveners()):
            key, self.awaited = next(iter(conveners.items()))
            for other in self._others_here():
                self._mesh.send(other, WantsRematch())
            self._report()
            if why_not := await self._wait_for(key):
                self._report(why_not.of(self.awaited))
        self.awaited = None

    def receive(self, peer: int, data: bytes) -> None:
        key = self._keys[peer]
        match kind_of(data):
            case "talk" if key == self.open_lobby:
                said = decode(data, Relayed)
                self._chat.show(said.name, said.text)
            case "rematch" | "sit":
                self._note_wish(peer)
            case "offer":
                self._opened_by.add(key)
                self._changed.set()
                self._note_wish(peer)

    def _note_wish(self, peer: int) -> None:
        if peer not in self._wanted_by:
            self._wanted_by.add(peer)
            self._report(Topic.WANTS_REMATCH.of(self._opening.name_of(peer), is_shared=True))

    def link_changed(self, key: bytes) -> None:
        """A lobby that is still open says so again on each new link."""
        self._opened_by.discard(key)
        self._changed.set()

    def watchers_changed(self) -> None:
        self._changed.set()

    async def _wait_for(self, key: bytes) -> Topic | None:
        """Until some lobby is open. Gives the reason, if that player will open none."""
        mesh, last_linked = self._mesh, clock.now()
        while not (self.open_lobby or self.gives_way or key in self.giving_way()):
            if key in mesh.linked:
                await next_change(self._changed, None)
                last_linked = clock.now()
            elif key in mesh.said_goodbye:
                return Topic.WENT_HOME
            elif key in mesh.refusals:
                return Topic.ELSEWHERE
            elif (left := last_linked + HOST_GONE_AFTER - clock.now()) > 0:
                await next_change(self._changed, left)
            else:
                return Topic.UNREACHABLE
        return None
