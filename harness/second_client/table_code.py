"""The dialler's side of SPAKE2, from docs/protocol/links.md."""

import hmac
import unicodedata

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl.bindings import crypto_core_ed25519_is_valid_point

from harness.crypto.second_client import G, total
from harness.second_client.identity import sha256

M = bytes.fromhex("15cfd18e385952982b6a8f8c7854963b58e34388c8e6dae891db756481a02312")
N = bytes.fromhex("f04f2e7eb734b2a8f8b472eaf9c3c632576ac64aea650b496a8a20ff00e583c3")


class TableCode:
    def __init__(self, code, x):
        self._password = "".join(unicodedata.normalize("NFKC", code).casefold().split()).encode()
        self.w = int.from_bytes(HKDF(SHA256(), 48, None, b"SPAKE2 pw").derive(self._password))
        self._x = x
        self.offer = b"A" + total([x, self.w], [G, M])

    def confirmations(self, transcript, answer):
        """The dialler's and the listener's, given the listener's offer."""
        ours, theirs = self.offer[1:], answer[1:]
        assert answer[:1] == b"B"
        assert crypto_core_ed25519_is_valid_point(theirs)
        assert theirs != ours
        shared = total([self._x, -self._x * self.w], [theirs, N])
        hashes = map(sha256, (self._password, b"p2pspite/1/table-code", transcript))
        key = sha256(b"".join((*hashes, ours, theirs, shared)))
        return [hmac.digest(key, side, "sha256") for side in (b"dialler", b"listener")]
