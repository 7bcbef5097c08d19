"""One peer's way through a tournament. This is all of an entrant that touches `lan/`."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import Wakeup, first_of
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.identity import Identity
from p2pspite.lan.find.finding import SEARCH_TIME
from p2pspite.lan.find.unfinished import UnfinishedGame, forget, unfinished_games
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.lobby import offers
from p2pspite.lan.network import Network
from p2pspite.lan.visit import Visit
from p2pspite.lan.watch.watching import Watching
from p2pspite.net.addresses import Address
from p2pspite.net.link import Role
from p2pspite.protocol.commands import RuleOut
from p2pspite.protocol.log.keying import new_seed
from p2pspite.protocol.wire.opening import Opening, read_name
from p2pspite.rules import Reason
from p2pspite.session.news import Milestone, Notice
from p2pspite.session.states import Stage
from p2pspite.storage.home import StorageError, writing
from p2pspite.storage.journal import Journal, journal_path
from p2pspite.storage.lan_record import records_of
from p2pspite.tournament.entrant import machine
from p2pspite.tournament.entrant.contacts import Contacts
from p2pspite.tournament.entrant.machine import Do, GiveUp, HandIn, Part, Play, Watch
from p2pspite.tournament.entrant.resting import Resting
from p2pspite.tournament.entrant.ticket import Ticket, forget_ticket, read_ticket
from p2pspite.tournament.links.messages import Endorsement, Seated
from p2pspite.tournament.links.relay import PlayerRelay
from p2pspite.tournament.log.entries import Request
from p2pspite.tournament.results.store import TournamentStore

Hint = Callable[[], Sequence[Address]]  # where the organiser may be

_RULED = "The organiser has ruled on this game, so your part in it is over."


class Entrant:
    """Carries out what an `EntrantMachine` decides, with the network, the disk and the games."""

    def __init__(
        self, life: Lifecycle, store: TournamentStore, me: Identity, hint: Hint, part: Part
    ) -> None:
        self.part, self.hint, self.key = part, hint, me.key
        self.contacts: Contacts | None = None
        self._life, self._store, self._log, self._me = life, store, store.log, me
        older = games_in(store.log.id, me.key) if store.log.began_as_version_1 else []
        begun = {opening.terms.round: opening.data for _, opening in reversed(older)}
        name, is_unattended = read_name(life.options.nickname), life.options.unattended
        time_to_read = 0.0 if is_unattended else offers.TIME_TO_READ
        setup = machine.Setup(name, is_unattended, time_to_read, SEARCH_TIME, begun)
        self._machine = machine.EntrantMachine(store, me, part, setup)
        self._ticket: Ticket | None = None
        self._game: LanGame | None = None
        self._wakeup = Wakeup()

    @property
    def number(self) -> int | None:
        return self._machine.number

    async def run(self, network: Network) -> None:
        life, options = self._life, self._life.options
        self.contacts = contacts = Contacts(
            network.mesh, network.transport, self._store, options.code, self.hint, self._wake
        )
        network.doors[Role.ENTRANT], network.is_searching = contacts.door, contacts.misses_someone
        network.announces = options.announce
        life.enter(Resting(self._log.terms), may_announce=options.announce)
        await network.listen(0 if self.part.is_organisers else options.port)
        if not self.part.is_organisers:
            life.report(Milestone({"event": "listening", "port": network.mesh.port}))
        if self._machine.plays:
            try:
                self._ticket = read_ticket(self._store.folder, self.key)
            except SpiteError as damage:
                life.report(Notice(str(damage)))
            self._store_ticket(self._ticket.seed if self._ticket else new_seed())
        while missed := self._machine.missed_game():  # before anyone can ask for its record
            await self._hand_in_old(missed)
        with self._store.telling(self._wake):
            await first_of(contacts.run(), self._obey(network, contacts))

    def watch(self, table: int) -> None:
        self._machine.watch(table)
        self._wake()

    def stop_watching(self) -> None:
        self._machine.stop_watching()
        self._wake()

    def leave(self) -> None:
        """The tournament, and any game of it."""
        if self._machine.leave():
            self._life.activity.leave()
        self._wake()

    def _wake(self) -> None:
        self._wakeup.wake()
        self._life.report()

    async def _obey(self, network: Network, contacts: Contacts) -> None:
        """Until the machine says to stop. At a table it runs anew, beside the game."""
        life = self._life
        while not self._store.fault:
            life.met_players.bots = {each.key for each in self._log.entrants if each.is_bot}
            nonce = self._ticket.nonce if self._ticket else b""
            for decision in self._machine.step(clock.now(), contacts.links(), nonce):
                match decision:
                    case Request() | Seated() | Endorsement():
                        contacts.tell_organiser(decision)
                    case Play() | Watch():
                        await self._go_to_table(decision, network, contacts)
                    case HandIn():
                        await self._hand_in_old(decision)
                    case RuleOut():
                        assert self._game, "it is at a table"
                        self._game.driver.submit(decision)
                    case Do.OVERRULE:
                        assert self._game, "it is at a table"
                        self._game.is_overruled = True
                    case Do.NEW_SEED:
                        self._store_ticket(new_seed())
                    case Do.FORGET_TICKET:
                        forget_ticket(self._store.folder, self.key)
                    case Do.FORGET_GAMES:
                        self._forget_games()
                    case Do.STOP:
                        return
                    case GiveUp():
                        raise decision
                    case _:
                        life.report(decision)
            await self._wakeup.wait_until(self._machine.deadline)
        raise self._store.fault

    async def _go_to_table(self, plan: Play | Watch, network: Network, contacts: Contacts) -> None:
        life = self._life
        contacts.learn_addresses()
        try:
            if isinstance(plan, Play):
                await self._play(plan.deal, network, contacts)
            else:
                watching = Watching(network, life.options, life.report, is_waiting=False)
                life.enter(watching).is_for_one_game = False
                life.report()
                await first_of(watching.run(plan.players), self._obey(network, contacts))
        except (StorageError, GiveUp):
            raise
        except SpiteError as error:  # it costs this game, and not the tournament
            life.report(Notice(str(error)))
        finally:
            self._game = contacts.relay = None
        self._machine.stand_up()
        life.enter(Resting(self._log.terms))
        self._wake()

    async def _play(self, deal: Opening, network: Network, contacts: Contacts) -> None:
        if not (game := self._sit_down(deal, visit := Visit(self._life, network))):
            await self._hand_in(HandIn(deal.game_id))
            return
        self._game, contacts.relay = game, PlayerRelay(deal.game_id, game.driver)
        try:
            await first_of(
                self._run(visit, game), self._note_moves(game), self._obey(network, contacts)
            )
        finally:
            network.stand_up()
        await self._hand_in(HandIn(deal.game_id))
        if self._life.activity.stage not in (Stage.WATCHING, Stage.BETWEEN_GAMES):  # no ending
            fields = {"event": "result", "winner": None, "reason": Reason.ABANDONED, "digest": None}
            result = Milestone(fields | {"confirmed": False, "message": _RULED})
            self._life.report(result, Notice(_RULED))

    def _sit_down(self, deal: Opening, visit: Visit) -> LanGame | None:
        """Take up its journal, or begin one if the deal has the ticket's nonce."""
        ticket, game = self._ticket, None
        assert ticket, "whoever plays has one"
        is_mine = any((m.key, m.nonce) == (ticket.key, ticket.nonce) for m in deal.members)
        if (journal := journal_path(deal.game_id, ticket.key)).exists():
            game = visit.take_up_game(Journal(journal))
        elif is_mine and deal.version == NEWEST:
            game = visit.start_game(offers.Deal(deal, ticket.seed))
        try:
            if ticket.nonce in self._log.nonces:  # before anything is signed
                self._store_ticket(new_seed())
        except SpiteError:
            if game:
                game.close()
            raise
        return game

    async def _run(self, visit: Visit, game: LanGame) -> None:
        await visit.play(game)
        await self._hand_in(HandIn(game.opening.game_id, is_closed=False))
        if self._machine.plays and not self._life.options.unattended:
            pause = machine.RESULT_SHOWN_FOR * game.opening.terms.pace
            await asyncio.sleep(min(pause, machine.TIME_TO_FINISH / 2))

    async def _note_moves(self, game: LanGame) -> None:
        position = None
        while True:
            if position != (position := (await game.driver.changed()).position):
                self._machine.note_move(clock.now())

    def _store_ticket(self, seed: bytes) -> None:
        options, before = self._life.options, self._ticket.addresses if self._ticket else ()
        addresses = (self.contacts and self.contacts.of_the_organiser()) or before
        ticket = Ticket(self.key, seed, options.code, options.announce, addresses)
        ticket.write(self._store.folder)
        self._ticket = ticket
        self._wakeup.wake()

    async def _hand_in(self, which: HandIn) -> None:
        """Whatever the game came to: even a ruling may have to give way to it."""
        if which.is_closed:
            self._forget_games(only=which.game)
        for record in records_of(which.game):
            with writing(record):
                data = record.read_bytes()
            await self._store.add_record(data)

    async def _hand_in_old(self, which: HandIn) -> None:
        try:
            await self._hand_in(which)
        except StorageError as error:  # an old file must not cost the live game
            self._life.report(Notice(str(error)))

    def _forget_games(self, only: bytes | None = None) -> None:
        """Those that will never go on. Their records are kept."""
        for game, opening in games_in(self._log.id, self.key):
            if only in (None, opening.game_id):
                with suppress(SpiteError):  # it is tried again at the end
                    forget(game, self._me)


def games_in(tournament: bytes, key: bytes) -> list[tuple[UnfinishedGame, Opening]]:
    """That player's journals from it."""
    own = (game for game in unfinished_games() if game.setup and game.setup.key == key)
    return [(g, g.opening) for g in own if g.opening and g.tournament == tournament]
