"""Where a player is, on the LAN: which stage can follow which, and the activity in progress.

| Stage | Waits for | Until |
|---|---|---|
| finding | A table, or its host's first word | A time-out |
| lobby | Players, or the host's deal | The host is lost for 20 s, or the player goes |
| rejoining | Any other player of the game | The player goes; with no person, the patience |
| dealing, playing | Whoever the screen names | A vote, or the player goes |
| watching | The next move, or a seat | No player is reached for 20 s; in a game, for its patience |
| between games | The player; then whoever opens the rematch | That one is lost for 20 s |
| standings | The tournament's next round | The player goes |

Every other way out is a SpiteError or an Ending, whose words say what happened.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from p2pspite.common.tasks import first_of
from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import Activity
from p2pspite.lan.find.finding import Finding
from p2pspite.lan.lending.guests import Guests
from p2pspite.lan.met_players import MetPlayers
from p2pspite.lan.network import LOOK_EVERY, Network
from p2pspite.lan.options import TableOptions
from p2pspite.lan.viewer import Viewer, typed_addresses
from p2pspite.lan.watch.messages import NOBODY
from p2pspite.net.transport import Transport
from p2pspite.protocol.wire.opening import read_name
from p2pspite.session import commands
from p2pspite.session.news import Chat, News, Report, Topic
from p2pspite.session.states import Stage, State
from p2pspite.session.table import Own, Setup

_CHAT_KEPT = 100  # lines
_ENDED = {Stage.WATCHING, Stage.BETWEEN_GAMES}
# Any stage can also give way to the standings.
NEXT_STAGES = {
    Stage.FINDING: {Stage.LOBBY, Stage.REJOINING, Stage.WATCHING},
    Stage.LOBBY: {Stage.DEALING, Stage.FINDING},
    Stage.REJOINING: {Stage.DEALING, Stage.PLAYING, *_ENDED},
    Stage.DEALING: {Stage.PLAYING, *_ENDED},
    Stage.PLAYING: _ENDED,
    Stage.WATCHING: {Stage.BETWEEN_GAMES, Stage.FINDING},
    Stage.BETWEEN_GAMES: {Stage.LOBBY, Stage.FINDING},
    Stage.STANDINGS: {Stage.FINDING, Stage.DEALING, Stage.REJOINING},
}

_Activity = TypeVar("_Activity", bound=Activity)
_Found = TypeVar("_Found")


class GuestSeat(NamedTuple):
    """Where a guest sits: at their lender's peer, or in a tournament at one of their own."""

    life: "Lifecycle"
    name: str | None  # by which that peer knows them; None if it is theirs
    course: Callable[[], Awaitable[None]] = asyncio.Future  # what it takes to keep them there


