"""A WebSocket under Noise_NNpsk0_25519_ChaChaPoly_SHA256, with this end as the responder.

A page on plain HTTP has no TLS, and no `crypto.subtle`. The pre-shared key is the hash of a secret
that the browser got from a code, or on an earlier link. Each link has keys of its own, so one who
knows that secret too, and only listens, learns nothing.
"""

import asyncio
import hashlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from websockets.asyncio.server import ServerConnection

PATTERN = b"Noise_NNpsk0_25519_ChaChaPoly_SHA256"
PROLOGUE = b"p2pspite page 1"
# A message is padded with newlines to whole blocks, or a page's length would tell of its hand.
SMALL_BLOCK, PAGE_BLOCK = 256, 16 * 1024

_KEY_SIZE = 32


class Forged(Exception):
    """A message is not from the other end, or is out of its order."""


class _Cipher:
    """Noise's CipherState."""

    def __init__(self, key: bytes) -> None:
        self._aead, self._count = ChaCha20Poly1305(key), 0

    def seal(self, plain: bytes, about: bytes = b"") -> bytes:
        return self._aead.encrypt(self._nonce(), plain, about)

    def open(self, sealed: bytes, about: bytes = b"") -> bytes:
        try:
            return self._aead.decrypt(self._nonce(), sealed, about)
        except InvalidTag:
            raise Forged from None

    def _nonce(self) -> bytes:
        self._count += 1
        return bytes(4) + (self._count - 1).to_bytes(8, "little")


class _Handshake:
    """Noise's SymmetricState, from the point where the pre-shared key is mixed in."""

    def __init__(self, key: bytes) -> None:
        self.chain = self.hash = hashlib.sha256(PATTERN).digest()
        self.mix_hash(PROLOGUE)
        self.mix_hash(self.mix_key(key))

    def mix_hash(self, data: bytes) -> None:
        self.hash = hashlib.sha256(self.hash + data).digest()

    def mix_key(self, material: bytes) -> bytes:
        derived = HKDF(SHA256(), 2 * _KEY_SIZE, self.chain, b"").derive(material)
        self.chain = derived[:_KEY_SIZE]
        return derived[_KEY_SIZE:]

    def mix_public_key(self, public: bytes) -> bytes:
        self.mix_hash(public)
        return self.mix_key(public)


class Channel:
    """JSON messages, which only the browser that shook hands can read or write."""

    def __init__(self, socket: ServerConnection, key: bytes, shaken: _Handshake) -> None:
        self.key = key  # that the browser has shown
        self._socket, self._sending = socket, asyncio.Lock()
        self._outward = _Cipher(shaken.mix_key(b""))
        self._inward = _Cipher(shaken.chain)

    @classmethod
    async def accept(cls, socket: ServerConnection, keys: Iterable[bytes]) -> Self | None:
        """None if the browser has none of those keys. Each is tried, so the wire names none."""
        first = await socket.recv(decode=False)
        theirs, tag = first[:_KEY_SIZE], first[_KEY_SIZE:]
        for key in tuple(keys):
            shaking = _Handshake(key)
            with suppress(Forged):
                _Cipher(shaking.mix_public_key(theirs)).open(tag, shaking.hash)
                break
        else:
            return None
        shaking.mix_hash(tag)
        own = X25519PrivateKey.generate()
        shaking.mix_public_key(public := own.public_key().public_bytes_raw())
        try:
            shared = own.exchange(X25519PublicKey.from_public_bytes(theirs))
        except ValueError:
            raise Forged from None
        await socket.send(public + _Cipher(shaking.mix_key(shared)).seal(b"", shaking.hash))
        channel = cls(socket, key, shaking)
        await channel.receive()  # until now, it could be a recording
        return channel

    async def receive(self) -> bytes:
        return self._inward.open(await self._socket.recv(decode=False))

    async def send(self, message: object) -> None:
        data = msgspec.json.encode(message) + b"\n"
        size = SMALL_BLOCK if len(data) <= SMALL_BLOCK else PAGE_BLOCK
        async with self._sending:
            for at in range(0, len(data), size):
                await self._socket.send(self._outward.seal(data[at : at + size].ljust(size, b"\n")))
