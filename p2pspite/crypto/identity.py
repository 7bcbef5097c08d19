"""A player's lasting Ed25519 key, and signatures that carry their purpose."""

import base64
import hashlib
import secrets
from functools import lru_cache

from nacl import bindings
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

KEY_SIZE = 32
SIGNATURE_SIZE = 64


class Identity:
    """A key pair. `seed` is the secret half and `key` the public one."""

    def __init__(self, seed: bytes | None = None) -> None:
        self.seed = secrets.token_bytes(KEY_SIZE) if seed is None else seed
        self._signer = SigningKey(self.seed)
        self.key = bytes(self._signer.verify_key)

    def sign(self, purpose: str, message: bytes) -> bytes:
        return self._signer.sign(_labelled(purpose, message)).signature


def is_signed(key: bytes, purpose: str, message: bytes, signature: bytes) -> bool:
    try:
        VerifyKey(key).verify(_labelled(purpose, message), signature)
    except (BadSignatureError, ValueError):
        return False
    return True


def is_sound_key(key: bytes) -> bool:
    """False for keys, such as those of small order, whose signatures would prove nothing."""
    return len(key) == KEY_SIZE and bindings.crypto_core_ed25519_is_valid_point(key)


@lru_cache(64)
def fingerprint(key: bytes) -> str:
    """Sixty bits of a key's hash, short enough to read out across a room."""
    letters = base64.b32encode(hashlib.sha256(key).digest()).decode().lower()
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:12]}"


def _labelled(purpose: str, message: bytes) -> bytes:
    return f"p2pspite/1/{purpose}\0".encode() + message
