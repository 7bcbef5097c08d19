"""What a game's two activities share: who is let in, and where their messages go."""

from abc import abstractmethod
from collections.abc import Collection, Sequence

from p2pspite.common.packing import kind_of
from p2pspite.common.shapes import decode
from p2pspite.lan.activity import Activity
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.lending.guests import Guests
from p2pspite.lan.lobby.joiner import REMOVED
from p2pspite.lan.lobby.messages import HOST_KINDS, JOINER_KINDS, Out, Sit
from p2pspite.lan.lobby.offering import send_start
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.viewer import Viewer
from p2pspite.net.handshake import Admission
from p2pspite.net.link import Refused
from p2pspite.net.table_code import plain_code
from p2pspite.net.table_info import Listed, TableInfo
from p2pspite.protocol.wire.opening import Member, seat_of
from p2pspite.rules import View
from p2pspite.session.news import Report
from p2pspite.session.table import Table

_STARTED = "The table is full: its game has started. To play the next, run `p2pspite join --wait`."
_HAS_A_SEAT = (
    "You already have a seat in this game. Run `p2pspite resume` to go back to it. "
    "If that finds no game, wait for the next one."
)
_LOBBY_KINDS = frozenset((*JOINER_KINDS, *HOST_KINDS))


class AtGame(Activity):
    """The door to a `LanGame`. It stays open after the end, for those who come back late."""

    def __init__(self, game: LanGame, barred: Collection[bytes], report: Report) -> None:
        """`barred` are those whom this player, as host, has removed."""
        self.game = game
        self._mesh, self._barred, self._report = game.mesh, barred, report

    @property
    def members(self) -> Sequence[Member]:
        return self.game.opening.members

    @property
    def guests_in_play(self) -> tuple[str, ...]:
        return self.members[self.game.me].guests

    def name_of(self, guest: str) -> str:
        seat = seat_of(self.game.seats, self.game.me, guest)
        return guest if seat is None else self.game.seats[seat].name

    @property
    def keeper(self) -> bytes | None:
        game = self.game
        if game.is_rejoining or game.me not in game.players:
            return None
        away = {game.keys[peer] for peer in game.attendance.elsewhere()}
        here = {*game.others_here(), game.keys[game.me]} - away
        return self.next_host or next(key for key in game.keys if key in here)

    def listing(self) -> TableInfo | None:
        if self.keeper != self._mesh.identity.key:
            return None
        terms, taken = self.game.opening.terms, len(self.game.opening.seats)
        seats = taken if terms.tournament else max(taken, terms.room)
        locked = plain_code(self.game.options.code) is not None
        return TableInfo(terms.table, seats, taken, terms.rules.name, locked, kind=Listed.PLAYING)

    def is_playing(self, game: bytes) -> bool:
        return game == self.game.opening.game_id

    def admit(self, key: bytes) -> Admission:
        if key not in self.game.keys or key == self._mesh.identity.key:
            raise Refused(_STARTED)
        return Admission.MEMBER

    def admit_watcher(self, key: bytes) -> Admission:
        if key in self._barred:
            raise Refused(REMOVED)
        return Admission.NEWCOMER

    def link_changed(self, key: bytes, up: bool) -> None:
        self.game.link_changed(key, up)

    async def receive(self, key: bytes, data: bytes) -> None:
        if key not in self.game.keys:
            return
        peer, kind = self.game.keys.index(key), kind_of(data)
        if kind not in _LOBBY_KINDS:
            await self.game.receive(peer, data)
        elif kind != "sit":
            self._hear_of_a_lobby(peer, data)
        elif (sit := decode(data, Sit)).nonce == self.members[peer].nonce:
            send_start(self._mesh, self.game.opening, key, self.may_announce)
        elif sit.is_rematch:
            self._hear_of_a_lobby(peer, data)
        else:
            self.game.attendance.note_elsewhere(peer)
            self._mesh.send(key, Out(self._why_no_seat(peer)))

    def see_guests(self, guests: Guests) -> None:
        self.game.see_guests(guests)

    @abstractmethod
    def _hear_of_a_lobby(self, peer: int, data: bytes) -> None:
        """A message that is meant for a lobby, or comes from one."""

    def _why_no_seat(self, peer: int) -> str:
        is_out = (now := self.game.driver.now) and peer in {*now.gone, *now.leaving}
        return _STARTED if is_out else _HAS_A_SEAT

    def _table(self, viewer: Viewer, offer: Offer) -> Table:
        return viewer.table(offer, self.game.seats, self.game.presence, self.game.away.people)

    def _view(self, seat: int | None) -> View | None:
        """With no moves. A guest who has come during the game sees what a watcher would."""
        game, now = self.game, self.game.driver.now
        if not now or (seat is None and not game.opening.terms.watchers):
            return None
        if now.gone.get(game.me) == "removed":
            return now.public
        view = now.views.get(now.own_seat(game.me) if seat is None else seat)
        return view and (View.public(view.as_game()) if seat is None else view.without_moves)
