"""Keeping a lender's table on disk between its games, and finding it again after a restart."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from msgspec import structs

from p2pspite.common.errors import SpiteError
from p2pspite.common.shapes import decode, encode
from p2pspite.common.text import listed
from p2pspite.lan.between.seat_queue import SeatQueue
from p2pspite.lan.find.unfinished import unfinished_games
from p2pspite.lan.lending.guests import Taken
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.lobby.joiner import SentAway
from p2pspite.lan.lobby.messages import Lobby
from p2pspite.lan.lobby.offering import as_lobby, read_offer
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.network import Network
from p2pspite.net.table_code import plain_code
from p2pspite.protocol.wire.opening import seats_for
from p2pspite.session.news import Chat, News, Notice
from p2pspite.storage.evenings import (
    Evening,
    read_evening,
    stored_evenings,
    write_evening,
)
from p2pspite.storage.home import writing
from p2pspite.storage.identities import claim_identity
from p2pspite.storage.invitations import forget_table, guest_list_path


class UnfinishedEvening(NamedTuple):
    """A table that was left between two games."""

    id: str
    started: int  # when it last changed
    stored: Evening
    offer: Offer

    @property
    def table(self) -> str:
        return self.offer.terms.table

    @property
    def players(self) -> list[str]:
        return [seat.name for seat in seats_for(self.offer.members)]

    def forget(self) -> None:
        forget_table(self.id)

    def __str__(self) -> str:
        return f"{self.table}, between games: {listed(self.players)}"


def unfinished_evenings(
    on_damage: Callable[[SpiteError], object] = lambda _: None,
) -> list[UnfinishedEvening]:
    """Newest first. One in a game comes back with that, and one that is in use is left out."""
    found, evenings = [], stored_evenings(on_damage)
    in_games = {game.setup.evening for game in unfinished_games() if game.setup} if evenings else ()
    for id_, at, stored in evenings:
        if id_ not in in_games:
            with suppress(SpiteError), claim_identity(stored.key):
                offer = read_offer(decode(stored.lobby, Lobby))
                found.append(UnfinishedEvening(id_, at, stored, offer))
    return found


class EveningKeeper:
    """Writes the table down whenever it changes, once a guest has been invited to it."""

    def __init__(self, life: Lifecycle, network: Network) -> None:
        self._life, self._network = life, network
        self._latest: Evening | None = None  # the first guest may be invited in mid-game
        self._written: Evening | None = None
        self._has_warned = False

    def take_up(self) -> None:
        """Bring back the line, the chat, and the seats that were handed over."""
        try:
            stored = read_evening(self._life.evening)
        except SpiteError as error:
            self._life.report(Notice(str(error)))
            return
        if stored:
            self._latest = self._written = stored
            self._life.guests.taken = {name: Taken(*each) for name, each in stored.taken.items()}
            self._network.roster.seat_queue = decode(stored.seat_queue, SeatQueue)
        self._life.report(*(Chat(*line) for line in (stored.chat if stored else ())))

    @contextmanager
    def keeping(self) -> Iterator[None]:
        """It is forgotten once the player has left, or has been sent away."""
        life, is_over = self._life, False
        life.listeners.append(self._write)
        try:
            yield
            is_over = True
        except SentAway:
            is_over = True
            raise
        finally:
            life.listeners.remove(self._write)
            if (is_over or life.has_left) and life.evening:
                forget_table(life.evening)
                life.evening = ""
                life.report()

    def _write(self, *_: News) -> None:
        life = self._life
        evening = self._as_it_stands()
        self._latest = evening or self._latest
        if (
            evening
            and evening != self._written
            and (listing := guest_list_path(life.evening)).exists()
        ):
            self._written = evening
            try:
                with writing(listing):  # its age is the table's
                    os.utime(listing)
                write_evening(life.evening, evening)
            except SpiteError as error:
                if not self._has_warned:
                    self._has_warned = True
                    life.report(Notice(f"This table would not outlast a restart. {error}"))

    def _as_it_stands(self) -> Evening | None:
        """In a game the journal has all but the line, and the seats that are handed over."""
        life, mesh, options = self._life, self._network.mesh, self._life.options
        line, announces = self._network.roster.seat_queue, life.activity.may_announce
        if not (offer := life.activity.next_offer):
            latest = self._latest if self._written or life.guests.names else None
            taken = dict(life.guests.taken)
            return latest and structs.replace(latest, seat_queue=encode(line), taken=taken)
        own = [
            name for each in offer.members if each.key == mesh.identity.key for name in each.bots
        ]
        return Evening(
            mesh.identity.key,
            mesh.port,
            options.interface,
            announces,
            (plain_code(options.code) or b"").decode() or None,
            [options.registry.get(name).stored() for name in dict.fromkeys(own)],
            encode(as_lobby(mesh, offer, announces)),
            encode(line),
            [(said.name, said.text) for said in life.chat],
        )
