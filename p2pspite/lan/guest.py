"""Before the deal, on a guest's side. `lobby.py` lists the messages."""

import asyncio
import secrets

from p2pspite.errors import SpiteError
from p2pspite.lan.chat import RelayedChat
from p2pspite.lan.seating import show_lobby
from p2pspite.lan.venue import Venue
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.mesh import Message, read_addresses
from p2pspite.packing import Malformed, fields, number, typed
from p2pspite.protocol.opening import NONCE_SIZE, Member, Opening, Terms, read_members, read_name
from p2pspite.rules.describe import differences
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.session.base import Notice, Stage
from p2pspite.text import clean, sentence

HOST_GONE_AFTER = 20.0
_GONE = "The host closed the table, or its link was lost. Join again, or host your own."
_TWIN = (
    "A player with your identity is at that table already. If this data folder is a copy of "
    "theirs, delete its `identities` folder to get an identity of your own."
)


class HostGone(SpiteError):
    """The table closed before its deal."""


class GuestLobby:
    def __init__(self, venue: Venue, *, rematch: bool = False) -> None:
        self._venue = venue
        self._rematch = rematch
        # This nonce goes into one opening only, which is what makes a two-faced host provable.
        self._me = Member(
            venue.key, read_name(venue.options.nickname), secrets.token_bytes(NONCE_SIZE)
        )
        self._host = b""
        self._terms: Terms | None = None
        self._members: tuple[Member, ...] = ()
        self._others: set[bytes] = set()
        self._chat = RelayedChat(venue)
        self._outcome: asyncio.Future[Opening] = asyncio.get_running_loop().create_future()
        self._give_up: asyncio.TimerHandle | None = None

    async def run(self, host: bytes) -> Opening:
        self._host = host
        self._venue.session.publish(stage=Stage.CONNECTING, hosting=False, view=None, ending=None)
        self.link_changed(host, up=host in self._venue.mesh.linked)
        try:
            return await self._outcome
        finally:
            if self._give_up:
                self._give_up.cancel()

    def describe(self) -> None:
        return None

    def admit(self, key: bytes) -> Admission:
        if key != self._host and key not in self._others:
            raise Refused("This player is a guest at a table. Join its host instead.")
        return Admission.MEMBER

    def link_changed(self, key: bytes, up: bool) -> None:
        if key != self._host:
            return
        if self._give_up:
            self._give_up.cancel()
        if up:
            self._sit()
        elif key in self._venue.mesh.called_twin:
            self._fail(SpiteError(_TWIN))
        else:
            wait = 0 if key in self._venue.mesh.said_goodbye else HOST_GONE_AFTER
            self._give_up = asyncio.get_running_loop().call_later(wait, self._fail, HostGone(_GONE))

    async def receive(self, key: bytes, message: Message) -> None:
        if key != self._host or self._outcome.done():
            return
        try:
            match message:
                case ["lobby", terms, members, capacity, bool(announce), addresses]:
                    self._venue.may_announce = announce
                    self._update(Terms.from_wire(terms), read_members(members), capacity, addresses)
                case ["start", bytes(data), addresses]:
                    self._start(Opening(data), addresses)
                case ["talk", name, str(text)]:
                    self._chat.show(name, text)
                case ["out", str(why)]:
                    self._fail(SpiteError(clean(why) or "The host sent you away."))
        except Malformed as fault:
            why = f"The host sent {sentence(str(fault))} You did not sit down, and signed nothing."
            self._fail(SpiteError(why))

    def say(self, text: str) -> None:
        self._venue.mesh.send(self._host, ["talk", clean(text)])

    def _sit(self) -> None:
        self._venue.mesh.send(self._host, ["sit", self._me.nickname, self._me.nonce, self._rematch])

    def _update(
        self, terms: Terms, members: tuple[Member, ...], capacity: object, addresses: object
    ) -> None:
        if self._me not in members:
            self._sit()
            return
        self._meet(members, addresses)
        seats = None if capacity is None else number(capacity, 2, MAX_SEATS)
        show_lobby(self._venue, terms, members, seats)
        if self._terms and terms.rules != self._terms.rules:
            self._venue.session.publish(Notice(f"The rules are now {terms.rules.name}."))
        self._terms, self._members = terms, members

    def _meet(self, members: tuple[Member, ...], addresses: object) -> None:
        """Link up while the lobby fills, so that the deal can start at once."""
        mesh = self._venue.mesh
        for gone in self._others - {member.key for member in members} - {self._host}:
            mesh.drop(gone)
            mesh.forget(gone)
        for member, given in zip(members, fields(addresses, len(members)), strict=True):
            if member.key not in mesh.linked:
                mesh.learn(member.key, read_addresses(typed(given, list)))
        self._others = {member.key for member in members}
        mesh.keep_linked({self._host, *self._others})

    def _start(self, opening: Opening, addresses: object) -> None:
        if self._me not in opening.members:
            raise Malformed("a table on which you are not as you asked to be")
        if opening.terms != self._terms:
            raise Malformed("other rules than those it showed in the lobby")
        if opening.members != self._members:
            raise Malformed("other players than those it showed in the lobby")
        self._meet(opening.members, addresses)
        changes = differences(opening.terms.rules)
        self._venue.session.publish(*(Notice(f"House rule: {line}") for line in changes))
        self._outcome.set_result(opening)

    def _fail(self, error: SpiteError) -> None:
        if not self._outcome.done():
            self._outcome.set_exception(error)
