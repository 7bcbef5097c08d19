"""Identities, from docs/protocol/README.md."""

import base64
import hashlib

from nacl.signing import SigningKey, VerifyKey


class Identity:
    def __init__(self, seed):
        self._secret = SigningKey(seed)
        self.key = bytes(self._secret.verify_key)

    def sign(self, purpose, data):
        return self._secret.sign(_signed(purpose, data)).signature


def check_signature(key, purpose, data, signature):
    VerifyKey(key).verify(_signed(purpose, data), signature)


def fingerprint(key):
    letters = base64.b32encode(sha256(key)).decode().lower()
    return "-".join(letters[start : start + 4] for start in (0, 4, 8))


def sha256(data):
    return hashlib.sha256(data).digest()


def _signed(purpose, data):
    return b"p2pspite/1/" + purpose + b"\0" + data
