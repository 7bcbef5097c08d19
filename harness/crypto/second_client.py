"""The provers of docs/protocol/cryptography.md, written from that page alone.

They show that the page is exact. They also take false witnesses, so tests can forge with them.
"""

import hashlib
import secrets
from math import prod

from nacl import bindings

L = 2**252 + 27742317777372353535851937790883648493
G = bytes.fromhex("58" + "66" * 31)
ZERO = bytes.fromhex("01" + "00" * 31)


def number(value):
    return value.to_bytes(8, "little")


def frame(purpose, *parts):
    return b"".join(number(len(part)) + part for part in (b"p2pspite/1/" + purpose, *parts))


def digest(*parts):
    return hashlib.sha256(frame(*parts)).digest()


def scalar(*parts):
    return int.from_bytes(hashlib.sha512(frame(*parts)).digest(), "little") % L


def point(purpose, index):
    return bindings.crypto_core_ed25519_from_uniform(digest(purpose, number(index)))


def encode(*scalars):
    return b"".join((value % L).to_bytes(32, "little") for value in scalars)


def randoms(count):
    return [secrets.randbelow(L) for _ in range(count)]


def total(scalars, points):
    result = ZERO
    for k, p in zip(scalars, points, strict=True):
        if k % L and p != ZERO:
            product = bindings.crypto_scalarmult_ed25519_noclamp(encode(k), p)
            result = bindings.crypto_core_ed25519_add(result, product)
    return result


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def prove_key(context, x):
    (k,) = randoms(1)
    c = scalar(b"key/challenge", context, total([x], [G]), total([k], [G]))
    return encode(c, k + c * x)


def share_weights(context, key, a, shares):
    seed = digest(b"shares/seed", context, key, b"".join(a), b"".join(shares))
    return seed, [scalar(b"shares/weight", seed, number(i + 1)) for i in range(len(a))]


def prove_shares(context, x, key, a, shares):
    seed, u = share_weights(context, key, a, shares)
    (k,) = randoms(1)
    c = scalar(b"shares/challenge", seed, total([k], [G]), total([k], [total(u, a)]))
    return encode(c, k + c * x)


def deny(context, x, key, cipher, face):
    m = point(b"face", face)
    a, z = cipher[0], total([1, -1], [cipher[1], m])
    blind, k1, k2 = randoms(3)
    w = total([blind * x, -blind], [a, z])
    t1, t2 = total([k1, k2], [a, z]), total([k1, k2], [G, key])
    c = scalar(b"denial/challenge", context, key, *cipher, m, w, t1, t2)
    return w + encode(c, k1 + c * blind * x, k2 - c * blind)


def prove_shuffle(context, joint, inputs, outputs, matrix, s):
    """An honest `matrix` has a 1 at [i][j] where output i comes from input j, and 0 elsewhere."""
    n = len(inputs)
    bases = [G, *(point(b"shuffle/generator", i + 1) for i in range(n))]
    r, b = randoms(n), randoms(n)
    columns = b"".join(total([r[j], *(row[j] for row in matrix)], bases) for j in range(n))
    decks = [b"".join(map(b"".join, deck)) for deck in (inputs, outputs)]
    seed = digest(b"shuffle/seed", context, joint, *decks, columns)
    u = [scalar(b"shuffle/weight", seed, number(j + 1)) for j in range(n)]
    v = [dot(row, u) for row in matrix]
    p = [prod(v[:i]) for i in range(n + 1)]
    d = [0, *randoms(n - 1), 0]
    x2, *w = randoms(5)
    x = [sum(r), x2, dot(r, u), dot(s, v)]
    sent = [
        total([x2, *(d[i + 1] - d[i] * v[i] - p[i] * b[i] for i in range(n))], bases),
        total([w[0]], [G]),
        total([w[1], *(-d[i] * b[i] for i in range(n))], bases),
        total([w[2], *b], bases),
        total([-w[3], *b], [G, *(card[0] for card in outputs)]),
        total([-w[3], *b], [joint, *(card[1] for card in outputs)]),
    ]
    c = scalar(b"shuffle/challenge", seed, *sent)
    z = [w[k] + c * x[k] for k in range(4)]
    f = [d[i] + c * p[i] for i in range(1, n)]
    g = [b[i] + c * v[i] for i in range(n)]
    return columns + b"".join(sent) + encode(*z, *f, *g)
