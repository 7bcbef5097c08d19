"""One game as a watcher follows it: with a node of its own, which checks every proof."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.lan.game.commentary import Commentary
from p2pspite.lan.game.decision_clock import DecisionClock
from p2pspite.lan.game.driver import Driver
from p2pspite.protocol.commands import LinkUp
from p2pspite.protocol.events import Recorded
from p2pspite.protocol.node import Node
from p2pspite.protocol.snapshot import Holdup, Snapshot
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.score import score_after
from p2pspite.rules import Reason
from p2pspite.session.news import Notice, Report
from p2pspite.session.table import Ending, Presence
from p2pspite.storage.lan_record import copy_record, record_name
from p2pspite.storage.record_index import keep_checked


class WatchedGame:
    """One game, checked and recorded as a watcher is fed it."""

    def __init__(self, opening: Opening, copy: Path | None, report: Report) -> None:
        self.opening = opening
        self.ending: Ending | None = None
        self.score = opening.terms.score
        self.clock = DecisionClock(opening.terms.clock)
        self._copy = copy
        self._report = report
        self._name = record_name(opening.game_id, time.time())
        self._link = len(opening.members)  # a number that no player's link has
        self._holdup = Holdup()
        self._kept_with: object = None
        self._commentary = Commentary(opening, None)
        self._driver = Driver(partial(Node, opening), None, lambda *_: None, self._on_snapshot)
        self._driver.submit(LinkUp(self._link))
        self._running = asyncio.create_task(self._driver.run())

    @property
    def now(self) -> Snapshot | None:
        return self._driver.now and self._driver.now.told_of(self._holdup)

    @property
    def presence(self) -> Mapping[int, Presence]:
        if not (now := self.now):
            return {}
        missing = dict.fromkeys(now.lost, Presence.DROPPED)
        left = dict.fromkeys([*now.gone, *now.leaving], Presence.GONE)
        removed = {p: Presence.VOTED_OFF for p, why in now.gone.items() if why == "removed"}
        return missing | left | removed

    @property
    def is_complete(self) -> bool:
        """Whether it has the result, and the keys that open every hand."""
        now = self.now
        return bool(self.ending and now and set(now.members) - now.leaving <= now.keys_from)

    async def take(self, message: bytes) -> None:
        """Raises Malformed if no honest player sends it."""
        taking = asyncio.ensure_future(self._driver.receive(self._link, message))
        try:
            await asyncio.wait([taking, self._running], return_when=asyncio.FIRST_COMPLETED)
            (taking if taking.done() else self._running).result()
        finally:
            taking.cancel()
        if (now := self.now) and now.result and now.is_settled:
            await self._end_at(now)

    def note_holdup(self, holdup: Holdup) -> None:
        self._holdup = holdup
        self._wind_clock()

    def _wind_clock(self) -> None:
        if now := self.now:
            self.clock.see(now, is_held_up=bool(now.lost - now.leaving))

    async def finish(self) -> None:
        """No more of it will come."""
        if (now := self.now) and now.position.height:
            await self._end_at(now)

    def close(self) -> None:
        self._running.cancel()
        record = self._driver.close()
        if record and not self.ending and self.now and self.now.position.height:
            with suppress(SpiteError):
                self._keep(record)

    async def _end_at(self, now: Snapshot) -> None:
        if self._kept_with == (kept_with := (now.position, now.is_confirmed, now.keys_from)):
            return
        self._kept_with, ending, news = kept_with, _ending_of(now), []
        try:
            ending = replace(ending, record=self._keep(await self._driver.record()))
        except SpiteError as error:
            news = [Notice(str(error))]
        if now.result:
            scorers, before = self.opening.scorers(now.seats), self.opening.terms.score
            self.score = score_after(before, scorers, now.result.winners, now.points)
        self.ending = ending
        self._report(*news)

    def _keep(self, record: Recorded) -> Path:
        if self._copy:
            self._copy = copy_record(self._copy, record.data)
        return keep_checked(self._name, record)

    def _on_snapshot(self, now: Snapshot) -> None:
        self._wind_clock()
        self._report(*self._commentary.on(now, self.presence))


def _ending_of(now: Snapshot) -> Ending:
    digest = now.position.parent.hex()
    if now.result:
        return Ending.signed(now.result, digest, now.is_confirmed)
    if cheats := [peer for peer in now.cheats if peer in now.members]:
        words = f"{now.cheats[cheats[0]]} The game cannot go on."
        return Ending(None, Reason.CHEAT, words, digest, culprit=now.own_seat(cheats[0]))
    return Ending(None, Reason.ABANDONED, "The players have gone, with no result.", digest)
