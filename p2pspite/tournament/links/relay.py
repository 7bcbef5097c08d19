"""The organiser's line into each game, over which it hands each player what the others have signed.

The two ends take turns, and each says only what the other's last message called for. So nothing
that an opponent does can crowd out an honest player's move.
"""

import asyncio
import math
from collections.abc import Callable, Sequence
from functools import partial

from p2pspite.common import clock
from p2pspite.common.packing import kind_of
from p2pspite.common.tasks import Wakeup, first_of
from p2pspite.lan.game.driver import Driver
from p2pspite.net.link import MAX_FRAME, SILENCE
from p2pspite.net.mesh import Mesh
from p2pspite.protocol.commands import Compare, LinkDown, LinkUp, Sight
from p2pspite.protocol.events import NodeEvent, Refuse, Send, Sighted
from p2pspite.protocol.node import Node
from p2pspite.protocol.replica.gossip import ORGANISER
from p2pspite.protocol.replica.sighting import Sighting
from p2pspite.protocol.wire.opening import Opening
from p2pspite.tournament.links.messages import MAX_PASSED, Passed
from p2pspite.tournament.results.store import TournamentStore

FOLLOW_AFTER = 5.0  # a game between quick bots is over by then, and need not be checked twice
TURN_EVERY = 0.5
RECORD_AFTER = 2.0  # time for the countersignatures, which make a fuller one


class FollowedGames:
    """The organiser's end of the relay: a node with no seat for each game that is being played."""

    def __init__(self, store: TournamentStore, mesh: Mesh, on_change: Callable[[], None]) -> None:
        self._store, self._mesh, self._on_change = store, mesh, on_change
        self._games: dict[bytes, _FollowedGame] = {}

    @property
    def sightings(self) -> dict[bytes, Sighting]:
        return {id_: game.sighting for id_, game in self._games.items() if game.sighting}

    async def run(self) -> None:
        """Until cancelled."""
        store, games, wakeup = self._store, self._games, Wakeup()
        try:
            with store.telling(wakeup.wake):
                while True:
                    deals = map(store.log.deal_at, store.open_tables)
                    wanted = {deal.game_id: deal for deal in deals if deal}
                    for id_ in wanted.keys() - games.keys():
                        games[id_] = _FollowedGame(wanted[id_], store, self._mesh, self._on_change)
                        games[id_].task.add_done_callback(lambda _: wakeup.wake())
                    for id_, game in list(games.items()):
                        if game.task.done():
                            game.task.result()
                        if id_ not in wanted:
                            games.pop(id_).task.cancel()
                    await wakeup.wait()
        finally:
            for game in games.values():
                game.task.cancel()
            await asyncio.gather(*(game.task for game in games.values()), return_exceptions=True)

    async def hear(self, key: bytes, passed: Passed) -> None:
        if game := self._games.get(passed.game):
            await game.hear(key, passed.messages)


class _FollowedGame:
    def __init__(
        self, opening: Opening, store: TournamentStore, mesh: Mesh, on_change: Callable[[], None]
    ) -> None:
        self.sighting: Sighting | None = None
        self._opening, self._store, self._mesh, self._on_change = opening, store, mesh, on_change
        self._keys = [member.key for member in opening.members]
        self._driver = Driver(partial(Node, opening), None, lambda *_: None, lambda _: None)
        self._linked: set[int] = set()
        self._asked_at: dict[int, float] = {}  # of those whose turn it is
        self._answers: dict[int, list[bytes]] = {}
        self._to_record = Wakeup()
        self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        try:
            await asyncio.sleep(FOLLOW_AFTER)
            await first_of(self._driver.run(), self._take_turns(), self._keep_the_record())
        finally:
            self._driver.close()

    async def hear(self, key: bytes, messages: Sequence[bytes]) -> None:
        if key in self._keys and (peer := self._keys.index(key)) in self._asked_at:
            self._asked_at[peer] = math.inf  # so that it is not asked again meanwhile
            try:
                self._answers[peer] = await _answers(self._driver, peer, messages)
            finally:
                self._asked_at.pop(peer, None)

    async def _take_turns(self) -> None:
        gist = len(self._keys), frozenset[int](), False
        while True:
            for peer, key in enumerate(self._keys):
                if (is_linked := key in self._mesh.linked) != (peer in self._linked):
                    self._linked ^= {peer}
                    self._driver.submit(LinkUp(peer) if is_linked else LinkDown(peer))
                is_its_turn = clock.now() < self._asked_at.get(peer, -math.inf) + SILENCE
                if is_linked and not is_its_turn and self._mesh.unsent_to(key) < MAX_FRAME:
                    turn = await _turn(self._driver, peer, self._answers.pop(peer, []))
                    self._asked_at[peer] = clock.now()
                    self._mesh.send(key, Passed(self._opening.game_id, turn))
            events = await self._driver.submit(Sight())
            seen = next(each.seen for each in events if isinstance(each, Sighted))
            if seen != self.sighting:
                self.sighting = seen
                self._on_change()
            if gist != (gist := (len(seen.members), seen.cheats, seen.is_over)):
                self._to_record.wake()
            await asyncio.sleep(TURN_EVERY)

    async def _keep_the_record(self) -> None:
        """So an end, a cheat or a vote is stored even if no player hands it in."""
        while True:
            await self._to_record.wait()
            await asyncio.sleep(RECORD_AFTER)
            await self._store.add_record((await self._driver.record()).data)


class PlayerRelay:
    """A player's end of the relay. While the organiser takes turns, it is a way to the others."""

    def __init__(self, game: bytes, driver: Driver) -> None:
        self.game, self._driver = game, driver
        self._lapse: asyncio.TimerHandle | None = None

    async def answer(self, passed: Passed) -> Passed:
        if self._lapse:
            self._lapse.cancel()
        else:
            self._driver.submit(LinkUp(ORGANISER))
        self._lapse = asyncio.get_running_loop().call_later(SILENCE, self._hang_up)
        answers = await _answers(self._driver, ORGANISER, passed.messages)
        return Passed(passed.game, await _turn(self._driver, ORGANISER, answers))

    def _hang_up(self) -> None:
        self._lapse = None
        self._driver.submit(LinkDown(ORGANISER))


async def _answers(driver: Driver, link: int, messages: Sequence[bytes]) -> list[bytes]:
    """A status calls for much, so only the last is heard."""
    last = {kind_of(data): data for data in messages}
    answers = []
    for data in messages:
        if kind_of(data) not in ("status", "want") or data is last[kind_of(data)]:
            events = await driver.hear(link, data)
            if any(isinstance(event, Refuse) for event in events):
                break
            answers += _sent_to(link, events)
    return answers


async def _turn(driver: Driver, link: int, answers: Sequence[bytes]) -> tuple[bytes, ...]:
    """What fits in one message, and then this end's status. The rest is asked for again."""
    status = _sent_to(link, await driver.submit(Compare(link)))
    worth = dict.fromkeys(data for data in answers if kind_of(data) in ("branch", "proof", "say"))
    turn, room = list[bytes](), MAX_FRAME * 7 // 8
    for data in sorted(worth, key=lambda data: 0 if kind_of(data) == "branch" else len(data)):
        if len(data) <= room and len(turn) + len(status) < MAX_PASSED:
            turn.append(data)
            room -= len(data)
    return (*turn, *status)


def _sent_to(link: int, events: Sequence[NodeEvent]) -> list[bytes]:
    return [event.data for event in events if isinstance(event, Send) and event.link == link]
