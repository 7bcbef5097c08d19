"""One game at a LAN table, from the signed opening to its record."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from p2pspite import home
from p2pspite.bots.registry import BotEntry
from p2pspite.errors import SpiteError
from p2pspite.net.absences import Absences
from p2pspite.net.driver import Driver, Outgoing
from p2pspite.net.endings import ending_of
from p2pspite.net.journal import Journal, Record
from p2pspite.net.link import Refused
from p2pspite.net.listener import Admission
from p2pspite.net.lobby import address_list
from p2pspite.net.mesh import Message
from p2pspite.net.presenter import Presenter
from p2pspite.net.snapshot import Snapshot
from p2pspite.net.turns import Turns
from p2pspite.net.venue import Venue
from p2pspite.packing import Malformed
from p2pspite.protocol.ballots import voters_without
from p2pspite.protocol.gossip import Gossip
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.statements import Say
from p2pspite.rules import Move
from p2pspite.session.base import Ending, Notice
from p2pspite.text import clean

HEARTBEAT = 0.5
# How long to stay after the end, for others to hear of it and to hand over their keys.
LINGER = 20.0
LINGER_FOR_LOST = 8.0
LINGER_WITH_PROOF = 1.5

# A journal that was torn may have lost a statement that others have; they get time to return it.
_LISTEN_AFTER_TEAR = 1.0
_CALLED_TWIN_FOR = 2.0
# A minority waits longer than the majority, so that it hears of the vote against it.
_MINORITY_PATIENCES = 3


class Match:
    def __init__(self, venue: Venue, journal: Journal) -> None:
        self.opening = opening = Opening(journal.cover.opening)
        self.keys = [member.key for member in opening.members]
        self.me = self.keys.index(venue.key)
        self.now: Snapshot | None = None
        self.ending: Ending | None = None
        self._venue = venue
        self._journal = journal
        self._driver = Driver(Peer(opening, venue.mesh.identity), journal, self._report)
        self._turns = Turns(self._driver, self.me, opening.terms.pace, self._bot_named)
        self._absences = Absences(self.me, opening.terms.patience)
        self._presenter = Presenter(venue, opening, self.me, self._turns, self._absences)
        self._voted_off: set[int] = set()
        self._want_rematch: set[int] = set()
        self._first_link: float | None = None
        self._changed = asyncio.Event()
        records, journal.records = journal.records, []
        self._driver.may_sign = not journal.torn or len(self.keys) == 1
        self._driver.submit(lambda gossip: gossip.peer.restore(records))
        self._turns.hand_over(venue.session.state.autoplay)
        for key in venue.mesh.linked:
            self.link_changed(key, up=True)

    async def run(self) -> None:
        """Until cancelled: a finished game still answers those who come back late."""
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._driver.run())
                tasks.create_task(self._beat())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            self._turns.close()

    async def wait_for(self, done: Callable[[], object]) -> None:
        while not done():
            self._changed.clear()
            await self._changed.wait()

    async def linger(self) -> None:
        start = time.monotonic()
        await self.wait_for(lambda: time.monotonic() - start >= self._time_to_linger())

    async def save_record(self) -> Path:
        data = await self._driver.record()
        path = home.folder("records") / self._journal.cover.record_name
        for target in filter(None, (path, self._venue.options.record)):
            home.write_whole(target, data)
        return path

    async def discard_journal(self) -> None:
        await self._driver.submit(lambda _: self._journal.discard())

    def close(self) -> None:
        self._driver.close()
        self._journal.close()

    def describe(self) -> None:
        return None

    def admit(self, key: bytes) -> Admission:
        if key not in self.keys or key == self._venue.key:
            raise Refused("The table is full: its game has started. Ask its host for the next one.")
        return Admission.MEMBER

    def link_changed(self, key: bytes, up: bool) -> None:
        if key not in self.keys:
            self._venue.mesh.drop(key)
        elif up:
            self._first_link = self._first_link or time.monotonic()
            note = ["addresses", key, self._venue.mesh.book.get(key, [])]
            self._driver.submit(partial(_link_up, self.keys.index(key), note))
        else:
            self._driver.submit(partial(Gossip.link_down, other=self.keys.index(key)))

    async def receive(self, key: bytes, message: Message) -> None:
        """Waiting here slows a peer that sends too much, and nobody else."""
        if key not in self.keys:
            return
        sender = self.keys.index(key)
        match message:
            case ["sit", _, nonce, rematch]:
                self._answer_late_guest(sender, nonce, rematch)
            case ["lobby" | "start" | "talk" | "out", *_]:
                pass
            case _:
                if not await self._driver.submit(lambda gossip: gossip.receive(sender, message)):
                    raise Malformed("a message that no honest peer sends")

    def send_start(self, key: bytes) -> None:
        members, mesh = self.opening.members, self._venue.mesh
        addresses = address_list(self._venue, members)
        lobby = [self.opening.terms.to_wire(), members, None, self._venue.may_announce, addresses]
        mesh.send(key, ["lobby", *lobby])
        mesh.send(key, ["start", self.opening.data, addresses])

    def choose(self, move: Move) -> None:
        self._turns.choose(self.now.own_seat(self.me) if self.now else 0, move)
        self.show()

    def hand_over(self, bot: str | None) -> None:
        self._turns.hand_over(bot)
        self.show()

    def hold(self) -> None:
        if not self.now or len(self.now.window) < 2:
            raise SpiteError("There is no Spite window to hold just now.")
        if not self.now.holds_left:
            raise SpiteError("You have used your holds for this turn.")
        self._turns.extend_window()
        self._driver.submit(lambda gossip: gossip.peer.hold())

    def say(self, text: str) -> None:
        if words := clean(text):
            self._driver.submit(lambda gossip: gossip.peer.chat(time.time_ns() // 1000, words))

    def vote(self, seats: tuple[int, ...]) -> None:
        if not (now := self.now) or not set(seats) <= set(self._venue.session.state.awaited):
            raise SpiteError("You can vote only against a player whom the table is waiting for.")
        peers = {now.sitters[seat].peer for seat in seats}
        if peers and not voters_without(now.members, tuple(peers)):
            raise SpiteError(
                "Those who stay must be more than half of the players, not counting bots. "
                "Wait for the others, or leave the game."
            )
        self._voted_off = peers

    def leave(self) -> None:
        self._driver.submit(lambda gossip: gossip.peer.leave())

    def show(self) -> None:
        if self.now:
            self._presenter.show(self.now)

    def _bot_named(self, name: str) -> BotEntry:
        return self._journal.cover.bot_entries().get(name) or self._venue.options.registry.get(name)

    def _answer_late_guest(self, peer: int, nonce: object, rematch: object) -> None:
        if nonce == self.opening.members[peer].nonce:
            self.send_start(self.keys[peer])
        elif not rematch:
            why = "You already have a seat in this game. Run `p2pspite resume` to go back to it."
            self._venue.mesh.send(self.keys[peer], ["out", why])
        elif peer not in self._want_rematch:
            self._want_rematch.add(peer)
            self._venue.session.publish(Notice(f"{self.opening.name_of(peer)} wants a rematch."))

    def _report(self, outgoing: Outgoing, now: Snapshot) -> None:
        for peer, message in outgoing:
            self._venue.mesh.send(self.keys[peer], message)
        if self.now is None or now.members != self.now.members:
            self._venue.mesh.keep_linked([self.keys[p] for p in now.members], eager=not self.now)
        self.now, clock = now, time.monotonic()
        self._absences.update(now, clock)
        self._turns.update(now)
        if any(said.kind is Say.HOLD and said.position == now.position for said in now.heard):
            self._turns.extend_window()
        self._presenter.tell(now)
        patiences = _MINORITY_PATIENCES if len(now.members) > 2 else 1
        unattended = self._venue.options.unattended
        despaired_of = self._absences.given_up_on(now, clock, patiences) if unattended else set()
        self.ending = self.ending or ending_of(self.opening, self.me, now, despaired_of)
        self._changed.set()

    async def _beat(self) -> None:
        started = time.monotonic()
        while True:
            await asyncio.sleep(HEARTBEAT)
            clock, now = time.monotonic(), self.now
            if self._first_link is None:
                if self._venue.mesh.called_twin and clock - started > _CALLED_TWIN_FOR:
                    raise SpiteError("Another copy of p2pspite is playing this seat. Use that one.")
            elif clock - self._first_link > _LISTEN_AFTER_TEAR:
                self._driver.may_sign = True
            if now is None:
                continue
            # A vote lapses when the player it names is back.
            self._voted_off &= self._absences.lost(clock) | self._absences.idle(clock)
            unwanted = set(self._voted_off)
            if self._venue.session.state.autoplay:
                unwanted |= self._absences.given_up_on(now, clock)
            self._driver.submit(partial(_beat, tuple(unwanted)))
            if self._absences.lost(clock) and not self.ending:
                await self._venue.look_for_the_lost()

    def _time_to_linger(self) -> float:
        now, gone_home = self.now, self._venue.mesh.said_goodbye
        if now is None or now.has_left or not now.result:
            return LINGER_WITH_PROOF if now and now.deadlocked else 0.0
        owing = set(now.members) - now.keys_from - now.leaving
        owing = {peer for peer in owing if self.keys[peer] not in gone_home}
        return LINGER if owing & now.reachable else LINGER_FOR_LOST if owing else 0.0


def _link_up(peer: int, addresses: Record, gossip: Gossip) -> None:
    gossip.peer.journal.append(addresses)
    gossip.link_up(peer)


def _beat(unwanted: tuple[int, ...], gossip: Gossip) -> None:
    gossip.peer.wanted_out = unwanted
    gossip.beat()
