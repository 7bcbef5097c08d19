"""The steps that start a game or an epoch: agree, commit, reveal."""

import secrets
from collections.abc import Mapping
from typing import Annotated

from p2pspite.common.shapes import one_of, sized
from p2pspite.crypto.group import SIZE, Point, digest, public_key
from p2pspite.crypto.keys import check_key, prove_key
from p2pspite.protocol.log.step import Refusal, RoutineStep, Secret, Slot
from p2pspite.protocol.wire.opening import NONCE_SIZE, Opening
from p2pspite.protocol.wire.statements import Hash, Say, Statement

SEED_SIZE = 32

_Revealed = tuple[Annotated[bytes, sized(SIZE)], Annotated[bytes, sized(SEED_SIZE)], bytes]


class Agree(RoutineStep):
    """Each member agrees to the opening. The signature says it all, as it covers the game's id."""

    kind = Say.AGREE
    subject = "an agreement to the table"

    def payload(self, peer: int, secret: Secret) -> None:
        return None

    def meaning(self, slot: Slot, statement: Statement, trusted: bool) -> None:
        one_of(statement.payload, None)

    def apply(self, meanings: Mapping[Slot, None]) -> None:
        self.table.agreed = True


class Commit(RoutineStep):
    """Each member commits to its game key and its seed."""

    kind = Say.COMMIT
    subject = "a commitment"

    def payload(self, peer: int, secret: Secret) -> bytes:
        return commitment_to(self.table.opening, self.position.epoch, peer, secret)

    def meaning(self, slot: Slot, statement: Statement, trusted: bool) -> bytes:
        commitment: bytes = one_of(statement.payload, Hash)
        return commitment

    def apply(self, meanings: Mapping[Slot, bytes]) -> None:
        self.table.commitments = {slot.peer: hashed for slot, hashed in meanings.items()}


class Reveal(RoutineStep):
    """Each member opens its commitment, which gives the joint key and the seat order."""

    kind = Say.REVEAL
    subject = "a game key"

    def payload(self, peer: int, secret: Secret) -> list[bytes]:
        return [public_key(secret.x), secret.seed, prove_key(self.context(Slot(peer)), secret.x)]

    def meaning(self, slot: Slot, statement: Statement, trusted: bool) -> tuple[Point, bytes]:
        key, seed, proof = one_of(statement.payload, _Revealed)
        opening, epoch = self.table.opening, self.position.epoch
        opened = commitment(opening, epoch, slot.peer, key, seed)
        if opened != self.table.commitments[slot.peer]:
            raise Refusal("revealed a key or seed that differs from their commitment")
        if not trusted:
            check_key(self.context(slot), key, proof)
        member = opening.members[slot.peer]
        if opening.version > 1 and nonce_for(member.key, seed) != member.nonce:
            raise Refusal("revealed another seed than the one that they sat down with")
        return key, seed

    def apply(self, meanings: Mapping[Slot, tuple[Point, bytes]]) -> None:
        keys = {slot.peer: key for slot, (key, _) in meanings.items()}
        self.table.start_epoch(keys, [seed for _, seed in meanings.values()])


def new_seed() -> bytes:
    return secrets.token_bytes(SEED_SIZE)


def nonce_for(identity: bytes, seed: bytes) -> bytes:
    """It binds a peer to one seed for the whole game, so that no restart can redraw the seats."""
    return digest("nonce", identity, seed)[:NONCE_SIZE]


def commitment(opening: Opening, epoch: int, peer: int, key: Point, seed: bytes) -> bytes:
    identity = opening.members[peer].key
    return digest("commitment", opening.game_id, bytes([epoch]), identity, key, seed)


def commitment_to(opening: Opening, epoch: int, peer: int, secret: Secret) -> bytes:
    return commitment(opening, epoch, peer, public_key(secret.x), secret.seed)
