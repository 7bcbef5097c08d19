"""Before the deal, on the side of a player who joins."""

import asyncio
from collections.abc import Sequence

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, kind_of
from p2pspite.common.shapes import decode
from p2pspite.common.text import clean, sentence
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.identity import Identity
from p2pspite.lan.activity import Activity
from p2pspite.lan.chat import RelayedChat, as_said_by
from p2pspite.lan.find.finding import Joining
from p2pspite.lan.lending.guests import Guests
from p2pspite.lan.lobby.messages import (
    HOST_KINDS,
    FromHost,
    Lend,
    Lobby,
    NoRoom,
    Out,
    Pick,
    Relayed,
    Sit,
    Start,
    Talk,
)
from p2pspite.lan.lobby.offering import learn_addresses, lobby_table, read_offer
from p2pspite.lan.lobby.offers import Deal, Offer, ReadingTime, news_between
from p2pspite.lan.viewer import Viewer
from p2pspite.net.dial import dial
from p2pspite.net.discovery import FoundTable
from p2pspite.net.handshake import Admission
from p2pspite.net.link import CodeUnused, Link, Refused, Role, WrongCode
from p2pspite.net.mesh import Mesh
from p2pspite.net.transport import Transport
from p2pspite.protocol.log.keying import new_seed, nonce_for
from p2pspite.protocol.wire.opening import Member, Opening, read_name
from p2pspite.rules.describe import differences
from p2pspite.session import commands, states
from p2pspite.session.news import Report, Topic
from p2pspite.session.states import Stage

HOST_GONE_AFTER = 20.0
REMOVED = "The host removed you from the table. You cannot join it again."
TWIN = (
    "A player with your identity is at that table already. If this data folder is a copy of "
    "theirs, delete its `identities` folder to get an identity of your own."
)
_UNNOTICED = 0.3  # an honest host has waited too, so only the link's delay is left


class HostGone(SpiteError):
    """The table closed before its deal, or dealt without this player."""

    def __init__(self, what_happened: str, advice: str = "Join again, or host your own.") -> None:
        super().__init__(f"{what_happened} {advice}".rstrip())
        self.what_happened = what_happened


class SentAway(SpiteError):
    """The host has no seat for this player."""


class Unseated(SentAway):
    def __init__(self) -> None:
        super().__init__("The table is full. To wait for a seat, run `p2pspite join --wait`.")


class NeedsCode(WrongCode):
    """`table` is the one that was found, if it was not joined by its address."""

    def __init__(self, why: str, table: FoundTable | None) -> None:
        super().__init__(why)
        self.table = table


async def knock(
    identity: Identity,
    joining: Joining,
    code: str | None,
    transport: Transport,
    role: Role = Role.PLAYER,
) -> Link:
    """The first link to a table."""
    table = joining.table
    try:
        return await dial(
            identity,
            joining.addresses,
            fingerprint=table.fingerprint if table else None,
            code=code,
            role=role,
            connect=transport.connect,
        )
    except CodeUnused:
        raise
    except WrongCode as refusal:
        raise NeedsCode(str(refusal), table) from None


