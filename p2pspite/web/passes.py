"""Secrets, and whom each lets in. Only their hashes are kept."""

import hashlib
import secrets
from collections.abc import Callable
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.web.visitor import Visitor

TICKET_SECONDS = 600
MAX_TICKETS = 16

_SECRET_BYTES = 16


class Entry(NamedTuple):
    visitor: Visitor
    secret: str = ""  # a new one, in exchange for a ticket


class Passes:
    """A pass is a visitor's until it is revoked. A ticket works once, and buys a pass.

    So a link that has been on a screen, or on a command line, is worth nothing after its use.
    """

    def __init__(self) -> None:
        self._passes: dict[str, Visitor] = {}
        self._tickets: dict[str, tuple[float, Callable[[], Visitor | None]]] = {}

    def issue(self, visitor: Visitor) -> str:
        self.restore(_hash(secret := secrets.token_urlsafe(_SECRET_BYTES)), visitor)
        return secret

    def restore(self, hashed: str, visitor: Visitor) -> None:
        self._passes[hashed] = visitor

    def hash_of(self, visitor: Visitor) -> str:
        return next(hashed for hashed, holder in self._passes.items() if holder is visitor)

    def revoke(self, visitor: Visitor) -> None:
        self._passes = {
            key: holder for key, holder in self._passes.items() if holder is not visitor
        }

    def ticket(self, welcome: Callable[[], Visitor | None]) -> str:
        secret = secrets.token_urlsafe(_SECRET_BYTES)
        self._tickets = dict(list(self._tickets.items())[1 - MAX_TICKETS :])
        self._tickets[_hash(secret)] = clock.now() + TICKET_SECONDS, welcome
        return secret

    def drop_ticket(self, secret: str) -> None:
        self._tickets.pop(_hash(secret), None)

    def drop_tickets(self) -> None:
        self._tickets = {}

    def is_valid_ticket(self, secret: str) -> bool:
        return self._tickets.get(_hash(secret), (0.0, None))[0] > clock.now()

    def admit(self, secret: str) -> Entry | None:
        if visitor := self._passes.get(_hash(secret)):
            return Entry(visitor)
        if self.is_valid_ticket(secret) and (visitor := self._tickets.pop(_hash(secret))[1]()):
            return Entry(visitor, self.issue(visitor))
        return None


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
