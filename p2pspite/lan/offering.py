"""A lobby's offer and its deal on the wire, in the form that each guest's program reads."""

from collections.abc import Sequence

from p2pspite.common.packing import fields, number, typed
from p2pspite.common.versions import NEWEST, OLDEST
from p2pspite.lan.lobby_messages import Lobby, OldLobby, Start
from p2pspite.lan.offers import Offer
from p2pspite.net.addresses import Address
from p2pspite.net.mesh import Mesh, read_addresses
from p2pspite.protocol.opening import (
    Member,
    Opening,
    Terms,
    check_lending,
    members_to_wire,
    read_members,
    read_name,
)


def outdated(mesh: Mesh, members: Sequence[Member]) -> tuple[int, ...]:
    """Those whose links have shown that they speak only an older protocol."""
    return tuple(n for n, each in enumerate(members) if mesh.version_of(each.key) < NEWEST)


def send_offer(mesh: Mesh, offer: Offer, guest: bytes, may_announce: bool) -> None:
    lobby = as_lobby(mesh, offer, min(offer.version, mesh.version_of(guest)), may_announce)
    if mesh.version_of(guest) == OLDEST:
        old = OldLobby(lobby.terms, lobby.members, lobby.capacity, may_announce, lobby.addresses)
        mesh.send(guest, old)
    else:
        mesh.send(guest, lobby)


def as_lobby(mesh: Mesh, offer: Offer, version: int, may_announce: bool) -> Lobby:
    return Lobby(
        version,
        offer.terms.under(version).to_wire(version),
        members_to_wire(offer.members, version),
        offer.capacity,
        may_announce,
        _addresses(mesh, offer.members),
        offer.outdated,
        offer.kept_for,
    )


def read_offer(lobby: Lobby | OldLobby) -> Offer:
    version = number(lobby.version, OLDEST, NEWEST) if isinstance(lobby, Lobby) else OLDEST
    terms, members = Terms.from_wire(lobby.terms, version), read_members(lobby.members, version)
    check_lending(terms, members)
    offer = Offer(version, terms, members, lobby.capacity)
    if isinstance(lobby, OldLobby):
        return offer
    return offer._replace(outdated=lobby.outdated, kept_for=tuple(map(read_name, lobby.kept_for)))


def learn_addresses(mesh: Mesh, members: Sequence[Member], addresses: object) -> None:
    for member, given in zip(members, fields(addresses, len(members)), strict=True):
        if member.key not in mesh.linked:
            mesh.learn(member.key, read_addresses(typed(given, list)))


def send_start(mesh: Mesh, opening: Opening, guest: bytes, may_announce: bool) -> None:
    """A guest signs only what its lobby last showed, so that goes first."""
    offer = Offer.of(opening)._replace(
        capacity=len(opening.seats), outdated=outdated(mesh, opening.members)
    )
    send_offer(mesh, offer, guest, may_announce)
    mesh.send(guest, Start(opening.data, _addresses(mesh, opening.members)))


def _addresses(mesh: Mesh, members: Sequence[Member]) -> list[list[Address]]:
    return [mesh.book.get(member.key, []) for member in members]
