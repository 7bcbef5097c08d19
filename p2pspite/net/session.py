"""A player's time at a LAN table: a lobby, a game, and round again for each rematch."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from p2pspite.errors import SpiteError
from p2pspite.net.guest import GuestLobby
from p2pspite.net.identities import claim_identity
from p2pspite.net.journal import Cover, Journal, stored_bot
from p2pspite.net.lobby import HostLobby
from p2pspite.net.match import Match
from p2pspite.net.options import TableOptions
from p2pspite.net.venue import Venue
from p2pspite.protocol.opening import Opening
from p2pspite.rules import IllegalMove, Move, Rules
from p2pspite.session.base import Ending, Milestone, Session, Stage, TableState

Arrival = Callable[[Venue], Awaitable[Journal]]


class LanSession(Session):
    def __init__(self, options: TableOptions, arrive: Arrival, key: bytes | None = None) -> None:
        """`arrive` gets the player as far as a signed-up game. `key` names their identity."""
        autoplay = options.autoplay and options.registry.get(options.autoplay).name
        super().__init__(
            TableState(Stage.CONNECTING, options.rules, networked=True, autoplay=autoplay)
        )
        self._options = options
        self._arrive = arrive
        self._key = key
        self._venue: Venue | None = None
        self._closing = asyncio.Event()
        self._again = asyncio.Event()

    async def run(self) -> None:
        with claim_identity(self._key) as identity:
            self._venue = venue = Venue(self, identity, self._options)
            try:
                await _first_of(self._evening(venue), self._closing.wait())
            finally:
                await venue.close()

    def close(self) -> None:
        self._closing.set()

    def choose(self, move: Move) -> None:
        if not isinstance(match := self._occasion, Match):
            raise IllegalMove("The game has not started.")
        match.choose(move)

    def hold(self) -> None:
        self._match().hold()

    def vote(self, seats: tuple[int, ...]) -> None:
        self._match().vote(seats)

    def autoplay(self, bot: str | None) -> None:
        self.publish(autoplay=bot and self._options.registry.get(bot).name)
        if isinstance(match := self._occasion, Match):
            match.hand_over(self.state.autoplay)

    def leave(self) -> None:
        if isinstance(match := self._occasion, Match) and not match.ending:
            match.leave()
        else:
            self.close()

    def rematch(self) -> None:
        if not ((now := self._match().now) and now.result and self.state.stage is Stage.OVER):
            raise SpiteError("A rematch follows a game that was played to its end.")
        self._again.set()

    def say(self, text: str) -> None:
        if not isinstance(occasion := self._occasion, Match | HostLobby | GuestLobby):
            raise SpiteError("You are not at a table yet.")
        occasion.say(text)

    def add_bot(self, name: str) -> None:
        self._lobby().add_bot(name)

    def remove(self, chair: int) -> None:
        self._lobby().remove(chair)

    def configure(
        self, rules: Rules | None = None, pace: float | None = None, hints: bool | None = None
    ) -> None:
        self._lobby().configure(rules, pace, hints)

    def deal(self) -> None:
        self._lobby().deal()

    @property
    def _occasion(self) -> object:
        return getattr(self._venue, "occasion", None)

    def _match(self) -> Match:
        if not isinstance(match := self._occasion, Match):
            raise SpiteError("The game has not started.")
        return match

    def _lobby(self) -> HostLobby:
        if not isinstance(lobby := self._occasion, HostLobby):
            raise SpiteError("Only the host of a table can do that, before the deal.")
        return lobby

    async def _evening(self, venue: Venue) -> None:
        journal = await self._arrive(venue)
        while True:
            match = venue.occasion = Match(venue, journal)
            self._open(venue, match)
            try:
                await _first_of(self._play(venue, match), match.run())
            finally:
                if match.now and self.state.stage is not Stage.OVER:
                    with suppress(SpiteError):  # the journal holds it all anyway
                        await match.save_record()
                match.close()
            if not self._again.is_set():
                return
            self._again.clear()
            journal = sign_up(venue, await _reconvene(venue, match, journal.cover))

    def _open(self, venue: Venue, match: Match) -> None:
        opening, terms = match.opening, match.opening.terms
        if self.state.hosting:
            for key in match.keys:
                match.send_start(key)
        self.publish(
            Milestone({"event": "full"}),
            stage=Stage.DEALING,
            table=terms.table,
            rules=terms.rules,
            pace=terms.pace,
            hints=terms.hints,
            chairs=venue.chairs(opening.members, opening.sitters),
        )

    async def _play(self, venue: Venue, match: Match) -> None:
        if self.state.hosting:
            self.publish(hosting=False)
            await venue.announce(None)
        await asyncio.to_thread(venue.remember, match.opening.members)
        await match.wait_for(lambda: match.ending)
        ending = match.ending or Ending(None, "abandoned")
        if match.now and ending.winner is not None:
            peer, name, _ = match.now.sitters[ending.winner]
            venue.wins[match.keys[peer], name] += 1
        try:
            ending = replace(ending, record=await match.save_record())
        finally:
            self.publish(stage=Stage.OVER, ending=ending, awaited=(), votes=(), window_closes=None)
            match.show()
        await match.linger()
        await match.save_record()
        if ending.reason != "abandoned":
            await match.discard_journal()
        if not self._options.unattended and ending.reason != "left":
            await self._again.wait()


def sign_up(venue: Venue, opening: Opening) -> Journal:
    """Start the journal, which must exist before anything is signed."""
    options = venue.options
    own = next(member for member in opening.members if member.key == venue.key)
    bots = [stored_bot(options.registry.get(name)) for name in dict.fromkeys(own.bots)]
    place = (venue.mesh.port, options.interface, venue.may_announce)
    book = {member.key: venue.mesh.book.get(member.key, []) for member in opening.members}
    return Journal.create(Cover(opening.data, venue.key, int(time.time()), *place, bots), book)


async def _reconvene(venue: Venue, last: Match, cover: Cover) -> Opening:
    """The first player who is still here opens the next table, since the host is nobody special."""
    members = last.now.members if last.now else ()
    here = [last.keys[p] for p in members if last.keys[p] in {venue.key, *venue.mesh.linked}]
    if here[0] != venue.key:
        guest = venue.occasion = GuestLobby(venue, rematch=True)
        return await guest.run(here[0])
    venue.options.registry.entries.update(cover.bot_entries())
    bots = last.opening.members[last.me].bots
    seats = len(here) + len(bots)
    host = venue.occasion = HostLobby(venue, last.opening.terms, bots, seats if seats > 1 else None)
    return await host.run()


async def _first_of(*jobs: Awaitable[object]) -> None:
    """Run until one ends, then stop the rest and let them tidy up."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
