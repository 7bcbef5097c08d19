"""At a game's result: its score, its last keys, and the wish for another."""

import asyncio
from collections.abc import Collection
from dataclasses import replace

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.lan.between.rematch import Rematch
from p2pspite.lan.between.seat_queue import key_of
from p2pspite.lan.chat import as_said_by
from p2pspite.lan.game.at_game import AtGame
from p2pspite.lan.game.driver import DiscardJournal
from p2pspite.lan.game.endings import time_to_linger
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.lending.guests import Guests
from p2pspite.lan.lobby.messages import Talk
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.viewer import Viewer
from p2pspite.lan.watch.feeding import feed
from p2pspite.lan.watch.roster import WatcherRoster
from p2pspite.protocol.wire.opening import seat_of
from p2pspite.protocol.wire.score import champion, score_after
from p2pspite.rules import Reason
from p2pspite.session import commands, states
from p2pspite.session.news import Notice, Report, Topic
from p2pspite.session.states import Stage
from p2pspite.session.table import UNCONFIRMED, Ending


class AtResult(AtGame):
    """The activity from the ending to the next lobby. One who was voted off watches the rest."""

    def __init__(
        self,
        game: LanGame,
        ending: Ending,
        roster: WatcherRoster,
        barred: Collection[bytes],
        report: Report,
    ) -> None:
        super().__init__(game, barred, report)
        self.offer = game.offer  # with the score as the game leaves it
        self.rematch = Rematch(game, roster, report)
        self.for_the_lobby: list[commands.Command] = []  # if this player opens it
        self._ending, self._roster, self._guests = ending, roster, Guests()
        self._is_scored = False
        self._wants_rematch = asyncio.Event()
        self._is_the_last = game.options.unattended or bool(game.opening.terms.tournament)
        self._has_a_next = ending.allows_rematch and not self._is_the_last
        self.first_news = self._take_in_the_result()

    @property
    def stage(self) -> Stage:
        goes_on = self._ending.reason is Reason.REMOVED and not self._is_scored
        return Stage.WATCHING if goes_on else Stage.BETWEEN_GAMES

    @property
    def next_host(self) -> bytes | None:
        return self.rematch.open_lobby

    @property
    def next_offer(self) -> Offer:
        """Less the guests who give way."""
        out = self.rematch.giving_way()
        members = (
            each._replace(guests=tuple(n for n in each.guests if key_of(each.key, n) not in out))
            for each in self.offer.members
        )
        return self.offer._replace(members=tuple(members))

    @property
    def misses_someone(self) -> bool:
        return bool(self.rematch.awaited)

    @property
    def has_a_seat_next(self) -> bool:
        return self._has_a_next and not self.rematch.gives_way

    @property
    def _opens_next(self) -> bool:
        return self.has_a_seat_next and not self.rematch.conveners()

    async def run(self) -> bool:
        """Gives whether a rematch follows."""
        await first_of(self._wind_up(), self._follow_the_node())
        return self._wants_rematch.is_set()

    def state(self, viewer: Viewer) -> states.State:
        game, ending = self.game, self._ending
        seat = seat_of(game.seats, game.me, viewer.guest)
        own, table, view = viewer.own, self._table(viewer, self.offer), self._view(seat)
        if seat is None or self.stage is Stage.WATCHING:
            is_hidden = seat is None and not table.settings.watchers
            return states.Watching(
                own=own, table=table, view=view, ending=ending, is_out_of_sight=is_hidden
            )
        giving_way = self.rematch.giving_way() if self._has_a_next else []
        names = {key_of(game.keys[s.peer], s.guest): s.name for s in game.seats if not s.bot}
        guests = (s.name for s in game.seats if s.peer == game.me and s.guest in self._guests.ready)
        return states.Ended(
            own=own,
            table=table,
            view=view,
            ending=ending,
            is_host=self._opens_next and viewer.guest is None,
            ready=(*self.rematch.ready, *guests),
            next_host=self.rematch.awaited or "",
            giving_way=tuple(names[key] for key in giving_way),
            gives_way=key_of(viewer.key, viewer.guest) in giving_way,
        )

    def do(self, command: commands.Command, guest: str | None) -> None:
        game, terms = self.game, self.offer.terms
        match command:
            case commands.SendChat(text) if lobby := self.rematch.open_lobby:
                self._mesh.send(lobby, Talk(as_said_by(guest, text)))
            case commands.SendChat(text):
                game.say(text, guest)
            case commands.Rematch() | commands.NewMatch() if terms.tournament:
                raise SpiteError("A tournament's games have no rematch.")
            case commands.Rematch() if guest:
                if guest not in self._guests.ready:  # the lender decides, and is shown who is
                    self._guests.ready.add(guest)
                    self._report(Topic.WANTS_REMATCH.of(self.name_of(guest), is_shared=True))
            case commands.Remove() if self._opens_next:
                raise SpiteError("Open the next game first.")
            case commands.Rematch() if self._has_a_next or self._ending.reason is Reason.REMOVED:
                self._ask_for_another()
            case commands.NewMatch() if self._has_a_next and champion(terms.score, terms.rules):
                self._wants_rematch.set()
            case commands.NewMatch() | commands.HostCommand() if self._opens_next:
                self._ask_for_another()
                self.for_the_lobby.append(command)
            case commands.NewMatch():
                commands.HostCommand().refuse()
            case _:
                command.refuse()

    def see_guests(self, guests: Guests) -> None:
        guests.taken.clear()  # a seat is handed over for one game
        super().see_guests(guests)
        self._guests = guests

    def watchers_changed(self) -> None:
        self.rematch.watchers_changed()

    def link_changed(self, key: bytes, up: bool) -> None:
        self.rematch.link_changed(key)
        super().link_changed(key, up)

    def _hear_of_a_lobby(self, peer: int, data: bytes) -> None:
        self.rematch.receive(peer, data)
        self._roster.look_again()

    def _why_no_seat(self, peer: int) -> str:
        return "This table is between games. Join again once its host has opened the next one."

    def _ask_for_another(self) -> None:
        if winner := champion(self.offer.terms.score, self.offer.terms.rules):
            raise commands.match_is_won(winner)
        self._wants_rematch.set()

    async def _wind_up(self) -> None:
        game, reason = self.game, self._ending.reason
        await self._linger()
        await feed(self._roster.watcher_feed, game.opening, game.driver)
        await game.keep_record()  # it grows as keys come in
        if reason is not Reason.ABANDONED:
            await game.driver.submit(DiscardJournal())
        if not self._is_the_last and reason is not Reason.LEFT:
            await self._wants_rematch.wait()
            if self._ending.allows_rematch:
                await self.rematch.ask()

    async def _linger(self) -> None:
        """For the others to hear of the end, and to hand over their keys."""
        game, start = self.game, clock.now()
        while now := game.driver.now:
            gone = {peer for peer, key in enumerate(game.keys) if key in self._mesh.said_goodbye}
            if clock.now() - start >= time_to_linger(now, gone | game.attendance.elsewhere()):
                return
            await game.driver.changed()

    async def _follow_the_node(self) -> None:
        while True:
            await self.game.driver.changed()
            before = self._ending, self._is_scored
            news = self._take_in_the_result()
            if (self._ending, self._is_scored) != before:
                self._report(*news)

    def _take_in_the_result(self) -> list[Notice]:
        """The score, and whatever is learnt late."""
        game, now, news = self.game, self.game.driver.now, []
        if not (now and now.result):
            return []
        if self._ending.message == UNCONFIRMED and now.is_confirmed:
            self._ending = replace(self._ending, message="", confirmed=True)
            news.append(Topic.CONFIRMED.of())
        if not self._is_scored:
            self._is_scored, terms, winners = True, self.offer.terms, now.result.winners
            score = score_after(terms.score, game.opening.scorers(now.seats), winners, now.points)
            self.offer = self.offer._replace(terms=replace(terms, score=score))
            won = [now.seats[seat] for seat in winners]
            self.rematch.winners = [key_of(game.keys[s.peer], s.guest) for s in won if not s.bot]
            if won and self._ending.reason is Reason.REMOVED:
                news.append(Topic.WON_WITHOUT_YOU.of(" with ".join(seat.name for seat in won)))
        return news
