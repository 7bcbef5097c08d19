"""Before the deal, on the host's side."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import kind_of
from p2pspite.common.shapes import decode
from p2pspite.common.text import clean
from p2pspite.lan.activity import Activity
from p2pspite.lan.chat import as_said_by, chat_allowance, heard_from
from p2pspite.lan.lending.guests import Guests
from p2pspite.lan.lobby.joiner import REMOVED, TWIN
from p2pspite.lan.lobby.kept_seats import SILENT_FOR
from p2pspite.lan.lobby.messages import (
    JOINER_KINDS,
    FromJoiner,
    Lend,
    Lobby,
    NoRoom,
    Out,
    Pick,
    Relayed,
    Sit,
    Talk,
    WantsRematch,
)
from p2pspite.lan.lobby.offering import as_lobby, lobby_table, send_offer
from p2pspite.lan.lobby.offers import Deal, Offer, ReadingTime, names_by_owner, news_between
from p2pspite.lan.lobby.seating import SeatingPlan
from p2pspite.lan.network import Network
from p2pspite.lan.options import TableOptions
from p2pspite.lan.viewer import Viewer
from p2pspite.lan.watch.messages import Called
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.table_code import plain_code
from p2pspite.net.table_info import TableInfo
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.protocol.log.keying import new_seed, nonce_for
from p2pspite.protocol.wire.opening import (
    Member,
    Opening,
    Terms,
    read_guests,
    read_name,
    seats_for,
)
from p2pspite.protocol.wire.table_settings import SETTINGS
from p2pspite.rules.house import with_room_for
from p2pspite.session import commands, states
from p2pspite.session.news import Chat, Report, Topic
from p2pspite.session.states import Stage

MAX_WELCOME = 32  # how many who have sat down can come back without the code
MAX_STANDING = 8  # connected but not seated; past this the oldest is sent away
_FULL = "The table is full. To wait for a seat, run `p2pspite join --wait`."
_CROWDED = "Too many have connected to the table without sitting down. Join again."


class GivesWay(Exception):
    """An earlier player of the last game has opened the rematch too, and this lobby is empty."""

    def __init__(self, key: bytes) -> None:
        super().__init__()
        self.key = key


class _Dealing(IntEnum):
    WHEN_FULL = 0
    WHEN_READY = 1  # once nobody's seat is being kept
    NOW = 2


class HostLobby(Activity):
    """A lobby as its host runs it: it seats people, makes the offers, and deals."""

    def __init__(
        self,
        network: Network,
        options: TableOptions,
        removed: set[bytes],
        report: Report,
        terms: Terms,
        bots: Sequence[str],
    ) -> None:
        self._mesh = mesh = network.mesh
        self._roster = network.roster
        self._options = options
        self._removed = self._roster.barred = removed
        self._report = report
        self._terms = terms
        self._key = mesh.identity.key
        self._seed = new_seed()
        nonce = nonce_for(self._key, self._seed)
        host = Member(self._key, read_name(options.nickname), nonce, tuple(bots))
        self._plan = SeatingPlan(host, lambda: self._terms.room)
        self._members, self._kept = self._plan.members, self._plan.kept
        self._standing = list(mesh.linked)
        self._welcome = deque(mesh.linked, MAX_WELCOME)
        self._expected: set[bytes] = set()  # to call again, after a restart
        self._chat: dict[bytes, TokenBucket] = {}
        self._changed = asyncio.Event()
        self._last_game: Opening | None = None
        self._last_offer: Offer | None = None
        self._reading_times: dict[bytes, ReadingTime] = {}
        self._shown: Offer | None = None
        self._named: dict[object, str] = {}  # with those in the lineup who are away
        self._deals_soon = False
        self._away: set[str | None] = set()
        self._gives_way_to: bytes | None = None
        self._deals = _Dealing.WHEN_FULL
        self._dealing = self._is_rematch = False

    def follow(
        self, last_game: Opening, as_it_ended: Offer, staying: Offer, stayers: dict[bytes, str]
    ) -> None:
        """For a rematch, which keeps the seats of those who stay."""
        self._last_game, self._last_offer = last_game, as_it_ended
        self._named = names_by_owner(last_game.members)
        self._is_rematch = self._plan.bots_give_way = True
        self._plan.due = {member.key: member.guests for member in staying.members}
        for key in filter(self._mesh.linked.__contains__, stayers):
            self._kept.keep(key, stayers[key])

    def reopen(self, offer: Offer) -> None:
        """After a restart. Those who sat here have their seats kept, and need no code."""
        self._plan.due = {member.key: member.guests for member in offer.members}
        self._named = names_by_owner(offer.members)
        self._is_rematch = self._plan.bots_give_way = bool(offer.terms.score)
        for member in offer.members:
            if member.key != self._key:
                self._expected.add(member.key)
                self._welcome.append(member.key)
                self._kept.keep(member.key, member.nickname)

    @property
    def stage(self) -> Stage:
        return Stage.LOBBY

    def state(self, viewer: Viewer) -> states.Lobby:
        offer = (self._shown or self._offer())._replace(terms=self._terms)
        return states.Lobby(
            own=viewer.own,
            table=lobby_table(offer, viewer, self._away),
            is_host=viewer.guest is None,
            capacity=offer.capacity,
            waiting_for=offer.kept_for,
            deals_soon=self._deals_soon,
            deals_when_ready=self._deals is _Dealing.WHEN_READY,
            join_command=viewer.command("join"),
            other_addresses=viewer.addresses[1:],
        )

    @property
    def members(self) -> Sequence[Member]:
        return self._members

    @property
    def next_offer(self) -> Offer | None:
        return self._shown

    @property
    def keeper(self) -> bytes:
        return self._key

    async def run(self) -> Deal:
        self._mesh.keep_linked(())
        while True:
            self._changed.clear()
            for name in self._kept.free_the_silent(self._plan.awaited):
                self._report(Topic.ELSEWHERE.of(name))
            self._fill_seats()
            if (wait := self._make_offer()) == 0:
                break
            with suppress(TimeoutError):
                async with asyncio.timeout(wait or (SILENT_FOR if self._plan.awaited else None)):
                    await self._changed.wait()
            if self._gives_way_to and len(self._members) == 1:
                raise GivesWay(self._gives_way_to)
        self._dealing = True
        for key in self._standing:
            self._turn_away(key)
        offer = self._offer()
        return Deal(Opening.draw_up(offer.terms, offer.members), self._seed)

    def listing(self) -> TableInfo:
        terms, locked = self._terms, plain_code(self._options.code) is not None
        return TableInfo(terms.table, terms.room, self._plan.taken, terms.rules.name, locked)

    def admit(self, key: bytes) -> Admission:
        if key in self._removed or key == self._key:
            raise Refused(REMOVED if key in self._removed else TWIN)
        if key in self._welcome:
            return Admission.MEMBER
        if not self._plan.has_room_for(key):
            raise Refused(_FULL)
        return Admission.NEWCOMER

    def admit_watcher(self, key: bytes) -> Admission:
        if key in self._removed:
            raise Refused(REMOVED)
        return Admission.NEWCOMER

    def watchers_changed(self) -> None:
        queue = self._roster.seat_queue.queue
        near = {*self._mesh.linked, *self._expected, *(waiter.key for waiter in queue)}
        for gone in [key for key in self._plan.awaited if key not in near]:
            self._kept.free(gone)
            self._changed.set()
        self._fill_seats()

    def link_changed(self, key: bytes, up: bool) -> None:
        """Either way the seat is freed: a joiner asks again on each new link."""
        self._unseat(key)
        self._plan.wanted.pop(key, None)
        if up:
            self._standing.append(key)
            for oldest in self._standing[:-MAX_STANDING]:
                self._send_away(oldest, _CROWDED)
            return
        self._kept.free(key)
        if key not in self._welcome:
            self._mesh.forget(key)

    async def receive(self, key: bytes, data: bytes) -> None:
        if (kind := kind_of(data)) == "offer" and key in self._plan.awaited:
            self._meet_rival(key, decode(data, Lobby))
        if self._last_game and self._last_game.game_id in data:
            self._kept.hear_from(key)
        if kind not in JOINER_KINDS:
            return
        match decode(data, FromJoiner):
            case Sit() as sit if key in self._standing and not self._dealing:
                self._seat(Member(key, read_name(sit.nickname), sit.nonce), sit)
            case Sit(nickname, nonce) if not self._dealing:
                self._rename(Member(key, read_name(nickname), nonce))
            case Lend(names):
                self._plan.wanted[key] = read_guests(names)
                if self._may_speak(key):  # past that rate, it waits for the next change
                    self._changed.set()
            case Pick(guest, partner) if self._may_speak(key) and not self._dealing:
                with suppress(SpiteError):  # another has been quicker, as the next offer shows
                    self._pick(key, guest, partner)
            case Talk(text) if self._may_speak(key):
                self._relay(key, text)
            case WantsRematch() if self._may_speak(key):
                self._changed.set()  # they may have missed that the lobby is open

    def see_guests(self, guests: Guests) -> None:
        self._plan.wanted[self._key], self._away = guests.names, guests.away
        self._changed.set()

    def do(self, command: commands.Command, guest: str | None) -> None:
        terms = self._terms
        match command:
            case commands.SendChat(text):
                self._relay(self._key, as_said_by(guest, text))
                return
            case commands.Rename(nickname):
                self._members[0] = self._members[0]._replace(nickname=read_name(nickname))
            case commands.PickPartner(partner):
                self._pick(self._key, guest, partner)
            case commands.UseLineup(lineup):
                self._change(replace(terms, lineup=lineup))
            case commands.AddBot() if not self._plan.has_room_for(self._key):
                raise SpiteError("The table is full. Remove a player or a bot first.")
            case commands.AddBot(spec):
                self._plan.set_bots((*self._plan.bots, self._options.registry.get(spec).name))
            case commands.Remove(name):
                self._remove(name)
            case commands.Configure("seats", int(seats)):
                rules = with_room_for(terms.rules, SETTINGS["seats"].checked(seats))
                self._change(replace(terms, seats=seats, rules=rules))
            case commands.Configure(name, value):
                self._change(replace(terms, **{name: SETTINGS[name].checked(value)}))
            case commands.UseRules(rules):
                # Points that were won one way do not count towards a match that is scored another.
                old = terms.rules
                is_alike = (rules.points, rules.match_to) == (old.points, old.match_to)
                self._change(replace(terms, rules=rules, score=terms.score if is_alike else ()))
            case commands.NewMatch():
                self._terms = replace(terms, score=())
            case commands.Deal():
                self._deal()
            case _:
                command.refuse()
        self._changed.set()

    def _remove(self, name: str) -> None:
        seats, bots = seats_for(self._members), self._plan.bots
        if not (seat := next((n for n, each in enumerate(seats) if each.name == name), 0)):
            raise SpiteError("Choose another player who is at the table, or a bot.")
        peer, _, bot, guest = seats[seat]
        key = self._members[peer].key
        if bot:
            self._plan.set_bots(bots[: seat - 1] + bots[seat:])
        elif guest:
            self._plan.barred.add((key, guest))
        else:
            self._report(Topic.REMOVED.of(name))
            self._removed.add(key)
            self._kept.free(key)
            self._unseat(key)
            self._send_away(key, REMOVED)

    def _change(self, terms: Terms) -> None:
        """Only a new limit on the seats puts anyone out: new rules must hold all who are here."""
        is_new_limit = terms.seats != self._terms.seats or not self._is_rematch
        here = [*self._plan.seated, *(self._kept.names[key] for key in self._plan.awaited)]
        terms.lineup.check(terms.rules, here, terms.seats if is_new_limit else None)
        self._terms = terms
        for key in self._plan.make_room():
            self._turn_away(key)
            self._unseat(key)

    def _deal(self) -> None:
        """The first time, it waits for those whose seats are kept."""
        self._fill_seats()
        is_urgent = self._deals is not _Dealing.WHEN_FULL or not self._plan.awaited
        if self._plan.taken < 2 and is_urgent:
            raise SpiteError("A game needs two players. Wait for someone, or add a bot.")
        if is_urgent and self._misfit:
            raise SpiteError(self._misfit)
        self._deals = _Dealing.NOW if is_urgent else _Dealing.WHEN_READY

    def _pick(self, key: bytes, guest: str | None, partner: str) -> None:
        self._follow_names()
        lineup, seated = self._terms.lineup, self._plan.seated
        if not (self._terms.rules.partners and (name := self._plan.name_of(key, guest))):
            raise SpiteError(commands.PickPartner.refusal)
        if partner and (
            partner not in seated or lineup.partner_of(partner, seated) not in (None, name)
        ):
            raise SpiteError("That player has a partner already, or has gone.")
        self._terms = replace(self._terms, lineup=lineup.with_pair(name, partner, seated))
        self._changed.set()

    def _follow_names(self) -> None:
        """A stack and a partner stay with their player, however the names change."""
        before, here = self._named, names_by_owner(self._members)
        moved = {before[who]: new for who, new in here.items() if before.get(who, new) != new}
        taken = {new.casefold() for new in moved.values()}
        moved = {old: "" for old in before.values() if old.casefold() in taken} | moved
        lineup = self._terms.lineup.renamed(lambda name: moved.get(name, name))
        absent = {who: old for who, old in before.items() if old not in (*moved, *here.values())}
        self._named = {who: old for who, old in absent.items() if old in lineup.names} | here
        lineup = lineup.fitted_to(dict.fromkeys(self._plan.seated))
        if lineup != self._terms.lineup:
            self._terms = replace(self._terms, lineup=lineup)

    @property
    def _misfit(self) -> str:
        return self._terms.lineup.misfit(self._terms.rules, self._plan.seated)

    @property
    def _capacity(self) -> int | None:
        """A table's first game is dealt as soon as that many sit."""
        return None if self._is_rematch else self._terms.seats

    @property
    def _is_due(self) -> bool:
        is_ready = self._deals is _Dealing.WHEN_READY and not self._plan.awaited
        is_asked = is_ready or self._deals is _Dealing.NOW
        return (is_asked or self._plan.taken == self._capacity) and not self._misfit

    def _may_speak(self, key: bytes) -> bool:
        return key in self._plan.names and self._chat.setdefault(key, chat_allowance()).take()

    def _fill_seats(self) -> None:
        queue = self._roster.seat_queue.queue
        waiters = [waiter for waiter in queue if waiter.key not in self._removed]
        if not self._dealing and self._plan.fill(waiters, allows_guests=self._terms.lending):
            self._changed.set()
        for waiter in queue:
            if waiter.key in self._plan.awaited:
                self._roster.watcher_feed.tell(Called(), waiter.key)

    def _meet_rival(self, key: bytes, theirs: Lobby) -> None:
        """Each has opened the rematch while their link was down. The later gives way, if empty."""
        order = [member.key for member in self._last_game.members] if self._last_game else []
        if key not in order:
            return
        is_earlier = order.index(key) < order.index(self._key)
        if is_earlier and len(self._members) == 1:
            self._gives_way_to = key
            self._changed.set()
        elif is_earlier or len(theirs.members) > 1:
            self._report(Topic.OPENED_ANOTHER.of(self._kept.free(key)))
            self._changed.set()

    def _seat(self, member: Member, sit: Sit) -> None:
        if member.key in self._removed:
            self._send_away(member.key, REMOVED)
            return
        if not self._plan.has_room_for(member.key):
            self._turn_away(member.key)
            return
        self._standing.remove(member.key)
        self._members.append(member)
        has_played = sit.is_rematch and member.key in self._plan.due
        last_game = self._last_offer if has_played else None
        self._reading_times[member.key] = ReadingTime(
            member.key, last_game, is_attended=sit.is_attended
        )
        if member.key not in self._welcome:
            self._welcome.append(member.key)
        self._changed.set()

    def _rename(self, asked: Member) -> None:
        for index, old in enumerate(self._members):
            is_same = (old.key, old.nonce) == (asked.key, asked.nonce)
            if is_same and old.nickname != asked.nickname and self._may_speak(asked.key):
                self._members[index] = old._replace(nickname=asked.nickname)
                self._changed.set()

    def _unseat(self, key: bytes) -> None:
        self._standing = [other for other in self._standing if other != key]
        if not self._dealing:
            self._members[:] = [member for member in self._members if member.key != key]
            for kept in (self._chat, self._reading_times):
                kept.pop(key, None)
            if self._plan.taken + len(self._plan.awaited) < self._terms.rules.fewest_seats:
                self._deals = _Dealing.WHEN_FULL
            self._changed.set()

    def _turn_away(self, key: bytes) -> None:
        self._mesh.send(key, NoRoom())
        self._mesh.drop(key)

    def _send_away(self, key: bytes, why: str) -> None:
        self._mesh.send(key, Out(why))
        self._mesh.drop(key)

    def _relay(self, key: bytes, text: str) -> None:
        names = self._plan.names
        said, keys = Chat(names[key], clean(text)), [member.key for member in self._members]
        if key in keys:
            said = heard_from(seats_for(self._members), keys.index(key), text)
        if said.text:
            self._report(said)
            for listener in names:
                self._mesh.send(listener, Relayed(said.name, said.text))

    def _offer(self) -> Offer:
        kept_for = tuple(self._kept.names[key] for key in self._plan.awaited)
        return Offer(self._terms, tuple(self._members), self._capacity, kept_for)

    def _make_offer(self) -> float | None:
        """Gives the seconds until the deal, or None if it is not yet due."""
        self._follow_names()
        mesh, offer, now = self._mesh, self._offer(), clock.now()
        if is_due := self._is_due:
            offer = offer._replace(capacity=self._plan.taken)  # which tells joiners that it comes
        joiners = [member.key for member in offer.members[1:]]
        for key in [*joiners, *self._standing]:
            send_offer(mesh, offer, key, self.may_announce)
        shown = as_lobby(mesh, offer, self.may_announce)
        self._roster.watcher_feed.begin(shown, is_open=offer.terms.watchers)
        self._roster.look_again()
        if offer.guests_of(self._key):  # the host has chosen the terms, but its guests have not
            self._reading_times.setdefault(
                self._key, ReadingTime(self._key, self._last_offer, is_attended=False)
            )
        else:
            self._reading_times.pop(self._key, None)
        for reading_time in self._reading_times.values():
            reading_time.see(offer, now)
        wait = (
            max([now, *(reading_time.until for reading_time in self._reading_times.values())]) - now
        )
        news = news_between(self._shown, offer)
        self._shown, self._deals_soon = offer, is_due and wait > 0
        self._report(*news)
        return wait if is_due else None
