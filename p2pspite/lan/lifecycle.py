"""A player's time at a LAN table: which stage can follow which, and the way through them.

| Stage | Waits for | Until |
|---|---|---|
| finding | A table, or its host's first word | A time-out |
| lobby | Players, or the host's deal | The host is lost for 20 s, or the player goes |
| rejoining | Any other player of the game | The player goes; with no person, the patience |
| dealing, playing | Whoever the screen names | A vote, or the player goes |
| watching | The end of the game | The player goes |
| between games | The player; then whoever opens the rematch | That one is lost for 20 s |

Every other way out is a SpiteError or an Ending, whose words say what happened.
"""

import asyncio
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TypeVar

from p2pspite.bots.registry import BotEntry
from p2pspite.common.errors import UsageError
from p2pspite.common.tasks import first_of
from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import Activity
from p2pspite.lan.company import Company
from p2pspite.lan.facts import OwnFacts
from p2pspite.lan.finding import Arrival, Finding, Hosting, Joining, Rejoining
from p2pspite.lan.guest_lobby import GuestLobby, HostGone
from p2pspite.lan.host_lobby import GivesWay, HostLobby
from p2pspite.lan.lan_game import LanGame
from p2pspite.lan.network import LOOK_EVERY, Network
from p2pspite.lan.offers import Deal
from p2pspite.lan.options import TableOptions
from p2pspite.lan.unfinished import take_up
from p2pspite.net.listener import PortTaken
from p2pspite.net.table_code import plain_code
from p2pspite.protocol.opening import Opening
from p2pspite.session.news import Milestone, News, Notice, Report
from p2pspite.session.table_state import Stage
from p2pspite.storage.identities import claim_identity
from p2pspite.storage.journal import Journal, Port, SeatSetup

_ENDED = {Stage.WATCHING, Stage.BETWEEN_GAMES}
NEXT_STAGES = {
    Stage.FINDING: {Stage.LOBBY, Stage.REJOINING},
    Stage.LOBBY: {Stage.DEALING, Stage.FINDING},
    Stage.REJOINING: {Stage.DEALING, Stage.PLAYING, *_ENDED},
    Stage.DEALING: {Stage.PLAYING, *_ENDED},
    Stage.PLAYING: _ENDED,
    Stage.WATCHING: {Stage.BETWEEN_GAMES},
    Stage.BETWEEN_GAMES: {Stage.LOBBY, Stage.FINDING},
}

_Activity = TypeVar("_Activity", bound=Activity)


