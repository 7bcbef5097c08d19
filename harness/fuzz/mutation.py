"""Changing an input: a few of its bytes, or one value however deep in it."""

from contextlib import suppress

from p2pspite.common.packing import Malformed, pack, unpack

_ODD = (
    *(None, True, False, 0, 1, 2, 3, 6, 63, 255, -1, 2**31, 2**64 - 1, 0.5, float("nan")),
    *("", "\x1b[2J\u202e", "a\tb", "\0", "../x", "x" * 300, b"", bytes(32), b"\xff" * 64),
    *([], [[]], [0, 0], [2, 1], {}, {b"key": 1}),
)


def mutated(data, rng):
    with suppress(Malformed):
        if rng.random() < 0.8:
            return pack(_changed(unpack(data), rng))
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(min(len(data), rng.choice([60, 400, 10**6])) + 1)
        data[at : at + rng.choice([0, 1, 1, 1, 8])] = rng.randbytes(rng.choice([0, 1, 1, 1, 3]))
    return bytes(data)


def packed_within(data):
    """What stands before, the list and what stands after: of packed bytes, or of a statement."""
    for start, end in ((0, len(data)), (1, len(data) - 64), (1, len(data))):
        with suppress(Malformed):
            if type(inner := unpack(data[start:end])) is list and inner:
                return data[:start], inner, data[end:]
    return None


def _changed(value, rng):
    if rng.random() < 0.08:
        return rng.choice(_ODD)
    match value:
        case [_, *_]:
            # The first item is mostly a message's word, and with another little is reached.
            (at,) = rng.choices(range(len(value)), [0.2] + [1] * (len(value) - 1))
            item, other = value[at], rng.choice(value)
            items = rng.choice([[], [item, item], [other], *[[_changed(item, rng)]] * 12])
            return [*value[:at], *items, *value[at + 1 :]]
        case dict() if value:
            key = rng.choice(list(value))
            rest = {other: each for other, each in value.items() if other != key}
            return rest if rng.random() < 0.1 else value | {key: _changed(value[key], rng)}
        case bytes() if parts := packed_within(value):
            return parts[0] + pack(_changed(parts[1], rng)) + parts[2]
        case bytes() if value:
            return rng.choice([value[:-1], value * 2, bytes(len(value)), rng.randbytes(len(value))])
        case bool():
            return not value
        case int() if abs(value) < 2**62:
            return rng.choice([value + 1, value - 1, rng.randrange(8), 1000 * value % 2**63])
        case []:
            return [rng.choice([0, 1, 2, *_ODD])]
    return rng.choice([each for each in _ODD if type(each) is type(value) is str] or _ODD)
