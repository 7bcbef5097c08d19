"""Game keys: Schnorr's proof that a peer knows its own, and their sum."""

from collections.abc import Sequence

from p2pspite.crypto import group
from p2pspite.crypto.group import BASE, IDENTITY, BadProof, Point


def prove_key(context: bytes, x: int) -> bytes:
    nonce = group.random_scalar()
    c = _challenge(context, group.public_key(x), group.multiply(nonce, BASE))
    return group.pack_scalars([c, nonce + c * x])


def check_key(context: bytes, key: Point, proof: bytes) -> None:
    c, z = map(group.decode_scalar, group.split(proof, 2, "the key proof"))
    group.check_received(key)
    if c != _challenge(context, key, group.combine([(z, BASE), (-c, key)])):
        raise BadProof("the key proof does not hold")


def joint_key(keys: Sequence[Point]) -> Point:
    joint = IDENTITY
    for key in keys:
        group.check_point(key)
        joint = group.add(joint, key)
    if joint == IDENTITY:
        raise BadProof("the keys cancel out")
    return joint


def _challenge(context: bytes, key: Point, commitment: Point) -> int:
    return group.hash_to_scalar("key/challenge", context, key, commitment)
