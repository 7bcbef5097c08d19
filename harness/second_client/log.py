"""Statements, entries and the messages that carry them, from docs/protocol/log.md."""

from typing import NamedTuple

import msgpack

from harness.crypto.second_client import digest
from harness.second_client.identity import check_signature, sha256

EPOCH = 0


class Statement(NamedTuple):
    raw: bytes
    author: int
    kind: str
    epoch: int
    height: int
    parent: bytes
    rank: int
    payload: object

    @classmethod
    def read(cls, raw):
        return cls(raw, raw[0], *msgpack.unpackb(raw[1:-64]))

    @property
    def text(self):
        return self.raw[:-64]

    @property
    def signature(self):
        return self.raw[-64:]

    @property
    def id(self):
        return sha256(self.text)


class Log:
    """One peer's log of a two-peer game."""

    def __init__(self, link, identity, opening):
        self._link = link
        self._identity = identity
        self._held = {}
        _, self.terms, members = msgpack.unpackb(opening)
        self.keys = [member["key"] for member in members]
        self.me = self.keys.index(identity.key)
        self.other = 1 - self.me
        self.game_id = digest(b"game", opening)
        self.heads = [self.game_id]

    @property
    def head(self):
        return self.heads[-1]

    @property
    def height(self):
        return len(self.heads) - 1

    def context(self, rank=0, *, theirs=False):
        author = self.keys[self.other if theirs else self.me]
        return digest(b"context", self.game_id, author, self.head, bytes([rank]))

    def sign(self, kind, payload, rank=0):
        fields = [kind, EPOCH, self.height, self.head, rank, payload]
        text = bytes([self.me]) + msgpack.packb(fields)
        return Statement.read(text + self._identity.sign(b"statement", self.game_id + text))

    def say(self, kind, payload, rank=0):
        statement = self.sign(kind, payload, rank)
        self._take(statement.raw)
        self._link.send("say", statement.raw)
        return statement

    def hear(self, kind, rank=0):
        """Wait for the other peer's statement at the head."""
        slot = (self.head, self.other, kind, rank)
        messages = self._link.messages()
        while slot not in self._held:
            try:
                self._handle(next(messages))
            except OSError as error:
                error.add_note(f"Waiting for `{kind}` at height {self.height}.")
                raise
        return self._held[slot]

    def exchange(self, kind, payload, *, mine=True, theirs=True):
        """Fill an entry that has a slot for either peer or both. Gives the payloads by peer."""
        entry = [self.say(kind, payload)] if mine else []
        if theirs:
            entry.append(self.hear(kind))
        entry.sort(key=lambda statement: statement.author)
        self.append(entry)
        self.send_status()
        return {statement.author: statement.payload for statement in entry}

    def append(self, entry):
        self.heads.append(digest(b"entry", self.head, *(statement.id for statement in entry)))

    def status(self):
        heights = {0} | {max(0, self.height + 1 - 2**step) for step in range(20)}
        points = [[height, self.heads[height]] for height in sorted(heights, reverse=True)]
        held = b"".join(statement.id[:8] for statement in self._at_head())
        return ["status", points, held, [self.other], []]

    def send_status(self):
        self._link.send(*self.status())

    def _at_head(self):
        return [statement for statement in self._held.values() if statement.parent == self.head]

    def _handle(self, message):
        match message:
            case ["say", raw]:
                self._take(raw)
            case ["branch", _, entries]:
                for entry in entries:
                    for raw in entry:
                        self._take(raw)
            case ["status", [[height, head], *_], held, *_]:
                self._catch_up(height, head, held)
            case ["tick"]:
                self.send_status()
            case ["proof" | "rival", *_]:
                raise AssertionError(f"The host says that we cheated: {message}")

    def _catch_up(self, height, head, held):
        # With two peers, all that the other can lack is our own statements at its head.
        if self.heads[height : height + 1] == [head]:
            ids = {held[start : start + 8] for start in range(0, len(held), 8)}
            for (parent, author, *_), statement in self._held.items():
                if (parent, author) == (head, self.me) and statement.id[:8] not in ids:
                    self._link.send("say", statement.raw)

    def _take(self, raw):
        statement = Statement.read(raw)
        signed = self.game_id + statement.text
        check_signature(self.keys[statement.author], b"statement", signed, statement.signature)
        slot = (statement.parent, statement.author, statement.kind, statement.rank)
        assert self._held.setdefault(slot, statement) == statement
