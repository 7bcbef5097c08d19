"""Before the deal, on the host's side."""

import asyncio
import secrets
import shlex
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import kind_of
from p2pspite.common.shapes import decode
from p2pspite.common.text import clean
from p2pspite.common.versions import NEWEST, OLDEST
from p2pspite.lan.chat import chat_allowance
from p2pspite.lan.lobby_messages import (
    GUEST_KINDS,
    FromGuest,
    Lobby,
    OldLobby,
    Out,
    Relayed,
    Sit,
    Start,
    Talk,
    WantsRematch,
)
from p2pspite.lan.offers import Grace, Offer
from p2pspite.lan.seating import show_lobby
from p2pspite.lan.venue import Venue
from p2pspite.net.addresses import Address
from p2pspite.net.allowance import Allowance
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.table_code import plain_code
from p2pspite.net.table_info import TableInfo
from p2pspite.protocol.opening import (
    NONCE_SIZE,
    Member,
    Opening,
    Terms,
    members_to_wire,
    read_name,
    seats_for,
)
from p2pspite.protocol.timing import MAX_PACE
from p2pspite.rules import Rules
from p2pspite.session.base import Chat, Notice

MAX_WELCOME = 32  # how many who have sat down can come back without the code
MAX_STANDING = 8  # connected but not seated; past this the oldest is sent away
_FULL = "The table is full. Ask its host for another game, or host your own."
_REMOVED = "The host removed you from the table. You cannot join it again."