class Lifecycle:
    """One peer, from stage to stage. It passes commands to the activity, and news to its people.

    `visit.py` is the way through a table's stages, and a tournament has a way of its own.
    """

    def __init__(self, options: TableOptions, doing: str, lender: str = "") -> None:
        """`doing` is what it does first. It has a `lender` if its own player is a guest."""
        self.activity: Activity = Finding(doing)
        self.stage = Stage.FINDING
        self.options, self.lender = options, lender
        self.autoplay = options.autoplay
        self.met_players = MetPlayers(b"")
        self.guests = Guests()
        self.evening = ""  # the id under which the table and its guests are kept
        self.chat: deque[Chat] = deque(maxlen=_CHAT_KEPT)
        self.has_left = False  # for good, as against quitting
        self.listeners: list[Report] = []
        self._viewers: dict[str | None, Viewer] = {}
        self._transport = options.transport(options.interface)
        self._network: Network | None = None
        self._closing = asyncio.Event()

    # Its people. Each goes by their name as a guest, or is None for its own player.

    def state(self, guest: str | None) -> State:
        if guest not in self._viewers:
            self._viewers[guest] = self._viewer(guest)
        return self.activity.state(self._viewers[guest])

    def do(self, command: commands.Command, guest: str | None) -> None:
        admit = self.options.registry.admit
        match command:
            case commands.Autoplay(None) if self.guests.take_back(guest):
                self.people_changed()
            case commands.HandOver():
                self.activity.do(command, guest)
                self.people_changed()
            case commands.Autoplay(bot) if guest:
                self.guests.autoplay[guest] = bot and admit(bot, is_public=False)
                self.people_changed()
            case commands.Autoplay(bot):
                self._hand_over(bot)
            case commands.Attend(is_here):
                self.guests.attend(guest, is_here)
                self.people_changed()
            case commands.Leave():
                if not self.activity.leave():
                    self.has_left = True
                    self.close()
            case commands.Rename(nickname):
                self.activity.do(command, guest)
                self.options = replace(self.options, nickname=nickname)
            case commands.AddBot(spec):
                self._ask_for_more(commands.AddBot(admit(spec)))
            case commands.Rematch() | commands.NewMatch() | commands.HostCommand() if not guest:
                self._ask_for_more(command)
            case _:
                self.activity.do(command, guest)

    def seat_for(self, guest: str) -> GuestSeat:
        return GuestSeat(self, guest)

    def lent_seats(self, *, with_those_gone: bool = False) -> tuple[str, ...]:
        """The guests who have hands in play, which nobody else may be shown."""
        return (*self.activity.guests_in_play, *self.guests.taken)

    def lose_guest(self, name: str) -> None:
        self.guests.remove(name)
        self.people_changed()
        if self.stage is Stage.PLAYING and name in self.activity.guests_in_play:
            self.report(Topic.GUEST_LEFT.of(self.activity.name_of(name), is_shared=True))

    def people_changed(self) -> None:
        self.activity.see_guests(self.guests)
        if self._network:
            self._network.roster.look_again()
        self.report()

    def report(self, *news: News) -> None:
        """Anything may have changed."""
        if (stage := self.activity.stage) not in {
            self.stage,
            *NEXT_STAGES[self.stage],
            Stage.STANDINGS,
        }:
            raise RuntimeError(f"no way is declared from `{self.stage}` to `{stage}`")
        self.stage = stage
        self._viewers.clear()
        if self._network:
            self._network.advertise()
            self._network.roster.guests = self._guests_who_may_sit()
        self._tell(*news, *self.met_players.greet(self.activity.members))

    def show(self, *news: News) -> None:
        """The game has moved on. Unless that is to a new stage, nothing else has changed."""
        (self._tell if self.activity.stage is self.stage else self.report)(*news)

    def _guests_who_may_sit(self) -> tuple[str, ...]:
        """In a tournament each has a table of their own."""
        names = () if self.options.in_tournament else self.guests.names
        return names if names and self.state(None).table.settings.lending else ()

    def _tell(self, *news: News) -> None:
        self.chat += (item for item in news if isinstance(item, Chat))
        for listener in tuple(self.listeners):
            if listener in self.listeners:  # an earlier one may have closed it
                listener(*news)

    def _viewer(self, guest: str | None) -> Viewer:
        network, transport, options = self._network, self._transport, self.options
        taker = self.guests.playing_for(guest)
        if guest is None:
            own = Own(
                Setup.LAN, taker or self.autoplay, self.guests.names, self._lending_id, self.lender
            )
        else:
            bot = taker or self.guests.autoplay.get(guest)
            own = Own(Setup.LAN, bot, self.guests.names, lender=read_name(options.nickname))
        return Viewer(
            own,
            network.mesh.identity.key if network else b"",
            guest,
            options.rules,
            typed_addresses(transport.hosts, network.mesh.port)
            if network and not own.lender
            else (),
            options.code,
            transport.problem,
            self.met_players.warnings,
            network.roster.watcher_list if network else NOBODY,
        )

    @property
    def _lending_id(self) -> str:
        """Nothing would bring back one who only watches, so their guests must not wait for that."""
        return "" if self.stage is Stage.WATCHING else self.evening

    def _ask_for_more(self, command: commands.Command) -> None:
        """A bot that was called in during a game was for that game."""
        self.activity.do(command, None)
        if self.stage is not Stage.LOBBY and not self.options.autoplay:
            self._hand_over(None)

    def _hand_over(self, bot: str | None) -> None:
        self.autoplay = bot and self.options.registry.admit(bot, is_public=False)
        self.activity.hand_over(self.autoplay)
        self.report()

    # Its course

    async def until_closed(self, course: Awaitable[None]) -> None:
        await first_of(course, self._closing.wait())

    def close(self) -> None:
        self._closing.set()

    async def find(self, search: Callable[[Transport], Awaitable[_Found]]) -> _Found:
        """Each search has a time-out of its own."""

        async def follow_addresses() -> _Found:
            while True:
                await asyncio.sleep(LOOK_EVERY)
                await self._transport.follow_addresses()
                self.report()

        try:
            return await first_of(search(self._transport), follow_addresses())
        finally:
            await self._transport.close()

    async def online(self, identity: Identity, work: Callable[[Network], Awaitable[None]]) -> None:
        options = self.options
        self._transport, self.met_players = (
            options.transport(options.interface),
            MetPlayers(identity.key),
        )
        network = Network(identity, self._transport, options.code, lambda: self.activity)
        self._network = network
        self._hand_over(self.autoplay)
        try:
            await first_of(work(network), network.keep_up(self.report))
        finally:
            await network.close()

    def enter(self, activity: _Activity, *, may_announce: bool | None = None) -> _Activity:
        """It uses mDNS if the last one did, unless it is told."""
        before, self.activity = self.activity, activity
        activity.may_announce = before.may_announce if may_announce is None else may_announce
        activity.see_guests(self.guests)
        activity.hand_over(self.autoplay)
        self._viewers.clear()
        if self._network:
            self._network.roster.look_again()
        return activity
