"""At a table with no seat: following its games, and perhaps waiting for one."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, kind_of
from p2pspite.common.shapes import decode, encode
from p2pspite.common.tasks import first_of, next_change
from p2pspite.common.text import clean, sentence
from p2pspite.lan.activity import Activity
from p2pspite.lan.find.finding import Joining
from p2pspite.lan.lobby.joiner import HOST_GONE_AFTER, REMOVED, SentAway, knock
from p2pspite.lan.lobby.messages import Lobby, Out
from p2pspite.lan.lobby.offering import learn_addresses, read_offer
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.network import Network
from p2pspite.lan.options import TableOptions
from p2pspite.lan.viewer import Viewer, holdup_of
from p2pspite.lan.watch.messages import (
    FEED_KINDS,
    NOBODY,
    Called,
    FromFeeder,
    Introduction,
    Missing,
    Moved,
    Showing,
    WatcherList,
)
from p2pspite.lan.watch.watched_game import WatchedGame
from p2pspite.net.addresses import Address
from p2pspite.net.dial import dial
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Link, LinkError, Refused, Role
from p2pspite.net.mesh import read_addresses
from p2pspite.protocol.wire.opening import Opening, read_name, seats_for
from p2pspite.session import commands, states
from p2pspite.session.news import Milestone, News, Notice, Report
from p2pspite.session.states import NO_HOLDUP, Stage

MAX_UNCHECKED = 32 << 20  # bytes read ahead, in case the players go before they are checked
STILL_FOR = 45.0  # then another player is tried, in case this one is holding the game back

_DIAL_TIME = 2.0
_REST, _LONG_REST = 0.5, 5.0
_AFTER_THE_END = 2.0


class Watching(Activity):
    """Follows a table from one player's feed, and turns to another when that fails."""

    def __init__(
        self, network: Network, options: TableOptions, report: Report, *, is_waiting: bool
    ) -> None:
        self.skips = b""  # a game that this player has just left
        self.is_for_one_game = options.unattended and not is_waiting
        self._mesh, self._transport = network.mesh, network.transport
        self._quota = network.quota
        self._options = options
        self._tell = report
        self._is_waiting = is_waiting
        self._is_quiet = options.unattended and is_waiting  # its events are of its own game only
        self.players: list[bytes] = []  # who can feed it, best first
        self._false: set[bytes] = set()
        self._sent_on_to = b""
        self._last_used: dict[bytes, float] = {}
        self._offer: Offer | None = None
        self._game: WatchedGame | None = None
        self._watcher_list = NOBODY
        self._is_dealt = self._has_lost_table = self._is_closed = self._is_done = False
        self._called_by: bytes | None = None
        self._link: Link | None = None

    @property
    def stage(self) -> Stage:
        return Stage.WATCHING if self._offer else Stage.FINDING

    def state(self, viewer: Viewer) -> states.State:
        if not (offer := self._offer):
            return viewer.finding("Connecting to the table.")
        game, line = self._game, [waiter.key for waiter in self._watcher_list.seat_queue.queue]
        now, ending = game and game.now, game.ending if game and not self._is_quiet else None
        if game:
            offer = offer._replace(terms=replace(offer.terms, score=game.score))
        own = viewer.own._replace(autoplay=None)
        stranger = replace(viewer, own=own, key=b"", watcher_list=self._watcher_list)
        seats = now.seats if now else seats_for(offer.members)
        place = line.index(viewer.key) + 1 if viewer.key in line else 0
        lost = viewer.problem or "Lost the link to the table. Trying its other players."
        lost = lost if self._has_lost_table and not ending else ""
        return states.Watching(
            own=own,
            table=stranger.table(offer, seats, game.presence if game else {}),
            trouble="The players have gone home." if self._is_closed else lost,
            view=now.public if now else None,
            ending=ending,
            holdup=holdup_of(now, None) if now and not ending else NO_HOLDUP,
            clock_left=game.clock.left if game else None,
            place_in_queue=place if self._is_waiting else None,
            is_out_of_sight=self._is_dealt and not now,
        )

    @property
    def misses_someone(self) -> bool:
        return self._has_lost_table

    async def run(self, table: Joining | Sequence[bytes]) -> bytes | None:
        """Follow a table that was found, or those players'. Gives the host who has a seat free."""
        try:
            link = None
            if isinstance(table, Joining):
                identity, code = self._mesh.identity, self._options.code
                link = await knock(identity, table, code, self._transport, Role.WATCHER)
                self._mesh.learn(link.key, table.addresses)
            self.players = [link.key] if link else [k for k in table if isinstance(k, bytes)]
            while not self._is_done and (link := link or await self._next_link()):
                await self._follow(link)
                link = None
            return self._called_by
        finally:
            if self._game:
                self._game.close()

    def admit(self, key: bytes) -> Admission:
        raise Refused("This player is watching a table.")

    def link_changed(self, key: bytes, up: bool) -> None:
        if up:
            self._mesh.drop(key)

    def do(self, command: commands.Command, guest: str | None) -> None:
        """A watcher who wants to play joins the queue."""
        if guest or not isinstance(command, commands.Rematch):
            raise SpiteError("You are watching, and have no seat.")
        if self._offer and self._offer.terms.tournament:
            raise SpiteError("A tournament's tables have no queue.")
        if not self._is_waiting:
            self._is_waiting = True
            if self._link:
                self._link.close()

    async def _next_link(self) -> Link | None:
        """Any player can feed a watcher, so the one that has just failed it is tried last."""
        started = clock.now()
        while True:
            keys = dict.fromkeys(filter(None, [self._sent_on_to, *self.players]))
            for key in sorted(keys, key=self._rank):
                if key not in self._false and (link := await self._dial(key)):
                    return link
            if not self._has_lost_table:
                self._has_lost_table = True
                self._report()
            is_late = clock.now() - started >= self._patience
            if (is_late and not self._shows_a_result) or set(self.players) <= self._false:
                break
            if is_late and not self._is_closed:
                self._is_closed = True
                self._report()
            await asyncio.sleep(_LONG_REST if is_late else _REST)
        if self._game and self.is_for_one_game:
            await self._game.finish()
            if self._game.ending:
                return None
        if self._false:
            raise SpiteError(
                "What the table sent does not hold, and no other player can be reached."
            )
        raise SpiteError("The table has closed: none of its players can be reached.")

    def _rank(self, key: bytes) -> tuple[bool, float]:
        """A waiter tries last one who is out of the game, whom the line's keeper may not hear."""
        game, is_out = self._game, False
        if self._is_waiting and game and game.now and not game.ending and key != self._sent_on_to:
            is_out = any(game.opening.members[peer].key == key for peer in game.now.gone)
        return is_out, self._last_used.get(key, 0.0)

    @property
    def _shows_a_result(self) -> bool:
        """To a person who only watches. It stays until they leave, or the table is back."""
        if not (self._game and self._game.ending) or self._game.opening.terms.tournament:
            return False
        return not (self._options.unattended or self._is_waiting)

    @property
    def _patience(self) -> float:
        """In the middle of a game, its players may all be about to resume."""
        if not (self._game and (now := self._game.now)):
            return HOST_GONE_AFTER
        if now.result or now.cheats.keys() & set(now.members):
            return _AFTER_THE_END if self.is_for_one_game else HOST_GONE_AFTER
        return max(HOST_GONE_AFTER, self._game.opening.terms.patience)

    def addresses_of(self, key: bytes) -> list[Address]:
        """Those announced come first, as the player may have moved."""
        known = [*self._transport.addresses_of(key), *self._mesh.book.get(key, [])]
        return [*dict.fromkeys(known)]

    async def _dial(self, key: bytes) -> Link | None:
        mesh, transport = self._mesh, self._transport
        if addresses := self.addresses_of(key):
            try:
                return await dial(
                    mesh.identity,
                    addresses,
                    key=key,
                    code=self._options.code,
                    role=Role.WATCHER,
                    connect=lambda to, is_wanted, _: transport.connect(to, is_wanted, _DIAL_TIME),
                )
            except SpiteError as refusal:
                if str(refusal) == REMOVED:
                    raise SentAway(REMOVED) from None
        return None

    async def _follow(self, link: Link) -> None:
        unchecked, arrived, size = deque[bytes | None](), asyncio.Event(), 0

        async def read_ahead() -> None:
            nonlocal size
            with suppress(LinkError):
                while True:
                    unchecked.append(data := await link.receive_frame())
                    size += len(data) + 64
                    arrived.set()
                    while size > MAX_UNCHECKED:
                        await asyncio.sleep(_REST)
            unchecked.append(None)
            arrived.set()
            await asyncio.Future()

        async def check() -> None:
            nonlocal size
            seen, since = self._progress(), clock.now()
            while True:
                if seen != (progress := self._progress()) or progress is None:
                    seen, since = progress, clock.now()
                if clock.now() - since > STILL_FOR:
                    return None
                if not unchecked:
                    await next_change(arrived, STILL_FOR / 4)
                elif (data := unchecked.popleft()) is None:
                    return await asyncio.sleep(_REST / 5)
                else:
                    size -= len(data) + 64
                    if not await self._take(link.key, data):
                        return None

        self._link = link
        link.send_frame(encode(Introduction(read_name(self._options.nickname), self._is_waiting)))
        try:
            await first_of(read_ahead(), check())
        except Malformed as fault:
            self._false.add(link.key)
            self._report(Notice(f"A player sent {sentence(str(fault))} Trying another."))
        finally:
            link.close()
            self._last_used = {k: at for k, at in self._last_used.items() if k in self.players}
            self._last_used[link.key] = clock.now()

    def _progress(self) -> object:
        """None while there is nothing to wait for."""
        if not self._game:
            return None if self._offer else ()
        return None if self._game.ending else self._game.now and self._game.now.position

    async def _take(self, feeder: bytes, data: bytes) -> bool:
        """Gives whether to stay with this feeder."""
        self._has_lost_table = self._is_closed = False
        if kind_of(data) in FEED_KINDS:
            if self._game:
                await self._game.take(data)
                self._is_done = self.is_for_one_game and self._game.is_complete
            return not self._is_done
        match message := decode(data, FromFeeder):
            case Showing():
                await self._show_game(feeder, message)
            case Lobby():
                await self._show_lobby(feeder, message)
            case Missing(holdup) if self._game:
                self._game.note_holdup(holdup)
            case WatcherList():
                self._watcher_list = message.cleaned()
            case Moved(host, addresses):
                self._send_on_to(host)
                self._mesh.learn(host, read_addresses(addresses))
                await asyncio.sleep(_REST / 5)
                return False
            case Called() if self._is_waiting:
                self._called_by, self._is_done = feeder, True
            case Out(why):
                raise SentAway(clean(why) or "The table sent you away.")
        self._report()
        return not self._is_done

    async def _show_game(self, feeder: bytes, showing: Showing) -> None:
        opening = Opening(showing.opening)
        self._meet(feeder, Offer.of(opening), showing.addresses)
        if self._game and self._game.opening.game_id == opening.game_id:
            return
        if await self._end_game():
            self._drop_game()
            self._offer, self._is_dealt = Offer.of(opening), True
            self.may_announce = showing.may_announce
            if showing.is_fed and opening.allows_watchers and opening.game_id != self.skips:
                await self._quota.take()
                self._game = WatchedGame(opening, self._options.record, self._report)

    async def _show_lobby(self, feeder: bytes, lobby: Lobby) -> None:
        self._meet(feeder, offer := read_offer(lobby), lobby.addresses)
        self.may_announce = lobby.may_announce
        # The last game's result stays on the screen until the next is dealt.
        if await self._end_game() and not (self._game and self._game.ending):
            self._drop_game()
            self._offer, self._is_dealt = offer, False

    async def _end_game(self) -> bool:
        """Gives whether to go on to what comes next."""
        if self._game:
            await self._game.finish()
            self._is_done = self.is_for_one_game and self._game.ending is not None
        return not self._is_done

    def _drop_game(self) -> None:
        if self._game:
            self._game.close()
        self._game = None

    def _send_on_to(self, host: bytes) -> None:
        if self._sent_on_to not in self.players:
            self._mesh.forget(self._sent_on_to)
        self._sent_on_to = host
        self._last_used.pop(host, None)

    def _meet(self, feeder: bytes, offer: Offer, addresses: object) -> None:
        keys = [member.key for member in offer.members]
        if feeder not in keys:
            raise Malformed("a table at which it has no seat")
        learn_addresses(self._mesh, offer.members, addresses)
        for gone in set(self.players) - set(keys):
            self._mesh.forget(gone)
        self.players = [key for key in keys if key != self._mesh.identity.key]
        if feeder == self._sent_on_to:
            self._sent_on_to = b""

    def _report(self, *news: News) -> None:
        self._tell(*(item for item in news if not (self._is_quiet and isinstance(item, Milestone))))
