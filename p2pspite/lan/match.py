"""One game at a LAN table, from the signed opening to its record."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from p2pspite import home
from p2pspite.errors import SpiteError
from p2pspite.lan import comings
from p2pspite.lan.absences import Absences
from p2pspite.lan.driver import Driver
from p2pspite.lan.endings import ending_of, time_to_linger
from p2pspite.lan.journal import Journal, Record
from p2pspite.lan.lobby import send_start
from p2pspite.lan.presenter import Presenter
from p2pspite.lan.rematch import Rematch
from p2pspite.lan.snapshot import Snapshot
from p2pspite.lan.turns import Turns
from p2pspite.lan.venue import Venue
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.mesh import Message
from p2pspite.protocol.gossip import Gossip
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.statements import Say
from p2pspite.rules import Move
from p2pspite.session.base import Ending
from p2pspite.text import clean

HEARTBEAT = 0.5

_CALLED_TWIN_FOR = 1.0  # time for another player to take the link, if this one lies
# A minority waits longer than the majority, so that it hears of the vote against it.
_MINORITY_PATIENCES = 3


class Match:
    def __init__(self, venue: Venue, journal: Journal) -> None:
        self.opening = opening = Opening(journal.cover.opening)
        self.keys = [member.key for member in opening.members]
        self.me = self.keys.index(venue.key)
        self.ending: Ending | None = None
        self.rematch = Rematch(venue, opening)
        self._venue = venue
        self._journal = journal
        self._driver = Driver(Peer(opening, venue.mesh.identity), journal, self._send, self._report)
        self._turns = Turns(self._driver, self.me, opening.terms.pace, venue.options.registry)
        self._absences = Absences(self.me, opening.terms.patience)
        self._presenter = Presenter(venue, opening, self.me, self._turns, self._absences)
        self._members: tuple[int, ...] = ()
        self._voted_off: set[int] = set()
        self._written = b""  # the record grows even after the result, as keys come in
        self._leaving = asyncio.Event()
        self._turns.hand_over(venue.session.state.autoplay)
        for key in venue.mesh.linked:
            self.link_changed(key, up=True)

    @property
    def now(self) -> Snapshot | None:
        return self._driver.now

    async def run(self) -> None:
        """Until cancelled: a finished game still answers those who come back late."""
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._driver.run())
                tasks.create_task(self._beat())
                tasks.create_task(self._leave_when_asked())
                if not self._driver.may_sign:
                    tasks.create_task(comings.come_back(self._driver, self._venue.mesh, self.keys))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            self._turns.close()

    async def ended(self) -> Ending:
        while not self.ending:
            await self._driver.changed()
        return self.ending

    async def linger(self) -> None:
        start, goodbyes = time.monotonic(), self._venue.mesh.said_goodbye
        while self.now and time.monotonic() - start < time_to_linger(
            self.now, {peer for peer, key in enumerate(self.keys) if key in goodbyes}
        ):
            await self._driver.changed()

    async def save_record(self) -> Path:
        return self._write_record(await self._driver.record())

    async def discard_journal(self) -> None:
        await self._driver.submit(lambda _: self._journal.discard())

    def close(self) -> None:
        record = self._driver.close()
        self._journal.close()
        # A second copy, which never got to sign, must not replace the first one's record.
        if record and self._driver.may_sign:
            with suppress(SpiteError):  # the journal holds it all anyway
                self._write_record(record)

    def describe(self) -> None:
        return None

    def admit(self, key: bytes) -> Admission:
        if key not in self.keys or key == self._venue.key:
            raise Refused("The table is full: its game has started. Ask its host for the next one.")
        return Admission.MEMBER

    def link_changed(self, key: bytes, up: bool) -> None:
        self.rematch.link_changed(key)
        if key not in self.keys:
            self._venue.mesh.drop(key)
        elif up:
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
            case ["rematch"] if self.ending:
                self.rematch.note_wish(sender)
            case ["lobby" | "talk", *_] if self.ending:
                self.rematch.receive(sender, message)
            case ["lobby" | "start" | "talk" | "out" | "rematch", *_]:
                pass
            case _:
                await self._driver.receive(sender, message)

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
        if lobby := self.rematch.open_lobby:
            self._venue.mesh.send(lobby, ["talk", clean(text)])
        elif words := clean(text):
            self._driver.submit(lambda gossip: gossip.peer.chat(time.time_ns() // 1000, words))

    def vote(self, seats: tuple[int, ...]) -> None:
        if not (now := self.now) or not set(seats) <= set(self._venue.session.state.awaited):
            raise SpiteError("You can vote only against a player whom the table is waiting for.")
        peers = {now.sitters[seat].peer for seat in seats}
        if peers and not now.can_go_on_without(peers):
            raise SpiteError(
                "Those who stay must be more than half of the players, not counting bots. "
                "Wait for the others, or leave the game."
            )
        self._voted_off = peers

    def leave(self) -> None:
        self._leaving.set()

    def show(self) -> None:
        if self.now:
            self._presenter.show(self.now)

    def _write_record(self, data: bytes) -> Path:
        path = home.folder("records") / self._journal.cover.record_name
        if data != self._written:
            for target in filter(None, (path, self._venue.options.record)):
                home.write_whole(target, data)
            self._written = data
        return path

    def _answer_late_guest(self, peer: int, nonce: object, rematch: object) -> None:
        if nonce == self.opening.members[peer].nonce:
            send_start(self._venue, self.opening, self.keys[peer])
        elif not rematch:
            why = "You already have a seat in this game. Run `p2pspite resume` to go back to it."
            self._send(peer, ["out", why])
        else:
            self.rematch.note_wish(peer)

    def _send(self, peer: int, message: Message) -> None:
        self._venue.mesh.send(self.keys[peer], message)

    def _report(self, now: Snapshot) -> None:
        if now.members != self._members:
            keys = [self.keys[peer] for peer in now.members]
            self._venue.mesh.keep_linked(keys, eager=not self._members)
            self._members = self.rematch.players = now.members
        clock = time.monotonic()
        self._absences.update(now, clock)
        self._turns.update(now)
        if any(said.kind is Say.HOLD and said.position == now.position for said in now.heard):
            self._turns.extend_window()
        self._presenter.tell(now)
        patiences = _MINORITY_PATIENCES if len(now.members) > 2 else 1
        unattended = self._venue.options.unattended
        despaired_of = self._absences.given_up_on(now, clock, patiences) if unattended else set()
        self.ending = self.ending or ending_of(self.opening, self.me, now, despaired_of)

    async def _leave_when_asked(self) -> None:
        await self._leaving.wait()
        await comings.leave(self._driver)

    async def _beat(self) -> None:
        mesh, last_position = self._venue.mesh, None
        twin_since: float | None = None
        while True:
            await asyncio.sleep(HEARTBEAT)
            clock, now = time.monotonic(), self.now
            twin_since = (twin_since or clock) if mesh.called_twin and not mesh.linked else None
            if twin_since and clock - twin_since > _CALLED_TWIN_FOR:
                raise SpiteError("Another copy of p2pspite is playing this seat. Use that one.")
            if now is None:
                continue
            # A vote lapses when the player it names is back.
            self._voted_off &= self._absences.lost(clock) | self._absences.idle(clock)
            unwanted = set(self._voted_off)
            if self._venue.session.state.autoplay:
                unwanted |= self._absences.given_up_on(now, clock)
            # While the log grows nothing is missing, so there is no need to compare logs.
            self._driver.submit(partial(_beat, tuple(unwanted), now.position == last_position))
            last_position = now.position
            if self._absences.lost(clock) and not self.ending:
                await self._venue.look_for_the_lost()


def _link_up(peer: int, addresses: Record, gossip: Gossip) -> None:
    gossip.peer.journal.append(addresses)
    gossip.link_up(peer)


def _beat(unwanted: tuple[int, ...], stalled: bool, gossip: Gossip) -> None:
    gossip.peer.wanted_out = unwanted
    if stalled:
        gossip.beat()
