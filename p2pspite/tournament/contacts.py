"""An entrant's links to the organiser, and to the other entrants whose books it compares."""

import asyncio
from collections.abc import Callable, Sequence

from p2pspite.common import clock
from p2pspite.common.packing import typed
from p2pspite.common.shapes import Shape
from p2pspite.common.tasks import first_of
from p2pspite.common.text import clean
from p2pspite.lan.network import Network
from p2pspite.net.addresses import Address
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused, Role
from p2pspite.net.listener import Door
from p2pspite.net.mesh import read_addresses
from p2pspite.tournament.books import Books
from p2pspite.tournament.exchange import Exchange
from p2pspite.tournament.tournament_messages import Denied, Other, Whereabouts

_LOOK_EVERY = 0.5


class Contacts:
    """Each entrant is linked to two others, so an organiser cannot keep a record from anyone."""

    def __init__(
        self,
        network: Network,
        books: Books,
        code: str | None,
        hint: Callable[[], Sequence[Address]],
    ) -> None:
        """`hint` gives where the organiser may be."""
        self.exchange = Exchange(network.mesh.identity, network.transport, code, books, self._hear)
        self.denial = ""
        self.last_linked = clock.now()
        self._network, self._books, self._hint = network, books, hint
        self._mesh, self._bulletin = self.exchange.mesh, books.bulletin
        self._organiser = books.bulletin.charter.organiser
        self._whereabouts: Sequence[list[Address]] = ()
        self._learnt: dict[bytes, list[Address]] = {}
        self._told: dict[type, Shape] = {}
        network.doors[Role.ENTRANT] = Door(self._admit, self._mesh.accept)
        network.is_searching = self._misses_someone
        books.listeners.append(self._learn)

    @property
    def has_organiser(self) -> bool:
        return self._organiser in self.exchange.theirs

    @property
    def has_the_log(self) -> bool:
        """As far as the organiser has said."""
        theirs = self.exchange.theirs.get(self._organiser)
        return theirs is not None and theirs.length <= len(self._bulletin.log)

    @property
    def has_handed_in_all(self) -> bool:
        return not self.has_organiser or self.exchange.is_up_to_date(self._organiser)

    def tell_organiser(self, message: Shape) -> None:
        """Once on each link."""
        if not self.has_organiser:
            self._told.clear()
        elif self._told.get(type(message)) != message:
            self._told[type(message)] = message
            self._mesh.send(self._organiser, message)

    async def run(self) -> None:
        self._mesh.port = self._network.mesh.port
        self.exchange.on_change = self._note
        try:
            await first_of(self.exchange.run(), self._keep_linked())
        finally:
            await self.exchange.close()

    async def _keep_linked(self) -> None:
        while True:
            self._mesh.learn(self._organiser, self._hint())
            self._mesh.keep_linked(self._wanted(), eager=not self._mesh.linked)
            if self.has_organiser:
                self.last_linked = clock.now()
            await asyncio.sleep(_LOOK_EVERY)

    def _note(self, key: bytes) -> None:
        if key == self._organiser and not self.has_organiser:
            self._told.clear()

    def _wanted(self) -> set[bytes]:
        """With the neighbours, the players of any table that has passed with no record."""
        bulletin, results = self._bulletin, self._books.results
        me, ring = bulletin.number_of(self._mesh.identity.key), bulletin.active
        if me is None:
            return {self._organiser}
        at = sum(number < me for number in ring)
        numbers = {ring[at - 1], ring[(at + (me in ring)) % len(ring)]} if ring else set()
        for fixture in bulletin.fixtures():
            has_passed = bulletin.finish or fixture.round < len(bulletin.rounds)
            if results[fixture].is_ruling if fixture in results else has_passed:
                numbers.update(number for number in bulletin.seating(fixture) if number in ring)
        return {self._organiser, *(bulletin.entrants[number].key for number in numbers - {me})}

    def _misses_someone(self) -> bool:
        return not self.has_organiser and not self._books.is_complete

    def _admit(self, key: bytes) -> Admission:
        if self._bulletin.number_of(key) is None:
            raise Refused("This is one of a tournament's players. Give its organiser's address.")
        return Admission.MEMBER

    def _hear(self, key: bytes, message: Other) -> None:
        if key == self._organiser and isinstance(message, Whereabouts):
            self._whereabouts = [read_addresses(typed(each, list)) for each in message.addresses]
            self._learn()
        elif key == self._organiser and isinstance(message, Denied):
            self.denial = clean(message.why) or "The organiser has refused your entry."

    def _learn(self) -> None:
        for entrant, addresses in zip(self._bulletin.entrants, self._whereabouts, strict=False):
            if self._learnt.get(entrant.key) != addresses:
                self._learnt[entrant.key] = addresses
                for mesh in (self._mesh, self._network.mesh):
                    mesh.learn(entrant.key, addresses)
