"""One game at a LAN table: its node, run over the mesh, from the signed opening to its record."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import kind_of
from p2pspite.common.tasks import first_of
from p2pspite.common.text import clean
from p2pspite.lan.chat import as_said_by
from p2pspite.lan.game.attendance import Attendance
from p2pspite.lan.game.away import AwayList
from p2pspite.lan.game.commentary import Commentary
from p2pspite.lan.game.completion import look_for_record
from p2pspite.lan.game.driver import Driver, restore_node
from p2pspite.lan.game.endings import EndingWatch, holding_up
from p2pspite.lan.game.turns import Turns
from p2pspite.lan.lending.guests import DOZES_AFTER, Guests
from p2pspite.lan.lobby.messages import NoRoom
from p2pspite.lan.lobby.offering import send_start
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.network import Network
from p2pspite.lan.options import TableOptions
from p2pspite.lan.viewer import lending_id
from p2pspite.lan.watch.feeding import keep_feeding
from p2pspite.net.link import OtherProtocol
from p2pspite.protocol import commands
from p2pspite.protocol.events import Recorded
from p2pspite.protocol.snapshot import Snapshot, Status
from p2pspite.protocol.wire.opening import Opening, Seat, read_name, seat_of
from p2pspite.session.news import Chat, Milestone, News, Notice, Report, Topic
from p2pspite.session.table import Ending, Presence
from p2pspite.storage.holdups import note_holdup
from p2pspite.storage.journal import Addresses, ChatLine, Journal
from p2pspite.storage.lan_record import copy_record
from p2pspite.storage.record_index import keep_checked

HEARTBEAT = 0.5
MAX_CHAT_KEPT = 2000  # lines in a journal
_CALLED_TWIN_FOR = 1.0  # time for another player to take the link, if this one lies


class LanGame:
    """Runs one game's node, and shows each snapshot. It knows nothing of the next game."""

    def __init__(
        self, journal: Journal, network: Network, options: TableOptions, show: Report
    ) -> None:
        self.opening = opening = Opening(journal.setup.opening)
        self.offer, self.options = Offer.of(opening), options
        self.keys = [member.key for member in opening.members]
        self.mesh = mesh = network.mesh
        self.me = self.keys.index(mesh.identity.key)
        self.evening = journal.setup.evening or lending_id(opening.game_id, mesh.identity.key)
        make_node = partial(restore_node, mesh.identity, journal)
        self.attendance = Attendance(opening, mesh, lambda job: self.driver.submit(job))
        self.driver: Driver = Driver(make_node, journal, self.attendance.send, self._on_snapshot)
        is_ranked = options.unattended and options.in_tournament
        self.turns = Turns(self.driver.submit, self.me, opening.terms, options.registry, is_ranked)
        self.away = AwayList(opening, self.me, mesh)
        # In a tournament it is the organiser who gives up on a player.
        gives_up = options.unattended and not options.in_tournament
        self.end = EndingWatch(opening, is_unattended=gives_up)
        self.is_overruled = False  # by a tournament's organiser
        self.is_rejoining, self.began = journal.resumed, clock.now()
        self.players: tuple[int, ...] = ()  # the peers who are still in, and are kept linked
        self.presence: Mapping[int, Presence] = {}
        self._journal, self._network, self._show = journal, network, show
        self._copy = options.record
        self._commentary = Commentary(opening, self.me)
        self.guests = Guests()
        self._chat = journal.chat()
        self._shuffles = 0
        self._awake_at = clock.now()  # when the table last waited for no absent guest

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self.driver.now.seats if self.driver.now else self.opening.seats

    @property
    def shuffle_progress(self) -> tuple[int, int] | None:
        now = self.driver.now
        return (
            (self._shuffles - now.shuffles_left, self._shuffles) if now and self._shuffles else None
        )

    def others_here(self) -> dict[bytes, str]:
        """The names of the other players who are linked, in joining order."""
        names = {self.keys[peer]: self.opening.name_of(peer) for peer in sorted(self.players)}
        return {key: name for key, name in names.items() if key in self.mesh.linked}

    async def run(self, course: Callable[[], Awaitable[None]], may_announce: bool) -> None:
        """For as long as `course` lasts."""
        network, opening, driver = self._network, self.opening, self.driver
        try:
            if not self._journal.resumed:
                self._open(may_announce)
            said = (Chat(read_name(line.name), clean(line.text)) for line in self._chat)
            self._show(Milestone({"event": "full"}), *said)
            completing = look_for_record(opening, network.archive, self.attendance, driver)
            watchers = network.roster.watcher_feed
            feeding = keep_feeding(watchers, opening, driver, self.mesh, may_announce)
            await first_of(course(), driver.run(), self._beat(), completing, feeding)
        finally:
            self.close()

    async def ending(self) -> Ending:
        while not (ending := self.end.ending):
            await self.driver.changed()
        return ending

    async def keep_record(self) -> Path:
        return self._keep(await self.driver.record())

    def close(self) -> None:
        if (now := self.driver.now) and (self.end.ending or not self.is_rejoining):
            note_holdup(self.opening.game_id, self.me, now.position.parent, self._to_blame(now))
        self.turns.close()
        record = self.driver.close()
        self._journal.close()
        if record:
            with suppress(SpiteError):  # the journal holds it all anyway
                self._keep(record)

    def link_changed(self, key: bytes, up: bool) -> None:
        if key not in self.keys:
            if up:
                self._send_away(key)
            return
        peer = self.keys.index(key)
        if isinstance(refusal := self.mesh.refusals.get(key), OtherProtocol):
            self._show(Notice(f"No link to {self.opening.name_of(peer)}. {refusal}"))
        self.away.forget(peer)
        if up:
            self.driver.submit(Addresses(key, self.mesh.book.get(key, [])))
        self.attendance.link_changed(peer, up)

    async def receive(self, peer: int, data: bytes) -> None:
        if kind_of(data) == "away":
            self.away.hear(peer, data)
        elif (link := self.attendance.link_for(peer, data)) is not None and not (
            self.driver.now and peer in self.driver.now.cheats
        ):
            await self.driver.receive(link, data)

    def say(self, text: str, guest: str | None) -> None:
        if clean(text):
            self.driver.submit(commands.SendChat(time.time_ns() // 1000, as_said_by(guest, text)))

    def hand_over(self, bot: str | None) -> None:
        self.turns.hand_over(bot)
        self.driver.submit(commands.VoteByItself(bot is not None))

    def see_guests(self, guests: Guests) -> None:
        self.guests = guests
        people = (None, *guests.names)
        self.away.set_own({n for n in people if (guests.playing_for(n) or n) in guests.away})
        for name in self.opening.members[self.me].guests:
            self.turns.hand_over(guests.bot_for(name), name)
        self.turns.see_taken({each.seat: guests.bot_for(n) for n, each in guests.taken.items()})

    def seat_for(self, guest: str | None) -> int | None:
        """The seat that one of this program's people has, or has taken over."""
        taken = self.guests.taken.get(guest or "")
        return taken.seat if taken else seat_of(self.seats, self.me, guest)

    def _guests_at(self, seat: int | None) -> list[str]:
        """Whoever plays it is last."""
        sitting = (n for n in self.guests.names if seat is not None and self.seat_for(n) == seat)
        return sorted(sitting, key=self.guests.taken.__contains__)

    def _mind_the_away(self) -> None:
        """A locked phone holds the table up once, and briefly."""
        now, guests = self.driver.now, self.guests
        on_turn = [s for s in (now.window[-1:] if now else ()) if self.turns.may_choose(s)]
        awaited = [name for seat in on_turn for name in self._guests_at(seat)[-1:]]
        if not guests.away.intersection(awaited):
            self._awake_at = clock.now()
        elif clock.now() - self._awake_at > DOZES_AFTER:
            guests.dozing.update(awaited)
            self.see_guests(guests)
            self._show(Topic.DOZES.of(*awaited, is_shared=True))

    def _open(self, may_announce: bool) -> None:
        for key in sorted(self.mesh.linked - set(self.keys)):
            self._send_away(key)
        if self.me == 0:
            for key in self.keys[1:]:
                send_start(self.mesh, self.opening, key, may_announce)
        self.attendance.take_from_lobby()
        self._network.roster.note_deal(self.opening)

    async def _beat(self) -> None:
        twin_since: float | None = None
        while True:
            await asyncio.sleep(HEARTBEAT)
            # In a tournament, going on an opponent's word would lose the game.
            if not self.mesh.called_twin or self.mesh.linked or self.options.in_tournament:
                twin_since = None
            elif twin_since is None:
                twin_since = clock.now()
            elif clock.now() - twin_since > _CALLED_TWIN_FOR:
                raise SpiteError("Another copy of p2pspite is playing this seat. Use that one.")
            self.away.repeat()
            self._mind_the_away()
            if self.driver.now:
                self.driver.submit(commands.Tick())

    def _on_snapshot(self, now: Snapshot) -> None:
        if now.status is Status.KEY_LOST:
            raise self._journal.lost_key()
        # A player who is out keeps its links: over them it may hear of an epoch that has kept it.
        if now.members != self.players and (self.me in now.members or not self.players):
            self.mesh.keep_linked([self.keys[peer] for peer in now.members], eager=not self.players)
            self.players = now.members
            self._network.roster.look_again()
        self.is_rejoining &= now.status is Status.CATCHING_UP
        self._shuffles = now.shuffles_left and max(self._shuffles, now.shuffles_left)
        self.presence = self.attendance.presence(now)
        self.turns.update(now)
        self.end.see(now)
        news = self._commentary.on(now, self.presence)
        for seat, events in now.events.items():
            for name in self._guests_at(seat):
                self.guests.tell(name, events)
        for guest, notice in self.turns.notices():
            if guest:
                self.guests.tell(guest, [notice])
            else:
                news.append(notice)
        self._keep_chat(news)
        self._show(*news)

    def _keep_chat(self, news: list[News]) -> None:
        for item in news:
            if isinstance(item, Chat) and len(self._chat) < MAX_CHAT_KEPT:
                self._chat.append(line := ChatLine(item.name, item.text))
                self.driver.submit(line)

    def _to_blame(self, now: Snapshot) -> frozenset[int] | None:
        """For the game's stopping here. None if it has a result."""
        is_on_turn = any(map(self.turns.may_choose, now.views.keys() & now.window[-1:]))
        has_quit = not (self.end.ending or self.is_overruled or now.lost)
        walks_away = is_on_turn and (has_quit or now.is_overdue)
        return None if now.result else frozenset({self.me}) if walks_away else holding_up(now)

    def _keep(self, record: Recorded) -> Path:
        path = keep_checked(self._journal.setup.record_name, record)
        if (asked := self._copy) and (written := copy_record(asked, record.data)) != asked:
            self._copy = written
            self._show(Notice(f"Another program has {asked} open, so the copy is {written}."))
        return path

    def _send_away(self, key: bytes) -> None:
        self.mesh.send(key, NoRoom())
        self.mesh.drop(key)
