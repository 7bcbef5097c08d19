"""Secrets, and whom each lets in."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.web.visitor import Visitor

TICKET_SECONDS = 60  # for a browser to start
_SECRET_BYTES = 16


class Entry(NamedTuple):
    """Whom a browser is let in as."""

    visitor: Visitor
    secret: str = ""  # a pass of its own, if it came with a code


class Passes:
    """Who is let in, by the key of a secret. A pass is one browser's, and a code earns one."""

    def __init__(self) -> None:
        self.holders: dict[bytes, Visitor] = {}
        # Each is given the new pass's key, and may raise a SpiteError that says why not.
        self.codes: dict[bytes, Callable[[bytes], Visitor]] = {}
        self._tickets: dict[bytes, tuple[str, float]] = {}  # each with when it lapses

    def __iter__(self) -> Iterator[bytes]:
        return iter([*self.holders, *self.codes, *self._tickets])

    def admit(self, key: bytes) -> Entry | None:
        if visitor := self.holders.get(key):
            return Entry(visitor)
        secret, lapses = self._tickets.pop(key, ("", 0.0))
        if secret and clock.now() < lapses:
            return Entry(self.holders[key_of(secret)], secret)
        if welcome := self.codes.get(key):
            own = key_of(secret := new_secret())
            self.holders[own] = welcome(own)
            return Entry(self.holders[own], secret)
        return None

    def ticket(self, secret: str) -> str:
        """One that is exchanged for that pass, once and soon. Others may read it later."""
        self._tickets[key_of(ticket := new_secret())] = secret, clock.now() + TICKET_SECONDS
        return ticket


def new_secret() -> str:
    return secrets.token_urlsafe(_SECRET_BYTES)


def key_of(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
