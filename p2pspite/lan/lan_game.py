"""One game at a LAN table, from the signed opening to its record."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import kind_of
from p2pspite.common.shapes import decode
from p2pspite.common.text import clean
from p2pspite.lan.driver import DiscardJournal, Driver
from p2pspite.lan.endings import ending_of, time_to_be_sure, time_to_linger
from p2pspite.lan.host_lobby import send_start
from p2pspite.lan.lobby_messages import GUEST_KINDS, HOST_KINDS, Out, Sit, Talk
from p2pspite.lan.presenter import Presenter
from p2pspite.lan.rematch import Rematch
from p2pspite.lan.turns import Turns
from p2pspite.lan.venue import Venue
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.protocol import commands
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.snapshot import Snapshot, Status
from p2pspite.rules import Move
from p2pspite.session.base import NO_VOTES, Ending
from p2pspite.storage import home
from p2pspite.storage.journal import Addresses, Journal

HEARTBEAT = 0.5

_CALLED_TWIN_FOR = 1.0  # time for another player to take the link, if this one lies


class LanGame:
    def __init__(self, venue: Venue, journal: Journal) -> None:
        self.opening = opening = Opening(journal.setup.opening)
        self.keys = [member.key for member in opening.members]
        self.me = self.keys.index(venue.key)
        self.ending: Ending | None = None
        self.rematch = Rematch(venue, opening)
        self._venue = venue
        self._journal = journal
        self._driver = Driver(venue.mesh.identity, journal, self._send, self._report)
        self._turns = Turns(
            self._driver.submit, self.me, opening.terms.pace, venue.options.registry
        )
        self._presenter = Presenter(venue, opening, self.me, self._turns)
        self._members: tuple[int, ...] = ()
        self._over_since: float | None = None
        self._written = b""  # the record grows even after the result, as keys come in
        self.hand_over(venue.session.state.autoplay)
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
        await self._driver.submit(DiscardJournal())

    def close(self) -> None:
        record = self._driver.close()
        self._journal.close()
        if record:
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
            self._driver.submit(Addresses(key, self._venue.mesh.book.get(key, [])))
            self._driver.submit(commands.LinkUp(self.keys.index(key)))
        else:
            self._driver.submit(commands.LinkDown(self.keys.index(key)))

    async def receive(self, key: bytes, data: bytes) -> None:
        """Waiting here slows a peer that sends too much, and nobody else."""
        if key not in self.keys:
            return
        sender, kind = self.keys.index(key), kind_of(data)
        if kind == "sit":
            self._answer_late_guest(sender, decode(data, Sit))
        elif kind not in (*GUEST_KINDS, *HOST_KINDS):
            await self._driver.receive(sender, data)
        elif self.ending:
            self.rematch.receive(sender, data)

    def choose(self, move: Move) -> None:
        self._turns.choose(self.now.own_seat(self.me) if self.now else 0, move)
        self.show()

    def hand_over(self, bot: str | None) -> None:
        self._turns.hand_over(bot)
        self._driver.submit(commands.VoteByItself(bot is not None))
        self.show()

    def hold(self) -> None:
        if not self.now or len(self.now.window) < 2:
            raise SpiteError("There is no Spite window to hold just now.")
        if not self.now.holds_left:
            raise SpiteError("You have used your holds for this turn.")
        self._turns.extend_window()
        self._driver.submit(commands.Hold())

    def say(self, text: str) -> None:
        if lobby := self.rematch.open_lobby:
            self._venue.mesh.send(lobby, Talk(clean(text)))
        elif words := clean(text):
            self._driver.submit(commands.SendChat(time.time_ns() // 1000, words))

    def vote(self, seats: tuple[int, ...]) -> None:
        peers = frozenset(self.now.seats[seat].peer for seat in seats) if self.now else None
        if not (now := self.now) or peers is None or not peers <= now.awaited:
            raise SpiteError("You can vote only against a player whom the table is waiting for.")
        if peers and self.opening.version == 1:
            raise SpiteError(NO_VOTES)
        if peers and not now.can_go_on_without(peers):
            raise SpiteError(
                "Those who stay must be more than half of the players, not counting bots. "
                "Wait for the others, or leave the game."
            )
        self._driver.submit(commands.VoteAgainst(peers))

    def leave(self) -> None:
        self._driver.submit(commands.Leave())

    def show(self) -> None:
        if self.now:
            self._presenter.show(self.now)

    def _write_record(self, data: bytes) -> Path:
        path = home.folder("records") / self._journal.setup.record_name
        if data != self._written:
            for target in filter(None, (path, self._venue.options.record)):
                home.write_whole(target, data)
            self._written = data
        return path

    def _answer_late_guest(self, peer: int, sit: Sit) -> None:
        if sit.nonce == self.opening.members[peer].nonce:
            send_start(self._venue, self.opening, self.keys[peer])
        elif not sit.is_rematch:
            why = "You already have a seat in this game. Run `p2pspite resume` to go back to it."
            self._venue.mesh.send(self.keys[peer], Out(why))
        else:
            self.rematch.note_wish(peer)

    def _send(self, peer: int, data: bytes) -> None:
        self._venue.mesh.send(self.keys[peer], data)

    def _report(self, now: Snapshot) -> None:
        if now.status is Status.KEY_LOST:
            raise self._journal.lost_key()
        # A player who is out keeps its links: over them it may hear of an epoch that has kept it.
        if now.members != self._members and (self.me in now.members or not self._members):
            keys = [self.keys[peer] for peer in now.members]
            self._venue.mesh.keep_linked(keys, eager=not self._members)
            self._members = self.rematch.players = now.members
        self._turns.update(now)
        if any(said.text is None and said.position == now.position for said in now.remarks):
            self._turns.extend_window()
        self._presenter.tell(now)
        clock, is_unattended = time.monotonic(), self._venue.options.unattended
        is_over = now.status in (Status.OVER, Status.REMOVED)
        self._over_since = (self._over_since or clock) if is_over else None
        waited = clock - (self._over_since or clock)
        if not self.ending and waited >= time_to_be_sure(
            self.opening, now, is_unattended=is_unattended
        ):
            self.ending = ending_of(self.opening, now, is_unattended=is_unattended)

    async def _beat(self) -> None:
        mesh = self._venue.mesh
        twin_since: float | None = None
        while True:
            await asyncio.sleep(HEARTBEAT)
            clock, now = time.monotonic(), self.now
            twin_since = (twin_since or clock) if mesh.called_twin and not mesh.linked else None
            if twin_since and clock - twin_since > _CALLED_TWIN_FOR:
                raise SpiteError("Another copy of p2pspite is playing this seat. Use that one.")
            if now is not None:
                self._driver.submit(commands.Tick())
                if now.lost - now.leaving and not self.ending:
                    await self._venue.look_for_the_lost()
