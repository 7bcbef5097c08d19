"""Cards as ElGamal ciphertexts (A, B) = (sG, M + sY) of a face's point M."""

from collections.abc import Iterable
from functools import cache

from p2pspite.crypto import group
from p2pspite.crypto.group import BASE, BadProof, Point

Cipher = tuple[Point, Point]

FACES = range(1, 32)


def face_point(face: int) -> Point:
    if face not in FACES:
        raise BadProof("there is no such face")
    return _face_points()[FACES.index(face)]


def public_cipher(face: int, joint: Point) -> Cipher:
    """The encryption with s = 1, which anyone can compute. `joint` comes from `joint_key`."""
    return BASE, group.add(face_point(face), joint)


def strip(cipher: Cipher, shares: Iterable[Point]) -> Cipher:
    """Take decryption shares off a card. Each is one's own, or has passed `check_shares`."""
    a, b = cipher
    for share in shares:
        b = group.subtract(b, share)
    return a, b


def face_of(cipher: Cipher) -> int:
    """The face of a card that has every share stripped."""
    if cipher[1] not in _face_points():
        raise BadProof("the card opens to no face")
    return FACES[_face_points().index(cipher[1])]


def pack_ciphers(ciphers: Iterable[Cipher]) -> bytes:
    return b"".join(a + b for a, b in ciphers)


@cache
def _face_points() -> tuple[Point, ...]:
    return tuple(group.hash_to_point("face", face) for face in FACES)
