"""Before the deal, on the host's side."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import kind_of, typed
from p2pspite.common.shapes import decode
from p2pspite.common.text import clean
from p2pspite.common.versions import NEWEST
from p2pspite.lan.activity import Activity
from p2pspite.lan.chat import chat_allowance
from p2pspite.lan.facts import LobbyFacts
from p2pspite.lan.guest_lobby import TWIN
from p2pspite.lan.lobby_messages import (
    GUEST_KINDS,
    OFFER_KINDS,
    FromGuest,
    Lobby,
    OldLobby,
    Out,
    Relayed,
    Sit,
    Talk,
    WantsRematch,
)
from p2pspite.lan.offering import outdated, send_offer
from p2pspite.lan.offers import Deal, Grace, Offer, news_between
from p2pspite.lan.options import TableOptions
from p2pspite.net.allowance import Allowance
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.mesh import Mesh
from p2pspite.net.table_code import plain_code
from p2pspite.net.table_info import TableInfo
from p2pspite.protocol.keying import new_seed, nonce_for
from p2pspite.protocol.opening import (
    Member,
    Opening,
    Terms,
    read_name,
    seats_for,
)
from p2pspite.protocol.timing import MAX_PACE
from p2pspite.rules import Rules
from p2pspite.session.news import Chat, Notice, Report
from p2pspite.session.table_state import Stage

MAX_WELCOME = 32  # how many who have sat down can come back without the code
SILENT_FOR = 10.0  # a player who is still at the last game says so twice a second
MAX_STANDING = 8  # connected but not seated; past this the oldest is sent away
_FULL = "The table is full. Ask its host for another game, or host your own."
_CROWDED = "Too many have connected to the table without sitting down. Join again."
_REMOVED = "The host removed you from the table. You cannot join it again."


class GivesWay(Exception):
    """An earlier player of the last game has opened the rematch too, and this lobby is empty."""

    def __init__(self, key: bytes) -> None:
        super().__init__()
        self.key = key


class HostLobby(Activity):
    def __init__(
        self,
        mesh: Mesh,
        options: TableOptions,
        removed: set[bytes],
        report: Report,
        terms: Terms,
        bots: Sequence[str],
    ) -> None:
        self.capacity: int | None = None
        self._mesh = mesh
        self._options = options
        self._removed = removed
        self._report = report
        self._terms = terms
        self._key = mesh.identity.key
        self._seed = new_seed()
        nonce = nonce_for(self._key, self._seed)
        self._members = [Member(self._key, read_name(options.nickname), nonce, tuple(bots))]
        self._standing = list(mesh.linked)
        self._welcome = deque(mesh.linked, MAX_WELCOME)
        self._expected: dict[bytes, str] = {}
        self._heard_at: dict[bytes, float] = {}  # from each expected player, in the last game
        self._chat: dict[bytes, Allowance] = {}
        self._changed = asyncio.Event()
        self._last_game: Opening | None = None
        self._graces: dict[bytes, Grace] = {}
        self._told_of_version: dict[bytes, str] = {}
        self._shown: LobbyFacts | None = None
        self._gives_way_to: bytes | None = None
        self._is_deal_asked = self._dealing = False

    def keep_seats_for(self, names: dict[bytes, str], last_game: Opening) -> None:
        """For a rematch: it deals once those of them who stay have sat down."""
        self._expected = {key: name for key, name in names.items() if key in self._mesh.linked}
        self._heard_at = dict.fromkeys(self._expected, clock.now())
        self._last_game = last_game

    @property
    def stage(self) -> Stage:
        return Stage.LOBBY

    def facts(self) -> LobbyFacts:
        return self._shown or LobbyFacts(self._offer(), is_host=True, deals_soon=False)

    @property
    def members(self) -> Sequence[Member]:
        return self._members

    async def run(self) -> Deal:
        self._mesh.keep_linked(())
        while True:
            self._changed.clear()
            self._free_kept_seats()
            if (wait := self._make_offer()) == 0:
                break
            with suppress(TimeoutError):
                async with asyncio.timeout(wait or (SILENT_FOR if self._awaited else None)):
                    await self._changed.wait()
            if self._gives_way_to and len(self._members) == 1:
                raise GivesWay(self._gives_way_to)
        self._dealing = True
        for key in self._standing:
            self._send_away(key, _FULL)
        offer = self._offer()
        return Deal(Opening.draw_up(offer.terms, offer.members, offer.version), self._seed)

    def listing(self) -> TableInfo:
        locked = plain_code(self._options.code) is not None
        return TableInfo(self._terms.table, self._room, self._taken, self._terms.rules.name, locked)

    def admit(self, key: bytes) -> Admission:
        if key in self._removed or key == self._key:
            raise Refused(_REMOVED if key in self._removed else TWIN)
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
                self._send_away(oldest, _CROWDED)
            return
        self._expected.pop(key, None)
        if key not in self._welcome:
            self._mesh.forget(key)

    async def receive(self, key: bytes, data: bytes) -> None:
        if (kind := kind_of(data)) in OFFER_KINDS and key in self._awaited:
            self._meet_rival(key, decode(data, Lobby | OldLobby))
        if key in self._heard_at and self._last_game and self._last_game.game_id in data:
            self._heard_at[key] = clock.now()
        if kind not in GUEST_KINDS:
            return
        match decode(data, FromGuest):
            case Sit(nickname, nonce, _) if key in self._standing and not self._dealing:
                self._seat(Member(key, read_name(nickname), nonce))
            case Talk(text) if self._may_speak(key):
                self._relay(key, text)
            case WantsRematch() if self._may_speak(key):
                self._changed.set()  # they may have missed that the lobby is open

    def say(self, text: str) -> None:
        self._relay(self._key, text)

    def add_bot(self, name: str) -> None:
        entry = self._options.registry.get(name)
        if not self._has_room_for(self._key):
            raise SpiteError("The table is full. Remove a player or a bot first.")
        self._set_bots((*self._members[0].bots, entry.name))

    def remove(self, seat: int) -> None:
        bots = self._members[0].bots
        if not 0 < seat < self._taken:
            raise SpiteError("Choose another player's seat, or a bot's.")
        if seat <= len(bots):
            self._set_bots(bots[: seat - 1] + bots[seat:])
        else:
            key = self._members[seat - len(bots)].key
            name = self._names[key]
            self._report(Notice(f"You removed {name}, who cannot join again."))
            self._removed.add(key)
            self._expected.pop(key, None)
            self._unseat(key)
            self._send_away(key, _REMOVED)

    def configure(self, rules: Rules | None, pace: float | None, hints: bool | None) -> None:
        if rules:
            rules.check_seats(max(2, self.capacity or self._taken + len(self._awaited)))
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
        return self.capacity or self._terms.rules.most_seats

    @property
    def _awaited(self) -> set[bytes]:
        return self._expected.keys() - {member.key for member in self._members}

    @property
    def _is_complete(self) -> bool:
        return not self._awaited if self._expected else self._taken == self.capacity

    @property
    def _names(self) -> dict[bytes, str]:
        """Of those who sit here, and those whose seats are kept."""
        people = (owner for owner in seats_for(self._members) if owner.bot is None)
        return self._expected | {self._members[each.peer].key: each.name for each in people}

    def _may_speak(self, key: bytes) -> bool:
        return key in self._names and self._chat.setdefault(key, chat_allowance()).take()

    def _has_room_for(self, key: bytes) -> bool:
        return self._taken + len(self._awaited - {key}) < self._room

    def _free_kept_seats(self) -> None:
        for key in sorted(self._awaited):
            if clock.now() - self._heard_at[key] >= SILENT_FOR:
                self._report(Notice(f"{self._expected.pop(key)} is at another table."))

    def _meet_rival(self, key: bytes, theirs: Lobby | OldLobby) -> None:
        """Each has opened the rematch while their link was down. The later gives way, if empty."""
        order = [member.key for member in self._last_game.members] if self._last_game else []
        is_earlier = order.index(key) < order.index(self._key)
        if is_earlier and len(self._members) == 1:
            self._gives_way_to = key
            self._changed.set()
        elif is_earlier or len(typed(theirs.members, list)) > 1:
            self._report(Notice(f"{self._expected.pop(key)} has opened another table."))
            self._changed.set()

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
        self._mesh.send(key, Out(why))
        self._mesh.drop(key)

    def _set_bots(self, bots: tuple[str, ...]) -> None:
        self._members[0] = self._members[0]._replace(bots=bots)
        self._changed.set()

    def _relay(self, key: bytes, text: str) -> None:
        names = self._names
        if words := clean(text):
            self._report(Chat(names[key], words))
            for listener in names:
                self._mesh.send(listener, Relayed(names[key], words))

    def _offer(self) -> Offer:
        members = tuple(self._members)
        version = min(self._mesh.version_of(member.key) for member in members)
        return Offer(
            version,
            self._terms.under(version),
            members,
            self.capacity,
            outdated(self._mesh, members),
        )

    def _make_offer(self) -> float | None:
        """Gives the seconds until the deal, or None if it is not yet due."""
        mesh, offer, now = self._mesh, self._offer(), clock.now()
        if is_due := self._taken >= 2 and (self._is_deal_asked or self._is_complete):
            offer = offer._replace(capacity=self._taken)  # which tells guests that it is coming
        guests = [member.key for member in offer.members[1:]]
        for key in [*guests, *self._standing]:
            send_offer(mesh, offer, key, self.may_announce)
        for key in guests:
            last_game = self._last_game if key in self._expected else None
            self._graces.setdefault(key, Grace(last_game)).see(offer, now)
            if mesh.version_of(key) < NEWEST and self._told_of_version.get(key) != offer.caveat:
                self._told_of_version[key] = offer.caveat
                mesh.send(key, Relayed("p2pspite", offer.caveat))
        wait = max([now, *(grace.until for grace in self._graces.values())]) - now
        kept_for = tuple(name for key, name in self._expected.items() if key in self._awaited)
        news = news_between(self._shown.offer if self._shown else None, offer)
        self._shown = LobbyFacts(offer, True, is_due and wait > 0, kept_for)
        self._report(*map(Notice, news))
        return wait if is_due else None