class JoinerLobby(Activity):
    """A lobby as one who joins it sees it. It ends in a deal that is safe to sign."""

    def __init__(
        self,
        mesh: Mesh,
        nickname: str,
        report: Report,
        last_game: Offer | None = None,
        *,
        is_attended: bool = True,
    ) -> None:
        self._mesh = mesh
        self._report = report
        self._is_rematch, self._is_attended = last_game is not None, is_attended
        # This nonce goes into one opening only, which is what makes a two-faced host provable.
        key, self._seed = mesh.identity.key, new_seed()
        self._me = Member(key, read_name(nickname), nonce_for(key, self._seed))
        self._guests: tuple[str, ...] = ()
        self._away: set[str | None] = set()
        self._ever_lent: set[str] = set()  # the host may not have heard yet that one has gone
        self._nickname = self._me.nickname  # a new one, until the host has taken it
        self._host, self._host_name = b"", "the host"
        self._offer: Offer | None = None
        self._reading_time = ReadingTime(key, last_game, is_attended=is_attended)
        self._others: set[bytes] = set()
        self._chat = RelayedChat(report)
        self._outcome: asyncio.Future[Opening] = asyncio.get_running_loop().create_future()
        self._give_up: asyncio.TimerHandle | None = None
        self._has_lost_host = self._deals_soon = False

    @property
    def stage(self) -> Stage:
        return Stage.LOBBY if self._offer else Stage.FINDING

    def state(self, viewer: Viewer) -> states.State:
        if not (offer := self._offer):
            return viewer.finding(f"Connecting to {self._host_name}.")
        lost = f"Lost the link to {offer.members[0].nickname}, the host. Trying again."
        return states.Lobby(
            own=viewer.own,
            table=lobby_table(offer, viewer, self._away),
            trouble=(viewer.problem or lost) if self._has_lost_host else "",
            is_host=False,
            capacity=offer.capacity,
            waiting_for=offer.kept_for,
            deals_soon=self._deals_soon,
        )

    @property
    def members(self) -> Sequence[Member]:
        return self._offer.members if self._offer else ()

    @property
    def next_offer(self) -> Offer | None:
        return self._offer

    @property
    def misses_someone(self) -> bool:
        return self._has_lost_host

    @property
    def keeper(self) -> bytes | None:
        return self._host or None

    @property
    def next_host(self) -> bytes | None:
        return self._host if self._offer else None

    async def call(self, joining: Joining, code: str | None, transport: Transport) -> Deal:
        """Dial a table's host, and then `run`."""
        mesh, link = self._mesh, await knock(self._mesh.identity, joining, code, transport)
        mesh.adopt(link)
        mesh.learn(link.key, joining.addresses)
        return await self.run(link.key)

    async def run(self, host: bytes, name: str = "the host") -> Deal:
        """Gives the opening once the player has had time to see all that is in it."""
        self._host, self._host_name = host, name
        self._mesh.keep_linked([host])
        self._give_up_later(f"No seat came from {name} in {HOST_GONE_AFTER:g} seconds.")
        if host in self._mesh.linked:
            self._sit()
        self._report()
        try:
            opening = await self._outcome
        finally:
            self._stop_giving_up()
        if (wait := self._reading_time.until - clock.now()) > _UNNOTICED:
            self._deals_soon = True
            self._report(Topic.NO_TIME_TO_READ.of(round(wait)))
        if wait > 0:
            await asyncio.sleep(wait)
        return Deal(opening, self._seed)

    def admit(self, key: bytes) -> Admission:
        if key != self._host and key not in self._others:
            raise Refused("This player has joined a table. Join its host instead.")
        return Admission.MEMBER

    def link_changed(self, key: bytes, up: bool) -> None:
        mesh = self._mesh
        if key != self._host or self._outcome.done():
            return
        if up:
            self._sit()
        elif key in mesh.called_twin:
            self._fail(SpiteError(TWIN))
        elif key in mesh.refusals:
            self._fail(HostGone(f"Your link was lost for a while. {mesh.refusals[key]}", ""))
        elif key in mesh.said_goodbye:
            self._fail(HostGone("The host closed the table."))
        elif not self._has_lost_host:
            self._has_lost_host = True
            self._give_up_later(f"The link to the host was lost for {HOST_GONE_AFTER:g} seconds.")
            self._report(Topic.HOST_LOST.of(round(HOST_GONE_AFTER)))

    async def receive(self, key: bytes, data: bytes) -> None:
        if key != self._host or self._outcome.done() or kind_of(data) not in HOST_KINDS:
            return
        try:
            match message := decode(data, FromHost):
                case Lobby():
                    self._update(message)
                case Start(opening, addresses):
                    self._start(Opening(opening), addresses)
                case Relayed(name, text):
                    self._chat.show(name, text)
                case Out(why):
                    self._fail(SentAway(clean(why) or "The host sent you away."))
                case NoRoom():
                    self._fail(Unseated())
        except Malformed as fault:
            why = f"The host sent {sentence(str(fault))} You did not sit down, and signed nothing."
            self._fail(SpiteError(why))

    def see_guests(self, guests: Guests) -> None:
        self._away = guests.away
        if self._guests != guests.names:
            self._guests = guests.names
            self._ever_lent.update(guests.names)
            self._lend()

    def do(self, command: commands.Command, guest: str | None) -> None:
        match command:
            case commands.SendChat() | commands.PickPartner() if (
                not self._offer or self._has_lost_host
            ):
                raise SpiteError("There is no link to the host just now.")
            case commands.SendChat(text):
                self._mesh.send(self._host, Talk(as_said_by(guest, text)))
            case commands.PickPartner(partner):
                self._mesh.send(self._host, Pick(guest, partner))
            case commands.Rename(nickname):
                self._nickname = read_name(nickname)
                self._sit()
            case commands.NewMatch():
                commands.HostCommand().refuse()
            case _:
                command.refuse()

    def _lend(self) -> None:
        self._mesh.send(self._host, Lend(self._guests))

    def _sit(self) -> None:
        if self._guests:
            self._lend()  # first, so that the table cannot deal between the two
        sit = Sit(self._nickname, self._me.nonce, self._is_rematch, self._is_attended)
        self._mesh.send(self._host, sit)

    def _update(self, lobby: Lobby) -> None:
        self.may_announce, offer = lobby.may_announce, read_offer(lobby)
        lent = next((each.guests for each in offer.members if each.key == self._me.key), ())
        if self._ever_lent.issuperset(lent):
            self._me = self._me._replace(guests=lent)
        if (renamed := self._me._replace(nickname=self._nickname)) in offer.members:
            self._me = renamed
        if self._me not in offer.members:
            self._sit()
            return
        if offer.members[0].key != self._host:
            raise Malformed("a table whose first player is not its host")
        if offer.terms.tournament:
            raise Malformed("a tournament's table, at which you were not paired")
        self._stop_giving_up()
        self._meet(offer.members, lobby.addresses)
        back = [Topic.HOST_BACK.of()] if self._has_lost_host else []
        self._has_lost_host = False
        news = [
            *news_between(self._offer, offer),
            *back,
            *self._reading_time.see(offer, clock.now()),
        ]
        self._offer = offer
        self._report(*news)

    def _meet(self, members: tuple[Member, ...], addresses: object) -> None:
        """Link up while the lobby fills, so that the deal can start at once."""
        mesh = self._mesh
        for gone in sorted(self._others - {member.key for member in members} - {self._host}):
            mesh.drop(gone)
            mesh.forget(gone)
        learn_addresses(mesh, members, addresses)
        self._others = {member.key for member in members}
        mesh.keep_linked({self._host, *self._others})

    def _start(self, opening: Opening, addresses: object) -> None:
        offer = self._offer
        if self._me not in opening.members:
            raise Malformed("a table on which you are not as you asked to be")
        if opening.version != NEWEST:
            raise Malformed("an opening of an older version, whose rules protect you less")
        if not offer or opening.terms != offer.terms:
            raise Malformed("other rules than those it showed in the lobby")
        if opening.members != offer.members:
            raise Malformed("other players than those it showed in the lobby")
        if len(opening.seats) > opening.terms.room:
            raise Malformed("more players than its terms seat")
        self._reading_time.see(Offer.of(opening), clock.now())  # it may leave announced seats empty
        self._meet(opening.members, addresses)
        self._report(*map(Topic.HOUSE_RULE.of, differences(opening.terms.rules)))
        self._outcome.set_result(opening)

    def _give_up_later(self, what_happened: str) -> None:
        self._stop_giving_up()
        loop = asyncio.get_running_loop()
        self._give_up = loop.call_later(HOST_GONE_AFTER, self._fail, HostGone(what_happened))

    def _stop_giving_up(self) -> None:
        if self._give_up:
            self._give_up.cancel()

    def _fail(self, error: SpiteError) -> None:
        if not self._outcome.done():
            self._outcome.set_exception(error)
