"""Decryption shares xA, any number of them under one Chaum-Pedersen proof."""

from collections.abc import Sequence

from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import Cipher
from p2pspite.crypto.group import BASE, BadProof, Point


def share(x: int, cipher: Cipher) -> Point:
    return group.multiply(x, cipher[0])


def make_shares(
    context: bytes, x: int, key: Point, ciphers: Sequence[Cipher]
) -> tuple[list[Point], bytes]:
    shares = [share(x, cipher) for cipher in ciphers]
    return shares, prove_shares(context, x, key, ciphers, shares)


def prove_shares(
    context: bytes, x: int, key: Point, ciphers: Sequence[Cipher], shares: Sequence[Point]
) -> bytes:
    seed, weights = _weights(context, key, ciphers, shares)
    nonce = group.random_scalar()
    on_cards = group.combine((nonce * u, a) for u, (a, _) in zip(weights, ciphers, strict=True))
    c = _challenge(seed, group.multiply(nonce, BASE), on_cards)
    return group.pack_scalars([c, nonce + c * x])


def check_shares(
    context: bytes, key: Point, ciphers: Sequence[Cipher], shares: Sequence[Point], proof: bytes
) -> None:
    c, z = map(group.decode_scalar, group.split(proof, 2, "the share proof"))
    if not ciphers or len(shares) != len(ciphers):
        raise BadProof("the number of shares is wrong")
    group.check_received(key)
    for point in shares:
        # The identity is the true share of an identity A, and fails the proof for any other.
        group.check_size(point, 1, "a share")
    seed, weights = _weights(context, key, ciphers, shares)
    on_cards = group.combine(
        term
        for u, (a, _), point in zip(weights, ciphers, shares, strict=True)
        for term in ((z * u, a), (-c * u, point))
    )
    if c != _challenge(seed, group.combine([(z, BASE), (-c, key)]), on_cards):
        raise BadProof("the share proof does not hold")


def _weights(
    context: bytes, key: Point, ciphers: Sequence[Cipher], shares: Sequence[Point]
) -> tuple[bytes, list[int]]:
    """The weights depend on the shares, so that two false shares cannot be made to cancel."""
    cards = b"".join(a for a, _ in ciphers)
    seed = group.digest("shares/seed", context, key, cards, b"".join(shares))
    return seed, group.hash_to_scalars("shares/weight", seed, len(ciphers))


def _challenge(seed: bytes, on_base: Point, on_cards: Point) -> int:
    return group.hash_to_scalar("shares/challenge", seed, on_base, on_cards)
