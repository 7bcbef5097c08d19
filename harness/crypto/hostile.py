"""Values that a modified client might send, and ways to put them into a proof."""

from nacl import bindings

from p2pspite.crypto import group

FIELD = 2**255 - 19
ORDER_TWO = (FIELD - 1).to_bytes(32, "little")
ORDER_FOUR = bytes(32)
ORDER_EIGHT = bytes.fromhex("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")
OFF_CURVE = (2).to_bytes(32, "little")

NOT_IN_GROUP = {
    "order 2": ORDER_TWO,
    "order 4": ORDER_FOUR,
    "order 8": ORDER_EIGHT,
    "base plus order 2": bindings.crypto_core_ed25519_add(group.BASE, ORDER_TWO),
    "base plus order 4": bindings.crypto_core_ed25519_add(group.BASE, ORDER_FOUR),
    "base plus order 8": bindings.crypto_core_ed25519_add(group.BASE, ORDER_EIGHT),
    "off the curve": OFF_CURVE,
    "identity with y + p": (FIELD + 1).to_bytes(32, "little"),
    "identity with a sign": (2**255 + 1).to_bytes(32, "little"),
    "all ones": b"\xff" * 32,
}
BAD_POINTS = [
    *((point, "not in the group") for point in NOT_IN_GROUP.values()),
    (group.IDENTITY, "identity"),
]
BAD_SCALARS = [value.to_bytes(32, "little") for value in (0, group.ORDER, 2**256 - 1)]


def random_point():
    return group.public_key(group.random_scalar())


def misshapen(data):
    """The wrong lengths, then the right length in the other types that msgpack can carry."""
    lengths = [b"", data[:-1], data[:-32], data + b"\0", data + data[-32:]]
    return [*lengths, "x" * len(data), list(data), None, 7]


def element(data, index):
    return data[32 * index : 32 * index + 32]


def replaced(data, index, value):
    return data[: 32 * index] + value + data[32 * index + 32 :]


def plus(data, index, amount):
    """`data` with `amount` added to one scalar, unreduced."""
    value = int.from_bytes(element(data, index), "little") + amount
    return replaced(data, index, value.to_bytes(32, "little"))


def with_bad_scalars(data, index):
    """The last is the same scalar in a second encoding, which only the range check refuses."""
    return [*(replaced(data, index, bad) for bad in BAD_SCALARS), plus(data, index, group.ORDER)]
