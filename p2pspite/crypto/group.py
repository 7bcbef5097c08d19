"""The prime-order subgroup of edwards25519 through libsodium, its encodings and its hashes.

libsodium refuses to multiply a point that is not canonical or not in the subgroup. So a received
point needs only `check_received` and a place in `combine`, which multiplies every point it gets.
"""

import hashlib
import secrets
from collections.abc import Iterable

from nacl import bindings
from nacl.exceptions import CryptoError

Point = bytes
Term = tuple[int, Point]

SIZE = 32
ORDER = 2**252 + 27742317777372353535851937790883648493
BASE: Point = b"\x58" + b"\x66" * 31
IDENTITY: Point = b"\x01" + bytes(31)

_NOT_IN_GROUP = "a point is not in the group"


class BadProof(Exception):
    """A peer's value is malformed, or does not prove what it claims."""


def random_scalar() -> int:
    return 1 + secrets.randbelow(ORDER - 1)


def encode_scalar(x: int) -> bytes:
    return (x % ORDER).to_bytes(SIZE, "little")


def pack_scalars(scalars: Iterable[int]) -> bytes:
    return b"".join(map(encode_scalar, scalars))


def decode_scalar(data: bytes) -> int:
    check_size(data, 1, "a scalar")
    x = int.from_bytes(data, "little")
    if not 0 < x < ORDER:
        raise BadProof("a scalar is out of range")
    return x


def check_size(data: bytes, count: int, what: str) -> None:
    if not isinstance(data, bytes) or len(data) != count * SIZE:
        raise BadProof(f"{what} has the wrong length")


def split(data: bytes, count: int, what: str) -> list[bytes]:
    """Cut `data` into exactly `count` points or scalars."""
    check_size(data, count, what)
    return [data[start : start + SIZE] for start in range(0, len(data), SIZE)]


def check_received(point: Point) -> None:
    """The checks on a peer's point that `combine` does not make."""
    check_size(point, 1, "a point")
    if point == IDENTITY:
        raise BadProof("a point is the identity")


def check_point(point: Point) -> None:
    """The whole check, for a point that is not going to be multiplied."""
    check_size(point, 1, "a point")
    if not bindings.crypto_core_ed25519_is_valid_point(point):
        raise BadProof(_NOT_IN_GROUP)


def public_key(x: int) -> Point:
    if x % ORDER == 0:
        raise BadProof("a key is zero")
    return multiply(x, BASE)


def multiply(scalar: int, point: Point) -> Point:
    """Unlike libsodium's own, this takes zero and the identity. Any other bad point is refused."""
    if point == IDENTITY:
        return IDENTITY
    if scalar % ORDER == 0:
        check_point(point)
        return IDENTITY
    if point == BASE:
        return bindings.crypto_scalarmult_ed25519_base_noclamp(encode_scalar(scalar))
    try:
        return bindings.crypto_scalarmult_ed25519_noclamp(encode_scalar(scalar), point)
    except CryptoError:
        raise BadProof(_NOT_IN_GROUP) from None


def add(left: Point, right: Point) -> Point:
    """Add two points that are known to be in the group."""
    return bindings.crypto_core_ed25519_add(left, right)


def subtract(left: Point, right: Point) -> Point:
    """This refuses only what is off the curve: check the result, or both points, elsewhere."""
    try:
        return bindings.crypto_core_ed25519_sub(left, right)
    except CryptoError:
        raise BadProof(_NOT_IN_GROUP) from None


def combine(terms: Iterable[Term]) -> Point:
    """The sum of scalar times point, at one multiplication for each distinct point."""
    scalars: dict[Point, int] = {}
    for scalar, point in terms:
        scalars[point] = scalars.get(point, 0) + scalar
    products = (multiply(scalar, point) for point, scalar in scalars.items())
    total = next(products, IDENTITY)
    for product in products:
        total = add(total, product)
    return total


def all_vanish(equations: Iterable[Iterable[Term]]) -> bool:
    """Whether each sum of terms is the identity, wrong with a chance of one in the group's order.

    The sums are added under secret random weights, so a point they share is multiplied once.
    """
    terms: list[Term] = []
    for equation in equations:
        weight = random_scalar()
        terms += [(weight * scalar, point) for scalar, point in equation]
    return combine(terms) == IDENTITY


def digest(purpose: str, *parts: bytes) -> bytes:
    return hashlib.sha256(_framed(purpose, parts)).digest()


def hash_to_scalar(purpose: str, *parts: bytes) -> int:
    return int.from_bytes(hashlib.sha512(_framed(purpose, parts)).digest(), "little") % ORDER


def hash_to_scalars(purpose: str, seed: bytes, count: int) -> list[int]:
    return [hash_to_scalar(purpose, seed, _number(index)) for index in range(1, count + 1)]


def hash_to_point(purpose: str, index: int) -> Point:
    """A point whose logarithm nobody knows."""
    return bindings.crypto_core_ed25519_from_uniform(digest(purpose, _number(index)))


def _framed(purpose: str, parts: Iterable[bytes]) -> bytes:
    label = f"p2pspite/1/{purpose}".encode()
    return b"".join([len(part).to_bytes(8, "little") + part for part in (label, *parts)])


def _number(value: int) -> bytes:
    return value.to_bytes(8, "little")
