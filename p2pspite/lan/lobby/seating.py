"""Who has a seat in a host's lobby, and who gets the next: players, waiters, guests and bots."""

from collections.abc import Callable, Iterable

from p2pspite.lan.between.seat_queue import Waiter
from p2pspite.lan.lobby.kept_seats import KeptSeats
from p2pspite.protocol.wire.opening import Member, seat_of, seats_for
from p2pspite.rules.ruleset import MAX_SEATS


class SeatingPlan:
    """The seats of a host's lobby, and who is given the next that is free."""

    def __init__(self, host: Member, room: Callable[[], int]) -> None:
        self.members = [host]
        self.kept = KeptSeats()
        self.wanted: dict[bytes, tuple[str, ...]] = {}  # the guests that each lender has
        self.due: dict[bytes, tuple[str, ...]] = {}  # of those, who stay or whose turn has come
        self.bots_give_way = False  # as they do between games
        self.barred: set[tuple[bytes, str]] = set()  # guests, with their lenders
        self._room = room

    @property
    def taken(self) -> int:
        return sum(member.seats for member in self.members)

    @property
    def awaited(self) -> list[bytes]:
        seated = {member.key for member in self.members}
        return [key for key in self.kept.names if key not in seated]

    @property
    def names(self) -> dict[bytes, str]:
        """Of the peers who sit here, and those whose seats are kept."""
        people = (owner for owner in seats_for(self.members) if owner.is_own)
        return self.kept.names | {self.members[each.peer].key: each.name for each in people}

    @property
    def seated(self) -> list[str]:
        """Every seat's name."""
        return [seat.name for seat in seats_for(self.members)]

    def name_of(self, key: bytes, guest: str | None) -> str | None:
        seats = seats_for(self.members)
        peer = next((n for n, member in enumerate(self.members) if member.key == key), -1)
        return None if (seat := seat_of(seats, peer, guest)) is None else seats[seat].name

    @property
    def bots(self) -> tuple[str, ...]:
        return self.members[0].bots

    def set_bots(self, bots: tuple[str, ...]) -> None:
        self.members[0] = self.members[0]._replace(bots=bots)

    def has_room_for(self, key: bytes) -> bool:
        return self.taken + self._promised(but_for=key) < self._room()

    def fill(self, waiters: Iterable[Waiter], *, allows_guests: bool) -> bool:
        """The last game's guests come first, then those in line. Gives whether anything changed."""
        before = list(self.members), self.awaited
        for peer, member in enumerate(self.members):
            staying = self._guests_of(member) if allows_guests else []
            guests = tuple(name for name in member.guests if name in staying)
            self.members[peer] = member._replace(guests=guests)
        if allows_guests:
            self._seat_guests(only_returning=True)
        for waiter in waiters:
            if lender := next(filter(waiter.is_guest_of, [*self.names, *self.due]), None):
                if allows_guests:
                    self._call_guest(lender, waiter.name)
                continue
            is_new = waiter.key not in self.names and not self.kept.has_just_lapsed(waiter.key)
            if is_new and self._has_room_for_a_person:
                self.kept.keep(*waiter)
                self.make_room()
        if allows_guests:
            self._seat_guests(only_returning=False)
        return before != (self.members, self.awaited)

    def make_room(self) -> list[bytes]:
        """Bots go first. Gives the players who have lost their seats."""
        ousted = []
        while self.taken + len(self.awaited) > self._room():
            if self.bots:
                self.set_bots(self.bots[:-1])
            elif self.awaited:
                self.kept.free(self.awaited[-1])
            elif (last := self.members[-1]).guests:
                self.members[-1] = last._replace(guests=last.guests[:-1])
            else:
                ousted.append(self.members.pop().key)
                self.kept.free(last.key)
        return ousted

    def _promised(self, but_for: bytes = b"") -> int:
        return sum(1 + len(self.due.get(key, ())) for key in self.awaited if key != but_for)

    @property
    def _has_room_for_a_person(self) -> bool:
        spare = len(self.bots) if self.bots_give_way else 0
        return self.taken + self._promised() - spare < self._room()

    def _guests_of(self, member: Member) -> list[str]:
        names = self.wanted.get(member.key, ())
        return [name for name in names if (member.key, name) not in self.barred]

    def _call_guest(self, lender: bytes, name: str) -> None:
        """If their lender has yet to sit down, the seat is kept with the lender's."""
        if name not in (due := self.due.get(lender, ())) and self._has_room_for_a_person:
            self.due[lender] = (*due, name)[-MAX_SEATS:]
            self._seat_guests(only_returning=True)

    def _seat_guests(self, *, only_returning: bool) -> None:
        for peer in range(len(self.members)):
            for name in self._guests_of(self.members[peer]):
                lender = self.members[peer]
                is_due = name in self.due.get(lender.key, ()) or not only_returning
                if is_due and name not in lender.guests and self._has_room_for_a_person:
                    self.members[peer] = lender._replace(guests=(*lender.guests, name))
                    self.make_room()
