"""Who waits for a seat, and who gives one up."""

import hashlib
from collections.abc import Collection
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.common.shapes import Shape
from p2pspite.lan.lobby.messages import Key
from p2pspite.protocol.wire.opening import Member, Opening
from p2pspite.rules.ruleset import MAX_SEATS

MAX_QUEUE = 32


class Waiter(NamedTuple):
    key: Key
    name: str

    def is_guest_of(self, machine: bytes) -> bool:
        return self.key == key_of(machine, self.name)


class SeatQueue(Shape, frozen=True):
    """Who sits and who waits. Each list starts with whoever has been there longest."""

    seated: Annotated[tuple[Key, ...], Meta(max_length=MAX_SEATS)] = ()
    queue: Annotated[tuple[Waiter, ...], Meta(max_length=MAX_QUEUE)] = ()

    def after_deal(self, opening: Opening) -> "SeatQueue":
        """Of those who sat down together, the host stays longest."""
        keys = [key for member in reversed(opening.members) for key in people_at(member)]
        seated = dict.fromkeys([*(key for key in self.seated if key in keys), *keys])
        queue = tuple(waiter for waiter in self.queue if waiter.key not in keys)
        return SeatQueue(tuple(seated), queue)

    def giving_way(
        self, last_game: Opening, here: Collection[bytes], winners: Collection[bytes]
    ) -> list[bytes]:
        """Who sits out the next game, of the machines that are `here` and their guests.

        Bots go first. One machine always stays, as does each that has guests, who need it.
        Whoever has just played takes nobody's seat, or each who got up would unseat the next.
        """
        seat_queue, terms = self.after_deal(last_game), last_game.terms
        members = [each for each in last_game.members if each.key in here]
        people = [key for member in members for key in people_at(member)]
        stay = [
            member.key
            for member in members
            if member.guests or any(waiter.is_guest_of(member.key) for waiter in seat_queue.queue)
        ]
        order = [key for key in seat_queue.seated if key in people and key not in stay]
        order.sort(key=lambda key: terms.winner_stays and key in winners)
        surplus = len(people) + len(seat_queue.queue) - terms.room
        return (order if stay else order[:-1])[: max(surplus, 0)]


def key_of(machine: bytes, guest: str | None) -> bytes:
    """What a person goes by in the line. A guest has no key, so this stands in for one."""
    return machine if guest is None else hashlib.sha256(machine + guest.encode()).digest()


def people_at(member: Member) -> list[bytes]:
    return [key_of(member.key, guest) for guest in (*member.guests, None)]
