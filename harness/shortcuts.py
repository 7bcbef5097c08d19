"""What makes a long run affordable."""

from contextlib import ExitStack, contextmanager
from functools import cache
from unittest import mock

from nacl.exceptions import CryptoError

from p2pspite.common import shapes
from p2pspite.crypto import ciphertexts, group, shuffle
from p2pspite.protocol.log import acting, card_steps
from p2pspite.protocol.wire import statements

_PURE = [
    (statements, "is_signed"),
    (statements, "unpack"),
    (shapes, "unpack"),
    (card_steps, "check_shuffle"),
    (card_steps, "check_shares"),
    (acting, "check_denial"),
]


def _remembering(function):
    known = {}

    def call(*arguments):
        key = tuple([tuple(each) if type(each) is list else each for each in arguments])
        if key not in known:
            known[key] = function(*arguments)
        return known[key]

    return call


@contextmanager
def checking_once():
    """All peers check the same proofs. One that has passed for one passes for the rest."""
    with ExitStack() as stack:
        for module, name in _PURE:
            stack.enter_context(
                mock.patch.object(module, name, _remembering(getattr(module, name)))
            )
        yield


class _Integers:
    """The integers modulo the curve's order, in libsodium's place. It hides nothing.

    The simulator never looks for a logarithm, only for shares and keys that were sent, so it
    finds the same faults in either group.
    """

    @staticmethod
    def point(value):
        value %= group.ORDER
        return (group.IDENTITY, group.BASE)[value] if value < 2 else value.to_bytes(32, "little")

    @staticmethod
    def value(point):
        if point in (group.IDENTITY, group.BASE):
            return int(point == group.BASE)
        if not 1 < (value := int.from_bytes(point, "little")) < group.ORDER:
            raise CryptoError
        return value

    def crypto_core_ed25519_is_valid_point(self, point):
        return point == group.BASE or 1 < int.from_bytes(point, "little") < group.ORDER

    def crypto_core_ed25519_from_uniform(self, data):
        return self.point(int.from_bytes(data))

    def crypto_core_ed25519_add(self, left, right):
        return self.point(self.value(left) + self.value(right))

    def crypto_core_ed25519_sub(self, left, right):
        return self.point(self.value(left) - self.value(right))

    def crypto_scalarmult_ed25519_base_noclamp(self, scalar):
        return self.point(int.from_bytes(scalar, "little"))

    def crypto_scalarmult_ed25519_noclamp(self, scalar, point):
        return self.point(int.from_bytes(scalar, "little") * self.value(point))


@contextmanager
def stand_in_group():
    """Signatures, hashes and the proofs' equations stay real."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(group, "bindings", _Integers()))
        for module in (ciphertexts, shuffle):
            for name, function in vars(module).copy().items():
                if hasattr(function, "cache_clear"):
                    stack.enter_context(
                        mock.patch.object(module, name, cache(function.__wrapped__))
                    )
        yield
