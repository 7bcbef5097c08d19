"""The proof that a hidden card is not a given face (Camenisch and Shoup, 2003).

The card has the other peers' shares stripped, so it is that face exactly when Z = B - M is xA.
The letters are those of docs/protocol/cryptography.md.
"""

from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import Cipher, face_point
from p2pspite.crypto.group import BASE, IDENTITY, BadProof, Point


def deny(context: bytes, x: int, key: Point, cipher: Cipher, face: int) -> bytes:
    a, z = cipher[0], _without_face(cipher, face)
    blind = group.random_scalar()
    alpha, beta = blind * x, -blind
    w = group.combine([(alpha, a), (beta, z)])
    if w == IDENTITY:
        raise ValueError("the card is that face")
    k1, k2 = group.random_scalar(), group.random_scalar()
    t1 = group.combine([(k1, a), (k2, z)])
    t2 = group.multiply(k1 + k2 * x, BASE)
    c = _challenge(context, key, cipher, face, w, t1, t2)
    return w + group.pack_scalars([c, k1 + c * alpha, k2 + c * beta])


def check_denial(context: bytes, key: Point, cipher: Cipher, face: int, proof: bytes) -> None:
    w, *scalars = group.split(proof, 4, "the denial")
    c, z1, z2 = map(group.decode_scalar, scalars)
    group.check_received(key)
    # The equations also hold for a card that is that face, but then W is the identity.
    group.check_received(w)
    t1 = group.combine([(z1, cipher[0]), (z2, _without_face(cipher, face)), (-c, w)])
    t2 = group.combine([(z1, BASE), (z2, key)])
    if c != _challenge(context, key, cipher, face, w, t1, t2):
        raise BadProof("the denial does not hold")


def _without_face(cipher: Cipher, face: int) -> Point:
    return group.subtract(cipher[1], face_point(face))


def _challenge(context: bytes, key: Point, cipher: Cipher, face: int, *points: Point) -> int:
    statement = (context, key, *cipher, face_point(face))
    return group.hash_to_scalar("denial/challenge", *statement, *points)
