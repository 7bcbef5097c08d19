"""The steps that shuffle cards and open them."""

from collections.abc import Mapping
from typing import Annotated

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, shaped, sized
from p2pspite.crypto.ciphertexts import Cipher
from p2pspite.crypto.group import SIZE, Point
from p2pspite.crypto.shares import check_shares, make_shares
from p2pspite.crypto.shuffle import check_shuffle, shuffle, unpack_ciphers
from p2pspite.protocol.log.dealer import Dealer, Pass
from p2pspite.protocol.log.step import Refusal, RoutineStep, Secret, Slot
from p2pspite.protocol.log.table import Table
from p2pspite.protocol.wire.statements import Position, Say, Statement


class ProvenShares(Shape, frozen=True):
    serials: list[int]
    points: list[Annotated[bytes, sized(SIZE)]]
    proof: bytes  # empty if there are no cards


class ShuffleStep(RoutineStep):
    """The step in which each batch is shuffled by the next peer that it waits for."""

    kind = Say.SHUFFLE
    subject = "a shuffle"

    def __init__(self, table: Table, position: Position, dealer: Dealer) -> None:
        super().__init__(table, position)
        self.dealer = dealer
        self.batches: dict[int, list[Pass]] = {}
        for batch in dealer.passes:
            self.batches.setdefault(batch.waiting[0], []).append(batch)
        self.slots = [Slot(peer) for peer in sorted(self.batches)]

    def payload(self, peer: int, secret: Secret) -> list[tuple[bytes, bytes]]:
        context = self.context(Slot(peer))
        return [shuffle(context, self.dealer.joint, batch.ciphers) for batch in self.batches[peer]]

    def meaning(self, slot: Slot, statement: Statement, trusted: bool) -> list[list[Cipher]]:
        batches, shuffled = self.batches[slot.peer], []
        items = shaped(statement.payload, list[tuple[bytes, bytes]])
        if len(items) != len(batches):
            raise Malformed(f"expected {len(batches)} batches, found {len(items)}")
        for batch, (outputs, proof) in zip(batches, items, strict=True):
            if not trusted:
                check_shuffle(self.context(slot), self.dealer.joint, batch.ciphers, outputs, proof)
            shuffled.append(unpack_ciphers(outputs))
        return shuffled

    def apply(self, meanings: Mapping[Slot, list[list[Cipher]]]) -> None:
        for slot, shuffled in meanings.items():
            for batch, ciphers in zip(self.batches[slot.peer], shuffled, strict=True):
                batch.ciphers, batch.waiting = ciphers, batch.waiting[1:]


class Shares(RoutineStep):
    """The step that opens cards: those that the rules say are due, and never any on request."""

    kind = Say.SHARES
    subject = "a decryption share"

    def __init__(
        self, table: Table, position: Position, dealer: Dealer, due: dict[int, int | None]
    ) -> None:
        super().__init__(table, position)
        self.dealer = dealer
        self.due = due
        self.cards = {
            peer: [c for c, keeper in due.items() if keeper != peer and peer in dealer.owed[c]]
            for peer in table.members
        }
        self.slots = [Slot(peer) for peer, cards in self.cards.items() if cards]

    def payload(self, peer: int, secret: Secret) -> list[object]:
        return proven_shares(self.dealer, self.context(Slot(peer)), peer, secret, self.cards[peer])

    def meaning(self, slot: Slot, statement: Statement, trusted: bool) -> dict[int, Point]:
        given = shaped(statement.payload, ProvenShares)
        shares = read_shares(self.dealer, self.context(slot), slot.peer, given, trusted)
        if list(shares) != self.cards[slot.peer]:
            raise Refusal("tried to open other cards than those that were due")
        return shares

    def apply(self, meanings: Mapping[Slot, dict[int, Point]]) -> None:
        faces = {}
        for card in self.due:
            shares = {slot.peer: given[card] for slot, given in meanings.items() if card in given}
            if face := self.dealer.take_shares(card, shares):
                faces[card] = face
        self.table.reveal(faces)


def proven_shares(
    dealer: Dealer, context: bytes, peer: int, secret: Secret, cards: list[int]
) -> list[object]:
    if not cards:
        return [[], [], b""]
    ciphers = [dealer.ciphers[card] for card in cards]
    return [cards, *make_shares(context, secret.x, dealer.keys[peer], ciphers)]


def read_shares(
    dealer: Dealer, context: bytes, peer: int, given: ProvenShares, trusted: bool
) -> dict[int, Point]:
    """The shares, by serial, that `proven_shares` made."""
    serials, points, proof = given.serials, given.points, given.proof
    if len(points) != len(serials) or (proof and not serials):
        raise Malformed("shares that do not fit their cards")
    if len(set(serials)) < len(serials) or not all(card in dealer.ciphers for card in serials):
        raise Refusal("tried to open a card that does not exist, or one card twice")
    if serials and not trusted:
        ciphers = [dealer.ciphers[card] for card in serials]
        check_shares(context, dealer.keys[peer], ciphers, points, proof)
    return dict(zip(serials, points, strict=True))
