"""A lobby's offer and its deal, on the wire and on the screen."""

from collections.abc import Sequence
from typing import Annotated, Any

from p2pspite.common.shapes import one_of, sized
from p2pspite.lan.lobby.messages import Lobby, Start
from p2pspite.lan.lobby.offers import Offer
from p2pspite.lan.viewer import Viewer
from p2pspite.net.addresses import Address
from p2pspite.net.mesh import Mesh, read_addresses
from p2pspite.protocol.wire.opening import (
    Member,
    Opening,
    Terms,
    check_lending,
    members_to_wire,
    read_members,
    read_name,
    seats_for,
)
from p2pspite.session.table import Table


def send_offer(mesh: Mesh, offer: Offer, joiner: bytes, may_announce: bool) -> None:
    mesh.send(joiner, as_lobby(mesh, offer, may_announce))


def as_lobby(mesh: Mesh, offer: Offer, may_announce: bool) -> Lobby:
    return Lobby(
        offer.terms.to_wire(),
        members_to_wire(offer.members),
        offer.capacity,
        may_announce,
        _addresses(mesh, offer.members),
        offer.kept_for,
    )


def read_offer(lobby: Lobby) -> Offer:
    terms, members = Terms.from_wire(lobby.terms), read_members(lobby.members)
    check_lending(terms, members)
    return Offer(terms, members, lobby.capacity, tuple(map(read_name, lobby.kept_for)))


def lobby_table(offer: Offer, viewer: Viewer, away: set[str | None]) -> Table:
    """`away` are those of this program's people who cannot see their screens."""
    own = [peer for peer, member in enumerate(offer.members) if member.key == viewer.key]
    asleep = {(peer, name) for peer in own for name in away}
    return viewer.table(offer, seats_for(offer.members), {}, asleep)


def learn_addresses(mesh: Mesh, members: Sequence[Member], addresses: object) -> None:
    each = one_of(addresses, Annotated[list[Any], sized(len(members))])
    for member, given in zip(members, each, strict=True):
        if member.key not in mesh.linked:
            mesh.learn(member.key, read_addresses(given))


def send_start(mesh: Mesh, opening: Opening, joiner: bytes, may_announce: bool) -> None:
    """A joiner signs only what its lobby last showed, so that goes first."""
    offer = Offer.of(opening)._replace(capacity=len(opening.seats))
    send_offer(mesh, offer, joiner, may_announce)
    mesh.send(joiner, Start(opening.data, _addresses(mesh, opening.members)))


def _addresses(mesh: Mesh, members: Sequence[Member]) -> list[list[Address]]:
    return [mesh.book.get(member.key, []) for member in members]
