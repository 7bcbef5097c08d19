"""Sending a lobby's offer, and its deal, in the form that each guest's program reads."""

from collections.abc import Sequence

from p2pspite.common.versions import NEWEST, OLDEST
from p2pspite.lan.lobby_messages import Lobby, OldLobby, Start
from p2pspite.lan.offers import Offer
from p2pspite.net.addresses import Address
from p2pspite.net.mesh import Mesh
from p2pspite.protocol.opening import Member, Opening, members_to_wire


def outdated(mesh: Mesh, members: Sequence[Member]) -> tuple[int, ...]:
    """Those whose links have shown that they speak only an older protocol."""
    return tuple(n for n, each in enumerate(members) if mesh.version_of(each.key) < NEWEST)


def send_offer(mesh: Mesh, offer: Offer, guest: bytes, may_announce: bool) -> None:
    version = min(offer.version, mesh.version_of(guest))
    terms = offer.terms.under(version).to_wire(version)
    members = members_to_wire(offer.members, version)
    rest = offer.capacity, may_announce, _addresses(mesh, offer.members)
    if mesh.version_of(guest) == OLDEST:
        mesh.send(guest, OldLobby(terms, members, *rest))
    else:
        mesh.send(guest, Lobby(version, terms, members, *rest, offer.outdated))


def send_start(mesh: Mesh, opening: Opening, guest: bytes, may_announce: bool) -> None:
    """A guest signs only what its lobby last showed, so that goes first."""
    offer = Offer.of(opening)._replace(
        capacity=len(opening.seats), outdated=outdated(mesh, opening.members)
    )
    send_offer(mesh, offer, guest, may_announce)
    mesh.send(guest, Start(opening.data, _addresses(mesh, opening.members)))


def _addresses(mesh: Mesh, members: Sequence[Member]) -> list[list[Address]]:
    return [mesh.book.get(member.key, []) for member in members]
