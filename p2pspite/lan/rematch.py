"""Between a game's end and the next lobby: who wants to play again, and who opens the table.

A player stays in the finished game until that lobby is open, and so can still chat.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from p2pspite.common.packing import kind_of
from p2pspite.common.shapes import decode
from p2pspite.lan.chat import RelayedChat
from p2pspite.lan.guest_lobby import HOST_GONE_AFTER
from p2pspite.lan.lobby_messages import Relayed, WantsRematch
from p2pspite.lan.venue import Venue
from p2pspite.protocol.opening import Opening
from p2pspite.session.base import Notice


class Rematch:
    def __init__(self, venue: Venue, opening: Opening) -> None:
        self.players: Collection[int] = ()  # the peers who are still in the game
        self._venue = venue
        self._opening = opening
        self._keys = [member.key for member in opening.members]
        self._wanted_by: set[int] = set()
        self._opened_by: set[bytes] = set()
        self._chat = RelayedChat(venue)
        self._changed = asyncio.Event()

    @property
    def open_lobby(self) -> bytes | None:
        """The player whose lobby now relays the chat, if one is open."""
        convener = next(iter(self.conveners()), None)
        return convener if convener in self._opened_by else None

    def others_here(self) -> dict[bytes, str]:
        """Their names, in joining order."""
        names = {self._keys[peer]: self._opening.name_of(peer) for peer in sorted(self.players)}
        return {key: name for key, name in names.items() if key in self._venue.mesh.linked}

    def conveners(self) -> dict[bytes, str]:
        """The first player who is still here opens the table, since the host is nobody special."""
        earlier = self._keys[: self._keys.index(self._venue.key)]
        return {key: name for key, name in self.others_here().items() if key in earlier}

    async def ask(self) -> None:
        """Returns once a lobby is open, or it is this player's to open one."""
        for key, name in self.conveners().items():
            for other in self.others_here():
                self._venue.mesh.send(other, WantsRematch())
            self._venue.session.publish(waiting_for=(name,))
            if await self._opens(key):
                return

    def receive(self, peer: int, data: bytes) -> None:
        key = self._keys[peer]
        match kind_of(data):
            case "talk" if key == self.open_lobby:
                said = decode(data, Relayed)
                self._chat.show(said.name, said.text)
            case "rematch":
                self.note_wish(peer)
            case "lobby" | "offer":
                self._opened_by.add(key)
                self._changed.set()
                self.note_wish(peer)

    def note_wish(self, peer: int) -> None:
        if peer not in self._wanted_by:
            self._wanted_by.add(peer)
            self._venue.session.publish(Notice(f"{self._opening.name_of(peer)} wants a rematch."))

    def link_changed(self, key: bytes) -> None:
        """A lobby that is still open says so again on each new link."""
        self._opened_by.discard(key)
        self._changed.set()

    async def _opens(self, key: bytes) -> bool:
        mesh = self._venue.mesh
        with suppress(TimeoutError):
            while key not in self._opened_by and (
                key in mesh.linked or key not in mesh.said_goodbye
            ):
                self._changed.clear()
                async with asyncio.timeout(None if key in mesh.linked else HOST_GONE_AFTER):
                    await self._changed.wait()
        return key in self._opened_by