class Lifecycle:
    def __init__(self, options: TableOptions, finding: Finding, on_change: Report) -> None:
        self.activity: Activity = finding
        self.stage = Stage.FINDING
        self._finding = finding
        self._options = options
        self._on_change = on_change
        self._autoplay = options.autoplay
        self._transport = options.transport(options.interface)
        self._network: Network | None = None
        self._company = Company(b"")

    def own_facts(self) -> OwnFacts:
        mesh = self._network.mesh if self._network else None
        return OwnFacts(
            self._options.rules,
            self._autoplay,
            mesh.identity.key if mesh else b"",
            self._options.code,
            tuple(self._transport.hosts),
            mesh.port if mesh else 0,
            self._transport.problem,
            self._company.wins,
            self._company.warnings,
        )

    def hand_over(self, bot: str | None) -> None:
        self._autoplay = bot and self._options.registry.get(bot).name
        self.activity.hand_over(self._autoplay)
        self._report()

    def ask_for_rematch(self) -> None:
        self.activity.ask_for_rematch()
        if not self._options.autoplay:  # a bot that was called in during a game was for that game
            self.hand_over(None)

    async def run(self) -> None:
        arrival = await self._find()
        with ExitStack() as held:
            if isinstance(arrival, Rejoining):
                game, setup, identity = take_up(arrival.games, held)
                arrival = arrival._replace(games=[game])
                self._options = _as_before(self._options, setup)
            else:
                identity = held.enter_context(claim_identity())
            network = self._connect(identity)
            try:
                await first_of(self._go_round(arrival, network), network.keep_up(self._report))
            finally:
                await network.close()

    async def _find(self) -> Arrival:
        async def follow_addresses() -> Arrival:
            while True:
                await asyncio.sleep(LOOK_EVERY)
                await self._transport.follow_addresses()
                self._report()

        try:
            return await first_of(self._finding.search(self._transport), follow_addresses())
        finally:
            await self._transport.close()

    def _connect(self, identity: Identity) -> Network:
        options = self._options
        self._transport, self._company = options.transport(options.interface), Company(identity.key)
        self._network = Network(identity, self._transport, options.code, lambda: self.activity)
        self.hand_over(self._autoplay)
        return self._network

    async def _go_round(self, arrival: Arrival, network: Network) -> None:
        match arrival:
            case Hosting():
                game = self._start_game(await self._host(arrival, network), network)
            case Joining():
                game = self._start_game(await self._join(arrival, network), network)
            case Rejoining():
                game = await self._rejoin(arrival, network)
        while await game.run():
            game = self._start_game(await self._reconvene(game, network), network)

    async def _host(self, hosting: Hosting, network: Network) -> Deal:
        options = self._options
        lobby = HostLobby(network.mesh, options, self._company.removed, self._report, *hosting)
        lobby.capacity, lobby.may_announce = options.seats, options.announce
        self.activity = lobby
        await self._listen(network, options.port)
        return await lobby.run()

    async def _join(self, joining: Joining, network: Network) -> Deal:
        self.activity = lobby = GuestLobby(network.mesh, self._options.nickname, self._report)
        await self._listen(network, self._options.port)
        return await lobby.call(joining, self._options.code, self._transport)

    async def _rejoin(self, rejoining: Rejoining, network: Network) -> LanGame:
        journal, wanted = Journal(rejoining.games[0].path), self._options.port
        book, port = journal.book(), journal.port()
        for member in Opening(journal.setup.opening).members:
            known = book.get(member.key, [])
            network.mesh.learn(member.key, [*filter(None, [rejoining.hint]), *known])
        game = self._enter_game(journal, network, self._options.announce)
        try:
            try:
                await self._listen(network, wanted or port)
            except PortTaken:
                if wanted:
                    raise
                await self._listen(network, 0)
            journal.append([Port(network.mesh.port)])
        except BaseException:
            game.close()
            raise
        return game

    async def _reconvene(self, last: LanGame, network: Network) -> Deal:
        """Join the first of the last game's players who opens a lobby, or else open it."""
        mesh, options = network.mesh, self._options
        conveners, expected = last.rematch.conveners(), last.rematch.others_here()
        while True:
            for key, name in conveners.items():
                if key in mesh.linked:
                    guest = GuestLobby(mesh, options.nickname, self._report, last.opening)
                    try:
                        return await self._follow(guest, last).run(key, name)
                    except HostGone as gone:
                        self._report(Notice(gone.what_happened))
            terms, bots = last.opening.terms, last.opening.members[last.me].bots
            host = HostLobby(mesh, options, self._company.removed, self._report, terms, bots)
            host.keep_seats_for(expected, last.opening)
            try:
                return await self._follow(host, last).run()
            except GivesWay as other:
                conveners = {other.key: expected[other.key]}

    def _follow(self, lobby: _Activity, last: LanGame) -> _Activity:
        lobby.may_announce, self.activity = last.may_announce, lobby
        return lobby

    def _start_game(self, deal: Deal, network: Network) -> LanGame:
        """The journal comes first: it must exist before anything is signed."""
        options, mesh, may_announce = self._options, network.mesh, self.activity.may_announce
        opening = deal.opening
        own = next(member for member in opening.members if member.key == mesh.identity.key)
        bots = dict.fromkeys(filter(None, (*own.bots, self._autoplay)))
        setup = SeatSetup(
            opening=opening.data,
            key=own.key,
            started=int(time.time()),
            port=mesh.port,
            interface=options.interface,
            announce=may_announce,
            code=(plain_code(options.code) or b"").decode() or None,
            bots=[options.registry.get(name).stored() for name in bots],
        )
        book = {member.key: mesh.book.get(member.key, []) for member in opening.members}
        return self._enter_game(Journal.create(setup, deal.seed, book), network, may_announce)

    def _enter_game(self, journal: Journal, network: Network, may_announce: bool) -> LanGame:
        self.activity = game = LanGame(
            journal, network.mesh, network.archive, self._company, self._options, self._report
        )
        game.may_announce = may_announce
        game.hand_over(self._autoplay)
        return game

    async def _listen(self, network: Network, port: int) -> None:
        await network.listen(port)
        self._report(Milestone({"event": "listening", "port": network.mesh.port}))

    def _report(self, *news: News) -> None:
        """Every change passes through here on its way to the screen."""
        if (stage := self.activity.stage) is not self.stage:
            if stage not in NEXT_STAGES[self.stage]:
                raise RuntimeError(f"no way is declared from `{self.stage}` to `{stage}`")
            self.stage = stage
        if self._network:
            self._network.advertise()
        self._on_change(*news, *self._company.greet(self.activity.members))


def _as_before(options: TableOptions, setup: SeatSetup) -> TableOptions:
    """The choices that the game began with, where the player has not made new ones."""
    interface = options.interface
    if interface is None and setup.interface:
        with suppress(UsageError):  # the machine has moved to another network
            options.transport(setup.interface)
            interface = setup.interface
    members = Opening(setup.opening).members
    return replace(
        options,
        nickname=next(member.nickname for member in members if member.key == setup.key),
        registry=options.registry.with_fallbacks(map(BotEntry.from_stored, setup.bots)),
        code=setup.code,
        interface=interface,
        announce=options.announce and setup.announce,
    )
