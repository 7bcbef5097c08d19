"""Keeping two peers' stores alike. The organiser and the entrants all do it the same way."""

import asyncio
import math
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from p2pspite.common import clock
from p2pspite.common.shapes import decode
from p2pspite.common.tasks import Wakeup, first_of
from p2pspite.crypto.identity import Identity
from p2pspite.net.link import MAX_FRAME, Role
from p2pspite.net.mesh import Mesh
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.net.transport import Transport
from p2pspite.storage.lan_record import part_of
from p2pspite.tournament.links.messages import (
    ENTRIES_A_MESSAGE,
    Fetch,
    Have,
    LogPart,
    Other,
    Piece,
    TournamentMessage,
)
from p2pspite.tournament.log.entries import MAX_CLAIMS, RecordClaim, SignedEntry
from p2pspite.tournament.log.signed_log import MAX_LOG_BYTES
from p2pspite.tournament.results.store import TournamentStore

PIECE_SIZE = 256 * 1024
MAX_RECORD = 16 << 20
MESSAGES_A_SECOND, MESSAGE_BURST = 50, 200
FETCH_TIME = 15.0
SHUNNED_FOR = 20.0  # a peer that has failed to hand over a record that it named

_GATHER = 0.05


class Exchange:
    """Sends peers what they lack of the log, and fetches the records that they name."""

    def __init__(
        self,
        identity: Identity,
        transport: Transport,
        code: str | None,
        store: TournamentStore,
        hear: Callable[[bytes, Other], Awaitable[None]],
        on_change: Callable[[bytes], None],
    ) -> None:
        """`on_change` is given a peer whose link or store has changed."""
        self.mesh = Mesh(identity, transport, self, Role.ENTRANT, code)
        self.theirs: dict[bytes, Have] = {}
        self._on_change = on_change
        self._store = store
        self._hear = hear
        self._told: dict[bytes, Have] = {}
        self._buckets: dict[bytes, TokenBucket] = {}
        self._shunned_until: dict[bytes, float] = {}
        self._failed: set[bytes] = set()  # who has named a record, and not handed it over
        self._asked: tuple[bytes, Fetch, asyncio.Future[bytes]] | None = None
        self._to_tell, self._to_fetch = Wakeup(), Wakeup()

    @property
    def has_more_to_fetch(self) -> bool:
        """Not counting peers that have named a record and then kept it."""
        holders = {key for key, _ in self._offers()} | ({self._asked[0]} if self._asked else set())
        return not holders <= self._failed

    def is_up_to_date(self, key: bytes) -> bool:
        """Whether that peer has said that it has this log, and the records that count."""
        theirs, mine = self.theirs.get(key), self._have()
        if theirs is None or mine.has_evidence:
            return theirs is not None and theirs.has_evidence
        return theirs.head == mine.head and self._store.named <= set(theirs.records)

    async def run(self) -> None:
        with self._store.telling(self._to_tell.wake, self._to_fetch.wake):
            await first_of(self._keep_telling(), self._keep_fetching())

    async def close(self) -> None:
        self._tell()
        await self.mesh.close()

    def link_changed(self, key: bytes, up: bool) -> None:
        self._told.pop(key, None)
        if not up:
            self.theirs.pop(key, None)
            self._buckets.pop(key, None)
            if self._asked and self._asked[0] == key:
                self._answer(b"")
        self._to_tell.wake()
        self._on_change(key)

    async def receive(self, key: bytes, data: bytes) -> None:
        """Waiting here slows a peer that sends too much, and nobody else."""
        bucket = self._buckets.setdefault(key, TokenBucket(MESSAGES_A_SECOND, MESSAGE_BURST))
        bucket.spend(1)
        if bucket.is_in_debt():
            await asyncio.sleep(-bucket.left() / MESSAGES_A_SECOND)
        match message := decode(data, TournamentMessage):
            case Have():
                self._compare(key, message)
            case LogPart(entries):
                self._store.post(*entries)
            case Fetch(claim, start) if self.mesh.unsent_to(key) < PIECE_SIZE:
                path = self._store.paths.get(claim)
                self.mesh.send(
                    key, Piece(message, part_of(path, start, PIECE_SIZE) if path else b"")
                )
            case Fetch():
                pass  # it has not read the last piece
            case Piece(asked, piece):
                if self._asked and self._asked[:2] == (key, asked):
                    self._answer(piece)
            case _:
                await self._hear(key, message)

    def _have(self) -> Have:
        log, records = self._store.log, tuple(self._store.paths)[:MAX_CLAIMS]
        return Have(len(log.entries), log.hashes[-1], bool(log.evidence), records)

    def _compare(self, key: bytes, theirs: Have) -> None:
        before, self.theirs[key] = self.theirs.get(key), theirs
        if not (before and before.is_same_log(theirs)):
            self._send_log(key, theirs)
        self._to_fetch.wake()
        self._on_change(key)

    def _send_log(self, key: bytes, theirs: Have) -> None:
        """A peer on another branch gets all of this one, which proves that there are two."""
        log = self._store.log
        is_behind = theirs.head in log.hashes
        missing = log.entries[log.hashes.index(theirs.head) + 1 if is_behind else 0 :]
        if theirs.has_evidence or self._store.fault:
            return
        if self.mesh.unsent_to(key) > MAX_LOG_BYTES:  # it asks, and does not read
            self.mesh.drop(key)
        elif log.evidence:
            self._send_entries(key, [*missing, log.evidence])
        elif is_behind or theirs.length <= len(log.entries):
            self._send_entries(key, missing)

    def _send_entries(self, key: bytes, entries: Sequence[SignedEntry]) -> None:
        part: list[SignedEntry] = []
        for left, signed in zip(range(len(entries), 0, -1), entries, strict=True):
            part.append(signed)
            is_large = sum(len(each.body) for each in part) > MAX_FRAME // 2
            if left == 1 or is_large or len(part) == ENTRIES_A_MESSAGE:
                self.mesh.send(key, LogPart(tuple(part)))
                part = []

    async def _keep_telling(self) -> None:
        while True:
            await self._to_tell.wait()
            if self._store.fault:
                raise self._store.fault
            self._tell()
            await asyncio.sleep(_GATHER)

    def _tell(self) -> None:
        mine = self._have()
        for key in () if self._store.fault else self.mesh.linked:
            if (told := self._told.get(key)) != mine:
                self._told[key] = mine
                if key in self.theirs and not (told and told.is_same_log(mine)):
                    self._send_log(key, self.theirs[key])
                self.mesh.send(key, mine)

    def _offers(self) -> list[tuple[bytes, RecordClaim]]:
        now = clock.now()
        self._shunned_until = {key: at for key, at in self._shunned_until.items() if at > now}
        log = self._store.log
        known = {log.charter.organiser, *(entrant.key for entrant in log.entrants)}
        return [
            (key, claim)
            for key, theirs in self.theirs.items()
            if key in known and key not in self._shunned_until and theirs.length <= len(log.entries)
            for claim in theirs.records
            if self._store.lacks(claim)
        ]

    def _is_first_hand(self, key: bytes, claim: RecordClaim) -> bool:
        log = self._store.log
        is_a_player = log.number_of(key) in log.seating(claim.fixture)
        return is_a_player or key == log.charter.organiser

    async def _keep_fetching(self) -> None:
        while True:
            if not (offers := self._offers()):
                await self._to_fetch.wait_until(min(self._shunned_until.values(), default=math.inf))
                continue
            offers = [offer for offer in offers if offer[0] not in self._failed] or offers
            offers = [offer for offer in offers if self._is_first_hand(*offer)] or offers
            # A peer is drawn first, so that naming many records gains none more turns.
            key = secrets.choice(sorted({key for key, _ in offers}))
            claim = secrets.choice([claim for holder, claim in offers if holder == key])
            started = clock.now()
            try:
                await self._store.add_record(await self._fetch(key, claim), claim)
            finally:
                self._asked = None
            wasted = clock.now() - started
            if claim not in self._store.paths:  # a crash, or a record of no use, is soon forgiven
                has_failed = self._store.lacks(claim) and key in self.mesh.linked
                self._failed.update([key] if has_failed else [])
                rest = max(SHUNNED_FOR if has_failed else 0.0, 4 * wasted)
                self._shunned_until[key] = clock.now() + rest
            self._on_change(key)

    async def _fetch(self, key: bytes, claim: RecordClaim) -> bytes:
        record = bytearray()
        with suppress(TimeoutError):
            async with asyncio.timeout(FETCH_TIME):
                while len(record) < MAX_RECORD and key in self.mesh.linked:
                    asked, answer = Fetch(claim, len(record)), asyncio.Future[bytes]()
                    self._asked = key, asked, answer
                    self.mesh.send(key, asked)
                    record += (piece := await answer)
                    if len(piece) < PIECE_SIZE:
                        break
        return bytes(record)

    def _answer(self, piece: bytes) -> None:
        if self._asked and not self._asked[2].done():
            self._asked[2].set_result(piece)
