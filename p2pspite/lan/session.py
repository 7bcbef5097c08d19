"""What a front end can do at a LAN table. Each call goes to the lobby or the game in progress."""

import asyncio
from contextlib import ExitStack
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.crypto.identity import Identity
from p2pspite.lan.evening import Arrival, first_of, spend_evening
from p2pspite.lan.guest_lobby import GuestLobby
from p2pspite.lan.host_lobby import HostLobby
from p2pspite.lan.lan_game import LanGame
from p2pspite.lan.options import TableOptions
from p2pspite.lan.venue import Venue
from p2pspite.rules import IllegalMove, Move, Rules
from p2pspite.session.base import Session, Stage, TableState
from p2pspite.storage.fault_log import logged_faults
from p2pspite.storage.identities import claim_identity


class Claim(NamedTuple):
    """An identity that no other process can use until `held` is closed."""

    identity: Identity
    held: ExitStack

    @staticmethod
    def on(key: bytes | None = None) -> "Claim":
        held = ExitStack()
        return Claim(held.enter_context(claim_identity(key)), held)


class LanSession(Session):
    def __init__(self, options: TableOptions, arrive: Arrival, claim: Claim) -> None:
        """`arrive` gets the player as far as a signed-up game."""
        autoplay = options.autoplay and options.registry.get(options.autoplay).name
        super().__init__(
            TableState(Stage.CONNECTING, options.rules, networked=True, autoplay=autoplay)
        )
        self._options = options
        self._arrive = arrive
        self._claim = claim
        self._venue: Venue | None = None
        self._closing = asyncio.Event()
        self._again = asyncio.Event()

    async def run(self) -> None:
        with self._claim.held, logged_faults():
            self._venue = venue = Venue(self, self._claim.identity, self._options)
            try:
                evening = spend_evening(venue, self._arrive, self._again)
                await first_of(evening, self._closing.wait())
            finally:
                await venue.close()

    def close(self) -> None:
        self._closing.set()

    def choose(self, move: Move) -> None:
        if not isinstance(match := self._occasion, LanGame):
            raise IllegalMove("The game has not started.")
        match.choose(move)

    def hold(self) -> None:
        self._match().hold()

    def vote(self, seats: tuple[int, ...]) -> None:
        self._match().vote(seats)

    def autoplay(self, bot: str | None) -> None:
        self.publish(autoplay=bot and self._options.registry.get(bot).name)
        if isinstance(match := self._occasion, LanGame):
            match.hand_over(self.state.autoplay)

    def leave(self) -> None:
        if isinstance(match := self._occasion, LanGame) and not match.ending:
            match.leave()
        else:
            self.close()

    def rematch(self) -> None:
        if not (self.state.ending and self.state.ending.allows_rematch):
            raise SpiteError("A rematch follows a game that was played to its end.")
        if not self._options.autoplay:  # a bot that was called in during a game was for that game
            self.autoplay(None)
        self._again.set()

    def say(self, text: str) -> None:
        if not isinstance(occasion := self._occasion, LanGame | HostLobby | GuestLobby):
            raise SpiteError("You are not at a table yet.")
        occasion.say(text)

    def add_bot(self, name: str) -> None:
        self._lobby().add_bot(name)

    def remove(self, seated: int) -> None:
        self._lobby().remove(seated)

    def configure(
        self, rules: Rules | None = None, pace: float | None = None, hints: bool | None = None
    ) -> None:
        self._lobby().configure(rules, pace, hints)

    def deal(self) -> None:
        self._lobby().deal()

    @property
    def _occasion(self) -> object:
        return getattr(self._venue, "occasion", None)

    def _match(self) -> LanGame:
        if not isinstance(match := self._occasion, LanGame):
            raise SpiteError("The game has not started.")
        return match

    def _lobby(self) -> HostLobby:
        if not isinstance(lobby := self._occasion, HostLobby):
            raise SpiteError("Only the host of a table can do that, before the deal.")
        return lobby
