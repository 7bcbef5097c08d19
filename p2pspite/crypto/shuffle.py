"""Permute and re-encrypt cards, with a proof that nothing else was done to them.

The proof is Terelius and Wikström's (2010), with Bayer and Groth's single-value product argument
(2012) in place of its chain of commitments. The letters are those of docs/protocol/cryptography.md.
"""

import secrets
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, chain

from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import Cipher, pack_ciphers
from p2pspite.crypto.group import BASE, ORDER, SIZE, BadProof, Point, Term


def shuffle(context: bytes, joint: Point, inputs: Sequence[Cipher]) -> tuple[bytes, bytes]:
    """The packed outputs, and their proof."""
    permutation = random_permutation(len(inputs))
    randomness = _random_scalars(len(inputs))
    outputs = [reencrypt(joint, inputs[j], s) for j, s in zip(permutation, randomness, strict=True)]
    proof = prove_shuffle(context, joint, inputs, outputs, permutation, randomness)
    return pack_ciphers(outputs), proof


def random_permutation(count: int) -> list[int]:
    return secrets.SystemRandom().sample(range(count), count)


def reencrypt(joint: Point, cipher: Cipher, s: int) -> Cipher:
    a, b = cipher
    return group.add(a, group.multiply(s, BASE)), group.add(b, group.multiply(s, joint))


def prove_shuffle(
    context: bytes,
    joint: Point,
    inputs: Sequence[Cipher],
    outputs: Sequence[Cipher],
    permutation: Sequence[int],
    randomness: Sequence[int],
) -> bytes:
    """Prove that outputs[i] is inputs[permutation[i]], re-encrypted with randomness[i]."""
    n = len(inputs)
    generators = _generators(n)
    r = _random_scalars(n)
    columns = [group.multiply(blind, BASE) for blind in r]
    for j, generator in zip(permutation, generators, strict=True):
        columns[j] = group.add(columns[j], generator)
    seed, u = _weights(context, joint, inputs, outputs, columns)
    v = [u[j] for j in permutation]
    p = _running_products(v)

    x1, x2, x3, x4 = sum(r), group.random_scalar(), _dot(r, u), _dot(randomness, v)
    w1, w2, w3, w4 = _random_scalars(4)
    b = _random_scalars(n)
    d = [0, *_random_scalars(n - 1), 0]
    # T4 and T5 are summed over the inputs, in their public order: a fresh deck repeats its points,
    # which saves most of the multiplications.
    b_by_input = [0] * n
    for j, nonce in zip(permutation, b, strict=True):
        b_by_input[j] += nonce
    offset = _dot(b, randomness) - w4
    a_in, b_in = zip(*inputs, strict=True)
    commitments = [
        _commit(x2, [d[i + 1] - d[i] * v[i] - p[i] * b[i] for i in range(n)]),
        group.multiply(w1, BASE),
        _commit(w2, [-d[i] * b[i] for i in range(n)]),
        _commit(w3, b),
        group.combine([(offset, BASE), *_terms(b_by_input, a_in)]),
        group.combine([(offset, joint), *_terms(b_by_input, b_in)]),
    ]

    c = _challenge(seed, commitments)
    z = [w1 + c * x1, w2 + c * x2, w3 + c * x3, w4 + c * x4]
    f = [d[i] + c * p[i] for i in range(1, n)]
    g = [b[i] + c * v[i] for i in range(n)]
    return b"".join(columns + commitments) + group.pack_scalars(z + f + g)


def check_shuffle(
    context: bytes, joint: Point, inputs: Sequence[Cipher], outputs: bytes, proof: bytes
) -> list[Cipher]:
    """The unpacked outputs, if they are a shuffle of the inputs."""
    n = len(inputs)
    if n == 0:
        raise BadProof("there are no cards to shuffle")
    group.check_size(outputs, 2 * n, "the shuffled deck")
    parts = group.split(proof, 3 * n + 9, "the shuffle proof")
    ciphers = unpack_ciphers(outputs)
    columns, commitments = parts[:n], parts[n : n + 6]
    for point in chain([joint], columns, commitments, *ciphers):
        group.check_received(point)
    z1, z2, z3, z4, *responses = map(group.decode_scalar, parts[n + 6 :])

    seed, u = _weights(context, joint, inputs, ciphers, columns)
    c = _challenge(seed, commitments)
    f = [c, *responses[: n - 1], c * _running_products(u)[n]]
    g = responses[n - 1 :]
    q = [c * f[i + 1] - f[i] * g[i] for i in range(n)]
    minus_cu = [-c * weight for weight in u]
    h = _generators(n)
    e, t1, t2, t3, t4, t5 = commitments
    a_in, b_in = zip(*inputs, strict=True)
    a_out, b_out = zip(*ciphers, strict=True)
    equations = [
        # C commits to a matrix whose rows each sum to one,
        [(-1, t1), (z1, BASE), *_terms([c] * n, h), *_terms([-c] * n, columns)],
        # and which keeps the product of the weights u, so it is a permutation.
        [(-1, t2), (z2, BASE), *_terms(q, h), (-c, e)],
        # g hides the weights in that order,
        [(-1, t3), (z3, BASE), *_terms(g, h), *_terms(minus_cu, columns)],
        # and both halves of every card moved with its weight.
        [(-1, t4), (-z4, BASE), *_terms(g, a_out), *_terms(minus_cu, a_in)],
        [(-1, t5), (-z4, joint), *_terms(g, b_out), *_terms(minus_cu, b_in)],
    ]
    if not group.all_vanish(equations):
        raise BadProof("the shuffle proof does not hold")
    return ciphers


def unpack_ciphers(data: bytes) -> list[Cipher]:
    """The reverse of `pack_ciphers`. It checks nothing: a peer's bytes go to `check_shuffle`."""
    return [
        (data[start : start + SIZE], data[start + SIZE : start + 2 * SIZE])
        for start in range(0, len(data), 2 * SIZE)
    ]


def _weights(
    context: bytes,
    joint: Point,
    inputs: Sequence[Cipher],
    outputs: Sequence[Cipher],
    columns: Sequence[Point],
) -> tuple[bytes, list[int]]:
    statement = (context, joint, pack_ciphers(inputs), pack_ciphers(outputs))
    seed = group.digest("shuffle/seed", *statement, b"".join(columns))
    return seed, group.hash_to_scalars("shuffle/weight", seed, len(inputs))


def _challenge(seed: bytes, commitments: Sequence[Point]) -> int:
    return group.hash_to_scalar("shuffle/challenge", seed, *commitments)


def _commit(blind: int, values: Sequence[int]) -> Point:
    return group.combine([(blind, BASE), *_terms(values, _generators(len(values)))])


def _generators(count: int) -> list[Point]:
    return [_generator(index) for index in range(1, count + 1)]


@cache
def _generator(index: int) -> Point:
    return group.hash_to_point("shuffle/generator", index)


def _terms(scalars: Iterable[int], points: Iterable[Point]) -> Iterable[Term]:
    return zip(scalars, points, strict=True)


def _random_scalars(count: int) -> list[int]:
    return [group.random_scalar() for _ in range(count)]


def _running_products(values: Sequence[int]) -> list[int]:
    return list(accumulate(values, lambda product, value: product * value % ORDER, initial=1))


def _dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(a * b for a, b in zip(left, right, strict=True))
