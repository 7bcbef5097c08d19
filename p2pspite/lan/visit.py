"""A player's time at one table: arriving, its games, and the waits between them."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from secrets import token_hex

from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.shapes import decode
from p2pspite.crypto.identity import fingerprint
from p2pspite.lan.between.evening import EveningKeeper
from p2pspite.lan.between.result import AtResult
from p2pspite.lan.find.finding import (
    Arrival,
    Finding,
    Hosting,
    Joining,
    Looking,
    Rejoining,
    Returning,
)
from p2pspite.lan.find.unfinished import take_up
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.game.playing import InPlay
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.lobby.host import GivesWay, HostLobby
from p2pspite.lan.lobby.joiner import HostGone, JoinerLobby, SentAway, Unseated
from p2pspite.lan.lobby.messages import Lobby
from p2pspite.lan.lobby.offering import learn_addresses, read_offer
from p2pspite.lan.lobby.offers import Deal, Offer
from p2pspite.lan.network import Network
from p2pspite.lan.options import TableOptions
from p2pspite.lan.watch.watching import Watching
from p2pspite.net.addresses import Address
from p2pspite.net.dial import probe
from p2pspite.net.link import LinkError, Refused, WrongCode
from p2pspite.net.listener import PortTaken
from p2pspite.net.table_code import plain_code
from p2pspite.net.table_info import Listed
from p2pspite.net.transport import Transport
from p2pspite.protocol.wire.opening import Member, Opening, Terms
from p2pspite.protocol.wire.score import champion
from p2pspite.session.news import Milestone, Notice
from p2pspite.session.states import Stage
from p2pspite.storage.evenings import Evening
from p2pspite.storage.home import StorageError
from p2pspite.storage.identities import claim_identity
from p2pspite.storage.journal import Journal, Port, SeatSetup

_LOOKS_FOR_EACH, _LOOK_AGAIN_AFTER = 3, 1.0
Search = Callable[[Transport], Awaitable[Arrival]]


async def visit_table(life: Lifecycle, search: Search) -> None:
    arrival = await life.find(search)
    with ExitStack() as held:
        if isinstance(arrival, Rejoining):
            game, setup, identity = take_up(arrival.games, held)
            arrival = arrival._replace(games=[game])
            life.options = _as_before(life.options, setup, Opening(setup.opening).members)
        elif isinstance(arrival, Returning):
            identity = held.enter_context(claim_identity(arrival.stored.key))
            members = read_offer(decode(arrival.stored.lobby, Lobby)).members
            life.options = _as_before(life.options, arrival.stored, members)
        else:
            identity = held.enter_context(claim_identity())
        await life.online(identity, lambda network: Visit(life, network).go_round(arrival))


class Visit:
    """Takes a player through a table's stages, from arriving to going."""

    def __init__(self, life: Lifecycle, network: Network) -> None:
        self._life = life
        self._network = network
        self._mesh = network.mesh
        self._report = life.report
        self._evening = EveningKeeper(life, network)

    async def go_round(self, arrival: Arrival) -> None:
        with self._evening.keeping():
            await self._go_round(arrival)

    async def _go_round(self, arrival: Arrival) -> None:
        deal: Deal | None
        if not isinstance(arrival, Rejoining):
            self._life.evening = arrival.id if isinstance(arrival, Returning) else token_hex(4)
        match arrival:
            case Returning():
                deal = await self._return(arrival.stored)
            case Hosting():
                deal = await self._host(arrival)
            case Joining():
                deal = await self._join_or_wait(arrival)
            case Looking(table):
                deal = await self._stand_by(table, is_waiting=False)
            case Rejoining(games, hint):
                deal = await self._reconvene(
                    await self.play(await self._rejoin(games[0].path, hint))
                )
        while deal:
            deal = await self._reconvene(await self.play(self.start_game(deal)))

    async def play(self, game: LanGame) -> AtResult | None:
        """Through a game that has been entered. Gives its result, if a rematch follows."""
        life, last = self._life, None

        async def course() -> None:
            nonlocal last
            await asyncio.to_thread(life.met_players.remember, game.opening.members)
            ending = await game.ending()
            try:
                ending = replace(ending, record=await game.keep_record())  # before it is shown
            finally:
                barred, roster = life.met_players.removed, self._network.roster
                result = life.enter(AtResult(game, ending, roster, barred, self._report))
                self._report(*result.first_news)
            last = result if await result.run() else None

        await game.run(course, life.activity.may_announce)
        return last

    def start_game(self, deal: Deal) -> LanGame:
        """The journal comes first: it must exist before anything is signed."""
        life, mesh, opening = self._life, self._mesh, deal.opening
        own = next(member for member in opening.members if member.key == mesh.identity.key)
        bots = dict.fromkeys(filter(None, (*own.bots, life.autoplay)))
        life.guests.start_afresh()
        setup = SeatSetup(
            opening=opening.data,
            key=own.key,
            started=int(time.time()),
            port=mesh.port,
            interface=life.options.interface,
            announce=life.activity.may_announce,
            code=(plain_code(life.options.code) or b"").decode() or None,
            bots=[life.options.registry.get(name).stored() for name in bots],
            evening=life.evening,
        )
        book = {member.key: mesh.book.get(member.key, []) for member in opening.members}
        return self._enter_game(Journal.create(setup, deal.seed, book))

    def take_up_game(self, journal: Journal, hint: Address | None = None) -> LanGame:
        book = journal.book()
        for member in Opening(journal.setup.opening).members:
            known = [*filter(None, [hint]), *self._mesh.book.get(member.key, [])]
            self._mesh.learn(member.key, [*known, *book.get(member.key, [])])
        return self._enter_game(journal, may_announce=self._life.options.announce)

    async def _host(self, hosting: Hosting) -> Deal:
        life, options = self._life, self._life.options
        lobby = HostLobby(self._network, options, life.met_players.removed, self._report, *hosting)
        life.enter(lobby, may_announce=options.announce)
        await self._listen(options.port)
        return await lobby.run()

    async def _return(self, stored: Evening) -> Deal | None:
        """To where the other players now are. If none of them has a table, this one opens it."""
        life, own = self._life, self._mesh.identity.key
        offer = read_offer(lobby := decode(stored.lobby, Lobby))
        learn_addresses(self._mesh, offer.members, lobby.addresses)
        self._evening.take_up()
        await self._listen_again(stored.port)
        life.options = replace(life.options, waits=True)
        place = [member.key for member in offer.members].index(own)
        for _ in range(1 + place * _LOOKS_FOR_EACH):  # if all are back at once, the first opens it
            if found := await self._find_the_others(offer):
                try:
                    return await self._join_or_wait(found)
                except (SentAway, StorageError):
                    raise
                except SpiteError as lost:
                    life.enter(Finding("Opening your table."))
                    self._report(Notice(str(lost)))
                    break
        bots = next(member.bots for member in offer.members if member.key == own)
        terms, removed = _for_the_next_game(offer.terms), life.met_players.removed
        host = HostLobby(self._network, life.options, removed, self._report, terms, bots)
        life.enter(host, may_announce=life.options.announce).reopen(offer)
        return await host.run()

    async def _find_the_others(self, offer: Offer) -> Joining | None:
        """One of those players who lists a table of that name."""
        connect = self._network.transport.connect
        for key in (each.key for each in offer.members if each.key != self._mesh.identity.key):
            with suppress(LinkError):
                if addresses := self._mesh.book.get(key):
                    whose, kind = fingerprint(key), Listed.PLAYING
                    *_, info = await probe(addresses, fingerprint=whose, connect=connect, kind=kind)
                    if info.table == offer.terms.table:
                        return Joining(addresses)
        await asyncio.sleep(_LOOK_AGAIN_AFTER if offer.members[1:] else 0)
        return None

    async def _join(self, joining: Joining) -> Deal:
        options = self._life.options
        lobby = self._life.enter(
            JoinerLobby(
                self._mesh, options.nickname, self._report, is_attended=not options.unattended
            )
        )
        if not self._mesh.port:
            await self._listen(options.port)
        self._report()
        return await lobby.call(joining, options.code, self._network.transport)

    async def _join_or_wait(self, joining: Joining) -> Deal | None:
        options = self._life.options
        try:
            return await self._join(joining)
        except (Refused, SentAway) as refusal:
            had_a_seat = self._life.stage is Stage.LOBBY and not options.unattended
            is_unseated = isinstance(refusal, Unseated) and had_a_seat
            if isinstance(refusal, WrongCode) or not (options.waits or is_unseated):
                raise
            try:
                return await self._stand_by(joining, is_waiting=True)
            except WrongCode:
                raise
            except LinkError:  # the first refusal says more
                raise refusal from None

    async def _stand_by(
        self, table: Joining | Sequence[bytes], *, is_waiting: bool, skips: bytes = b""
    ) -> Deal | None:
        """Watch until a seat comes, if one is asked for."""
        while True:
            self._network.stand_up()
            watching = Watching(
                self._network, self._life.options, self._report, is_waiting=is_waiting
            )
            self._life.enter(watching).skips = skips
            self._report()
            if not (host := await watching.run(table)):
                return None
            try:
                return await self._join(Joining(watching.addresses_of(host)))
            except (LinkError, Unseated, HostGone) as lost:
                self._report(Notice(f"That seat is gone. {lost}"))
                table, is_waiting = [host, *watching.players], True

    async def _rejoin(self, path: Path, hint: Address | None) -> LanGame:
        journal = Journal(path)
        port = journal.port()
        game = self.take_up_game(journal, hint)
        try:
            self._life.evening = game.evening
            self._evening.take_up()
            await self._listen_again(port)
            journal.append([Port(self._mesh.port)])
        except BaseException:
            game.close()
            raise
        if game.opening.terms.tournament:
            self._report(
                Notice("This game is a tournament's. After it: `p2pspite tournament join`.")
            )
        return game

    async def _reconvene(self, last: AtResult | None) -> Deal | None:
        """Take a seat for the next game, or else wait for the one after."""
        if not last:
            return None
        if last.has_a_seat_next:
            with suppress(Unseated):
                return await self._sit_again(last)
        players = [each.key for each in last.members if each.key != self._mesh.identity.key]
        return await self._stand_by(players, is_waiting=True, skips=last.game.opening.game_id)

    async def _sit_again(self, last: AtResult) -> Deal:
        """Join the first of the last game's players who opens a lobby, or else open it."""
        life, ended = self._life, last.offer
        conveners, stayers = last.rematch.conveners(), last.rematch.stayers()
        terms, bots = _for_the_next_game(ended.terms), ended.members[last.game.me].bots
        ended, staying = ended._replace(terms=terms), last.next_offer
        while True:
            for key, name in conveners.items():
                if key in self._mesh.linked:
                    lobby = JoinerLobby(self._mesh, life.options.nickname, self._report, ended)
                    try:
                        return await life.enter(lobby).run(key, name)
                    except HostGone as gone:
                        self._report(Notice(gone.what_happened))
            host = HostLobby(
                self._network, life.options, life.met_players.removed, self._report, terms, bots
            )
            life.enter(host).follow(last.game.opening, ended, staying, stayers)
            while last.for_the_lobby:
                try:
                    host.do(last.for_the_lobby.pop(0), None)
                except SpiteError as refusal:
                    self._report(Notice(str(refusal)))
            try:
                return await host.run()
            except GivesWay as other:
                conveners = {other.key: stayers.get(other.key, "the host")}

    def _enter_game(self, journal: Journal, *, may_announce: bool | None = None) -> LanGame:
        life = self._life
        game = LanGame(journal, self._network, life.options, life.show)
        life.enter(InPlay(game, life.met_players.removed, self._report), may_announce=may_announce)
        return game

    async def _listen_again(self, port: int) -> None:
        try:
            await self._listen(self._life.options.port or port)
        except PortTaken:
            if self._life.options.port:
                raise
            await self._listen(0)

    async def _listen(self, port: int) -> None:
        await self._network.listen(port)
        self._report(Milestone({"event": "listening", "port": self._mesh.port}))


def _for_the_next_game(terms: Terms) -> Terms:
    return replace(terms, score=()) if champion(terms.score, terms.rules) else terms


def _as_before(
    options: TableOptions, setup: SeatSetup | Evening, members: Sequence[Member]
) -> TableOptions:
    """The choices that the game began with, where the player has not made new ones."""
    interface = options.interface
    if interface is None and setup.interface:
        with suppress(UsageError):  # the machine has moved to another network
            options.transport(setup.interface)
            interface = setup.interface
    options.registry.restore(setup.bots)
    return replace(
        options,
        nickname=next(member.nickname for member in members if member.key == setup.key),
        code=setup.code,
        interface=interface,
        announce=options.announce and setup.announce,
    )