class HostLobby:
    def __init__(self, venue: Venue, terms: Terms, bots: Sequence[str], capacity: int | None):
        self._venue = venue
        self._terms = terms
        self._capacity = capacity
        nickname, nonce = read_name(venue.options.nickname), secrets.token_bytes(NONCE_SIZE)
        self._members = [Member(venue.key, nickname, nonce, tuple(bots))]
        self._standing = list(venue.mesh.linked)
        self._welcome = deque(venue.mesh.linked, MAX_WELCOME)
        self._expected: dict[bytes, str] = {}
        self._removed = venue.removed
        self._chat: dict[bytes, Allowance] = {}
        self._changed = asyncio.Event()
        self._last_game: Opening | None = None
        self._graces: dict[bytes, Grace] = {}
        self._told_of_version: dict[bytes, str] = {}
        self._is_deal_asked = False
        self._dealing = False

    def deal_when_back(self, names: dict[bytes, str], last_game: Opening) -> None:
        """For a rematch: keep seats for these, and deal once those who stay have sat down."""
        self._expected, self._last_game = names, last_game

    async def run(self) -> Opening:
        problem = None
        while (wait := self._show()) != 0:
            self._changed.clear()
            if (found := await self._venue.announce(self.describe())) and found != problem:
                problem = found
                self._venue.session.publish(Notice(f"{found} Others can still join by address."))
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._changed.wait()
        self._dealing = True
        for key in self._standing:
            self._send_away(key, _FULL)
        offer = self._offer()
        return Opening.draw_up(offer.terms, offer.members, offer.version)

    def describe(self) -> TableInfo:
        locked = plain_code(self._venue.options.code) is not None
        return TableInfo(self._terms.table, self._room, self._taken, self._terms.rules.name, locked)

    def admit(self, key: bytes) -> Admission:
        if key in self._removed or key == self._venue.key:
            raise Refused(_REMOVED if key in self._removed else "You are this table's host.")
        if key in self._welcome:
            return Admission.MEMBER
        if not self._has_room_for(key):
            raise Refused(_FULL)
        return Admission.GUEST

    def link_changed(self, key: bytes, up: bool) -> None:
        """Either way the seat is freed: a guest asks again on each new link."""
        self._unseat(key)
        if up:
            self._standing.append(key)
            for oldest in self._standing[:-MAX_STANDING]:
                self._venue.mesh.drop(oldest)
            return
        self._expected.pop(key, None)
        if key not in self._welcome:
            self._venue.mesh.forget(key)

    async def receive(self, key: bytes, data: bytes) -> None:
        if kind_of(data) not in GUEST_KINDS:
            return
        match decode(data, FromGuest):
            case Sit(nickname, nonce, _) if key in self._standing and not self._dealing:
                self._seat(Member(key, read_name(nickname), nonce))
            case Talk(text) if self._may_speak(key):
                self._relay(key, text)
            case WantsRematch() if self._may_speak(key):
                self._changed.set()  # they may have missed that the lobby is open

    def say(self, text: str) -> None:
        self._relay(self._venue.key, text)

    def add_bot(self, name: str) -> None:
        entry = self._venue.options.registry.get(name)
        if not self._has_room_for(self._venue.key):
            raise SpiteError("The table is full. Remove a player or a bot first.")
        self._set_bots((*self._members[0].bots, entry.name))

    def remove(self, seated: int) -> None:
        bots = self._members[0].bots
        if not 0 < seated < self._taken:
            raise SpiteError("Choose another player's seat, or a bot's.")
        if seated <= len(bots):
            self._set_bots(bots[: seated - 1] + bots[seated:])
        else:
            key = self._members[seated - len(bots)].key
            name = self._names[key]
            self._venue.session.publish(Notice(f"You removed {name}, who cannot join again."))
            self._removed.add(key)
            self._expected.pop(key, None)
            self._unseat(key)
            self._send_away(key, _REMOVED)

    def configure(self, rules: Rules | None, pace: float | None, hints: bool | None) -> None:
        if rules:
            rules.check_seats(max(2, self._capacity or self._taken + len(self._awaited)))
        if pace is not None and not 0 <= pace <= MAX_PACE:
            raise SpiteError(f"The pace must be from 0 to {MAX_PACE:g} seconds.")
        terms = self._terms
        self._terms = replace(
            terms,
            rules=rules or terms.rules,
            pace=terms.pace if pace is None else pace,
            hints=terms.hints if hints is None else hints,
        )
        self._changed.set()

    def deal(self) -> None:
        if self._taken < 2:
            raise SpiteError("A game needs two players. Wait for someone, or add a bot.")
        self._is_deal_asked = True
        self._changed.set()

    @property
    def _taken(self) -> int:
        return sum(1 + len(member.bots) for member in self._members)

    @property
    def _room(self) -> int:
        return self._capacity or self._terms.rules.most_seats

    @property
    def _awaited(self) -> set[bytes]:
        return self._expected.keys() - {member.key for member in self._members}

    @property
    def _is_complete(self) -> bool:
        return not self._awaited if self._expected else self._taken == self._capacity

    @property
    def _names(self) -> dict[bytes, str]:
        """Of those who sit here, and those whose seats are kept."""
        people = (owner for owner in seats_for(self._members) if owner.bot is None)
        return self._expected | {self._members[each.peer].key: each.name for each in people}

    def _may_speak(self, key: bytes) -> bool:
        return key in self._names and self._chat.setdefault(key, chat_allowance()).take()

    def _has_room_for(self, key: bytes) -> bool:
        return self._taken + len(self._awaited - {key}) < self._room

    def _seat(self, member: Member) -> None:
        if member.key in self._removed or not self._has_room_for(member.key):
            self._send_away(member.key, _REMOVED if member.key in self._removed else _FULL)
            return
        self._standing.remove(member.key)
        self._members.append(member)
        if member.key not in self._welcome:
            self._welcome.append(member.key)
        self._changed.set()

    def _unseat(self, key: bytes) -> None:
        self._standing = [other for other in self._standing if other != key]
        if not self._dealing:
            self._members = [member for member in self._members if member.key != key]
            for kept in (self._chat, self._graces, self._told_of_version):
                kept.pop(key, None)
            self._is_deal_asked &= self._taken >= 2
            self._changed.set()

    def _send_away(self, key: bytes, why: str) -> None:
        self._venue.mesh.send(key, Out(why))
        self._venue.mesh.drop(key)

    def _set_bots(self, bots: tuple[str, ...]) -> None:
        self._members[0] = self._members[0]._replace(bots=bots)
        self._changed.set()

    def _relay(self, key: bytes, text: str) -> None:
        names = self._names
        if words := clean(text):
            self._venue.session.publish(Chat(names[key], words))
            for listener in names:
                self._venue.mesh.send(listener, Relayed(names[key], words))

    def _offer(self) -> Offer:
        members = tuple(self._members)
        version = min(self._venue.mesh.version_of(member.key) for member in members)
        outdated = self._venue.outdated(members)
        return Offer(version, self._terms.under(version), members, self._capacity, outdated)

    def _show(self) -> float | None:
        """Gives the seconds until the deal, or None if it is not yet due."""
        venue, offer, now = self._venue, self._offer(), time.monotonic()
        if is_due := self._taken >= 2 and (self._is_deal_asked or self._is_complete):
            offer = offer._replace(capacity=self._taken)  # which tells guests that it is coming
        guests = [member.key for member in offer.members[1:]]
        for key in [*guests, *self._standing]:
            send_offer(venue, offer, key)
        for key in guests:
            last_game = self._last_game if key in self._expected else None
            self._graces.setdefault(key, Grace(last_game)).see(offer, now)
            if (
                venue.mesh.version_of(key) < NEWEST
                and self._told_of_version.get(key) != offer.caveat
            ):
                self._told_of_version[key] = offer.caveat
                venue.mesh.send(key, Relayed("p2pspite", offer.caveat))
        wait = max([now, *(grace.until for grace in self._graces.values())]) - now
        awaited = tuple(name for key, name in self._expected.items() if key in self._awaited)
        show_lobby(venue, offer, self._join_command(), awaited, deals_soon=is_due and wait > 0)
        return wait if is_due else None

    def _join_command(self) -> str:
        code = self._venue.options.code
        command = f"p2pspite join {self._venue.address_to_type()}"
        return f"{command} --code {shlex.quote(code)}" if plain_code(code) and code else command


def send_offer(venue: Venue, offer: Offer, guest: bytes) -> None:
    version = min(offer.version, venue.mesh.version_of(guest))
    terms, members = offer.terms.to_wire(version), members_to_wire(offer.members, version)
    rest = offer.capacity, venue.may_announce, _addresses(venue, offer.members)
    if venue.mesh.version_of(guest) == OLDEST:
        venue.mesh.send(guest, OldLobby(terms, members, *rest))
    else:
        venue.mesh.send(guest, Lobby(version, terms, members, *rest, offer.outdated))


def send_start(venue: Venue, opening: Opening, guest: bytes) -> None:
    """A guest signs only what its lobby last showed, so that goes first."""
    outdated = venue.outdated(opening.members)
    offer = Offer(opening.version, opening.terms, opening.members, len(opening.seats), outdated)
    send_offer(venue, offer, guest)
    venue.mesh.send(guest, Start(opening.data, _addresses(venue, opening.members)))


def _addresses(venue: Venue, members: Sequence[Member]) -> list[list[Address]]:
    return [venue.mesh.book.get(member.key, []) for member in members]
