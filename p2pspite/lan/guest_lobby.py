"""Before the deal, on a guest's side."""

import asyncio
import secrets
import time

from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, fields, kind_of, number, typed
from p2pspite.common.shapes import decode
from p2pspite.common.text import clean, sentence
from p2pspite.common.versions import NEWEST, OLDEST
from p2pspite.lan.chat import RelayedChat
from p2pspite.lan.lobby_messages import (
    HOST_KINDS,
    FromHost,
    Lobby,
    OldLobby,
    Out,
    Relayed,
    Sit,
    Start,
    Talk,
)
from p2pspite.lan.offers import Grace, Offer
from p2pspite.lan.seating import show_lobby
from p2pspite.lan.venue import Venue
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.mesh import read_addresses
from p2pspite.protocol.opening import NONCE_SIZE, Member, Opening, Terms, read_members, read_name
from p2pspite.rules.describe import differences
from p2pspite.session.base import Notice, Stage

HOST_GONE_AFTER = 20.0
_GONE = "The host closed the table, or its link was lost. Join again, or host your own."
_TWIN = (
    "A player with your identity is at that table already. If this data folder is a copy of "
    "theirs, delete its `identities` folder to get an identity of your own."
)
_UNNOTICED = 0.3  # an honest host has waited too, so only the link's delay is left


class HostGone(SpiteError):
    """The table closed before its deal."""


class GuestLobby:
    def __init__(self, venue: Venue, last_game: Opening | None = None) -> None:
        self._venue = venue
        self._is_rematch = last_game is not None
        # This nonce goes into one opening only, which is what makes a two-faced host provable.
        self._me = Member(
            venue.key, read_name(venue.options.nickname), secrets.token_bytes(NONCE_SIZE)
        )
        self._host = b""
        self._offer: Offer | None = None
        self._grace = Grace(last_game)
        self._others: set[bytes] = set()
        self._chat = RelayedChat(venue)
        self._outcome: asyncio.Future[Opening] = asyncio.get_running_loop().create_future()
        self._give_up: asyncio.TimerHandle | None = None
        self._has_told_of_version = False

    async def run(self, host: bytes) -> Opening:
        """Gives the opening once the player has had time to see all that is in it."""
        self._host = host
        self._venue.session.publish(stage=Stage.CONNECTING, hosting=False, view=None, ending=None)
        self.link_changed(host, up=host in self._venue.mesh.linked)
        try:
            opening = await self._outcome
        finally:
            if self._give_up:
                self._give_up.cancel()
        if (wait := self._grace.until - time.monotonic()) > _UNNOTICED:
            words = (
                f"The host deals just after a change. You sign in {wait:.0f} seconds, "
                "unless you `leave`."
            )
            self._venue.session.publish(Notice(words), deals_soon=True)
        if wait > 0:
            await asyncio.sleep(wait)
        return opening

    def describe(self) -> None:
        return None

    def admit(self, key: bytes) -> Admission:
        if key != self._host and key not in self._others:
            raise Refused("This player is a guest at a table. Join its host instead.")
        return Admission.MEMBER

    def link_changed(self, key: bytes, up: bool) -> None:
        if self._outcome.done():
            return
        if key != self._host:
            self._show()  # the link tells whether that guest must upgrade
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

    async def receive(self, key: bytes, data: bytes) -> None:
        if key != self._host or self._outcome.done() or kind_of(data) not in HOST_KINDS:
            return
        try:
            match message := decode(data, FromHost):
                case OldLobby():
                    self._update(message, OLDEST, ())
                case Lobby(version=version, outdated=outdated):
                    self._update(message, number(version, OLDEST, NEWEST), outdated)
                case Start(opening, addresses):
                    self._start(Opening(opening), addresses)
                case Relayed(name, text):
                    self._chat.show(name, text)
                case Out(why):
                    self._fail(SpiteError(clean(why) or "The host sent you away."))
        except Malformed as fault:
            why = f"The host sent {sentence(str(fault))} You did not sit down, and signed nothing."
            self._fail(SpiteError(why))

    def say(self, text: str) -> None:
        self._venue.mesh.send(self._host, Talk(clean(text)))

    def _sit(self) -> None:
        self._venue.mesh.send(self._host, Sit(self._me.nickname, self._me.nonce, self._is_rematch))

    def _update(self, lobby: Lobby | OldLobby, version: int, outdated: tuple[int, ...]) -> None:
        self._venue.may_announce = lobby.may_announce
        terms, members = Terms.from_wire(lobby.terms, version), read_members(lobby.members, version)
        if self._me not in members:
            self._sit()
            return
        if members[0].key != self._host:
            raise Malformed("a table whose first player is not its host")
        self._meet(members, lobby.addresses)
        self._offer = Offer(version, terms, members, lobby.capacity, outdated)
        changes = self._grace.see(self._offer, time.monotonic())
        self._show()
        self._venue.session.publish(*map(Notice, changes))

    def _show(self) -> None:
        if not (offer := self._offer):
            return
        offer = offer._replace(outdated=offer.outdated + self._venue.outdated(offer.members))
        show_lobby(self._venue, offer)
        if self._venue.mesh.version_of(self._host) < NEWEST and not self._has_told_of_version:
            self._has_told_of_version = True
            self.say(f"(automatic) {offer.caveat}")  # its lobby can show that in no other way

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
        offer = self._offer
        if self._me not in opening.members:
            raise Malformed("a table on which you are not as you asked to be")
        if not offer or (opening.version, opening.terms) != (offer.version, offer.terms):
            raise Malformed("other rules than those it showed in the lobby")
        if opening.members != offer.members:
            raise Malformed("other players than those it showed in the lobby")
        self._grace.see(Offer.of(opening), time.monotonic())  # it may leave announced seats empty
        self._meet(opening.members, addresses)
        changes = differences(opening.terms.rules)
        self._venue.session.publish(*(Notice(f"House rule: {line}") for line in changes))
        self._outcome.set_result(opening)

    def _fail(self, error: SpiteError) -> None:
        if not self._outcome.done():
            self._outcome.set_exception(error)
