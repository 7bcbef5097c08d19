"""An entrant's links to the organiser, and to the other entrants whose records it compares."""

import math
from collections.abc import Callable, Sequence

from p2pspite.common import clock
from p2pspite.common.shapes import Shape
from p2pspite.common.tasks import Wakeup, first_of
from p2pspite.common.text import clean
from p2pspite.net.addresses import Address
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.listener import Door
from p2pspite.net.mesh import Mesh, read_addresses
from p2pspite.net.transport import Transport
from p2pspite.tournament.entrant.machine import Links
from p2pspite.tournament.links.exchange import Exchange
from p2pspite.tournament.links.messages import Denied, Other, Passed, Whereabouts
from p2pspite.tournament.links.relay import PlayerRelay
from p2pspite.tournament.results.store import TournamentStore

_REDIAL_EVERY = 0.5
_SEARCH_AFTER = 1.5


class Contacts:
    """Keeps an entrant linked to the organiser, and to two other entrants.

    So an organiser cannot keep a record from anyone.
    """

    def __init__(
        self,
        games: Mesh,
        transport: Transport,
        store: TournamentStore,
        code: str | None,
        hint: Callable[[], Sequence[Address]],
        on_change: Callable[[], None],
    ) -> None:
        """`games` is the mesh that it plays on, and `hint` gives where the organiser may be."""
        self.exchange = Exchange(games.identity, transport, code, store, self._hear, self._note)
        self.door = Door(self._admit, self.exchange.mesh.accept)
        self.relay: PlayerRelay | None = None  # while it is in a game
        self.denial = ""
        self.awaited: tuple[int, ...] = ()  # whom the tables wait for, on the organiser's word
        self._games, self._store, self._hint, self._on_change = games, store, hint, on_change
        self._mesh, self._log = self.exchange.mesh, store.log
        self._organiser = store.log.charter.organiser
        self._whereabouts: Sequence[list[Address]] = ()
        self._is_short_since = math.inf
        self._told: dict[type, Shape] = {}
        self._wakeup = Wakeup()

    @property
    def has_organiser(self) -> bool:
        return self._organiser in self.exchange.theirs

    def links(self) -> Links:
        exchange, theirs = self.exchange, self.exchange.theirs.get(self._organiser)
        has_the_log = theirs is not None and theirs.length <= len(self._log.entries)
        is_handed_in = theirs is None or exchange.is_up_to_date(self._organiser)
        is_fetching = exchange.has_more_to_fetch
        return Links(exchange.theirs, has_the_log, is_fetching, is_handed_in, self.denial)

    def tell_organiser(self, message: Shape) -> None:
        """Once on each link."""
        if not self.has_organiser:
            self._told.clear()
        elif self._told.get(type(message)) != message:
            self._told[type(message)] = message
            self._mesh.send(self._organiser, message)

    async def run(self) -> None:
        self._mesh.port = self._games.port
        try:
            with self._store.telling(self.learn_addresses, self._wakeup.wake):
                await first_of(self.exchange.run(), self._keep_linked())
        finally:
            await self.exchange.close()

    async def _keep_linked(self) -> None:
        while True:
            self._mesh.learn(self._organiser, self._hint())
            self._mesh.keep_linked(wanted := self._wanted(), eager=not self._mesh.linked)
            is_short = not wanted <= self._mesh.linked
            self._is_short_since = min(self._is_short_since, clock.now()) if is_short else math.inf
            await self._wakeup.wait(None if self.has_organiser else _REDIAL_EVERY)

    def _note(self, key: bytes) -> None:
        if key == self._organiser and not self.has_organiser:
            self._told.clear()
        self._wakeup.wake()
        self._on_change()

    def of_the_organiser(self) -> list[Address]:
        return [*dict.fromkeys([*self._hint(), *self._mesh.book.get(self._organiser, [])])]

    def learn_addresses(self) -> None:
        """Again before each table, since the last may have given false ones."""
        for entrant, addresses in zip(self._log.entrants, self._whereabouts, strict=False):
            for mesh in (self._mesh, self._games):
                mesh.learn(entrant.key, addresses)

    def _wanted(self) -> set[bytes]:
        log = self._log
        me, ring = log.number_of(self._mesh.identity.key), log.active
        numbers = set() if me is None else self._store.doubted - {me}
        if me is not None and ring:
            at = sum(number < me for number in ring)
            numbers |= {ring[at - 1], ring[(at + (me in ring)) % len(ring)]} - {me}
        return {self._organiser, *(log.entrants[number].key for number in numbers)}

    def misses_someone(self) -> bool:
        """The organiser's word on where they are is not the last."""
        return clock.now() - self._is_short_since > _SEARCH_AFTER

    def _admit(self, key: bytes) -> Admission:
        if self._log.number_of(key) is None:
            raise Refused("This is one of a tournament's players. Give its organiser's address.")
        return Admission.MEMBER

    async def _hear(self, key: bytes, message: Other) -> None:
        match message if key == self._organiser else None:
            case Whereabouts(addresses, awaited):
                self._whereabouts = [read_addresses(each) for each in addresses]
                self.awaited = awaited
                self.learn_addresses()
                self._on_change()
            case Denied(why):
                self.denial = clean(why) or "The organiser has refused your entry."
                self._on_change()
            case Passed(game) as passed if self.relay and self.relay.game == game:
                self._mesh.send(key, await self.relay.answer(passed))
