"""The verifier of a shuffle, from docs/protocol/cryptography.md.

The host shuffles the discards first, so only its proof shows that we have them in the same order.
"""

from math import prod

from harness.crypto.second_client import G, digest, number, point, scalar, total


def elements(joined):
    return [joined[at : at + 32] for at in range(0, len(joined), 32)]


def shuffle_holds(context, joint, inputs, outputs, proof):
    n, parts = len(inputs), elements(proof)
    assert (len(outputs), len(parts)) == (n, 3 * n + 9)
    columns, (e, *sent) = parts[:n], parts[n : n + 6]
    z1, z2, z3, z4, *rest = (int.from_bytes(part, "little") for part in parts[n + 6 :])
    decks = [b"".join(map(b"".join, deck)) for deck in (inputs, outputs)]
    seed = digest(b"shuffle/seed", context, joint, *decks, b"".join(columns))
    u = [scalar(b"shuffle/weight", seed, number(j + 1)) for j in range(n)]
    c = scalar(b"shuffle/challenge", seed, e, *sent)
    f, g = [c, *rest[: n - 1], c * prod(u)], rest[n - 1 :]
    h = [point(b"shuffle/generator", i + 1) for i in range(n)]
    weights = [*g, *(-c * weight for weight in u)]
    return sent == [
        total([z1, *[-c] * n, *[c] * n], [G, *columns, *h]),
        total([z2, -c, *(c * f[i + 1] - f[i] * g[i] for i in range(n))], [G, e, *h]),
        total([z3, *weights], [G, *h, *columns]),
        total([-z4, *weights], [G, *(a for a, _ in outputs + inputs)]),
        total([-z4, *weights], [joint, *(b for _, b in outputs + inputs)]),
    ]
