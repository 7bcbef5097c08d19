"""One game at an ordinary table, with its lobby and a watcher."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

from harness.adversary.players import ANYWHERE, Players
from harness.adversary.scene import NAMES, PATIENCE
from harness.adversary.troubles import Troubles
from harness.protocol.party import opening_of_version, small_rules
from p2pspite.common import clock
from p2pspite.lan.find.unfinished import unfinished_games
from p2pspite.lan.lobby import host as host_lobby
from p2pspite.lan.lobby.offers import ReadingTime
from p2pspite.protocol.replica.waiting import IDLE_AFTER
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.opening import Opening
from p2pspite.session.commands import Leave, Vote
from p2pspite.session.states import Stage
from p2pspite.storage.lan_record import keep_record

HOSTS_LIES = ("no offers", "no wait", "other rules", "older version", "a cup's terms")
GIVES_UP_AFTER = IDLE_AFTER + 8


class Table:
    def __init__(self, scene, witness):
        self._scene, self._witness, self._forged = scene, witness, []
        rng, size = scene.rng, scene.rng.choice([2, 2, 3, 3, 4])
        liars = rng.sample(NAMES[:size], min(size - 1, rng.choice([0, 1, 1, 2, 2, 2])))
        self._host, *self._guests = self._seated = scene.cast(NAMES[:size], liars)
        self._watchers = scene.cast(["wes"] * (rng.random() < 0.4), ())
        witness.has_chosen_the_terms = self._host
        players = Players(scene, lambda _, record: self._forged.append(record), self._terms)
        players.draw(ANYWHERE | ({"fork": 8} if len(liars) > 1 else {}), [0])
        self._troubles = Troubles(scene, lambda: False)
        self._lies = set()
        if not self._host.is_honest:
            self._lies = {lie for lie in HOSTS_LIES if rng.random() < 0.25}
            self._bend_the_host()

    async def play(self):
        hall, rng, host = self._scene.hall, self._scene.rng, self._host
        pace = rng.choice([0, 0.3])
        host.start(hall.host, host.name, seats=len(self._seated), patience=PATIENCE, pace=pace)
        address = await host.seat.address()
        for person in self._guests:
            await asyncio.sleep(rng.choice([0.1, 1, 6]))
            if person is self._guests[-1]:
                self._change_the_terms()
            person.start(hall.look, person.name, address)
        for person in self._watchers:
            person.start(hall.watch, person.name, address)
        honest = [each for each in self._seated if each.is_honest]
        self._witness.moved_at, is_dealt = clock.now(), False
        while any(each.is_down or (each.is_running and not each.state.ending) for each in honest):
            await asyncio.sleep(0.5)
            self._witness.look()
            if not is_dealt and (is_dealt := all(self._game_of(each) for each in honest)):
                self._draw_troubles(honest)
            if not (is_dealt or all(each.is_running for each in self._seated)):
                break  # somebody has refused the deal
            self._lose_patience(honest)
        await asyncio.sleep(1)
        self._witness.look()

    def check(self):
        """Forged records are passed round afterwards."""
        for person in self._scene.honest:
            with self._scene.hall.on(person.name):
                for number, record in enumerate(self._forged):
                    keep_record(f"given-{number}.spite", record)

    def _game_of(self, person):
        return next((g for g in self._witness.games.values() if person in g.seen_by), None)

    def _draw_troubles(self, honest):
        if self._scene.rng.random() < 0.4:
            person = self._scene.rng.choice(honest)
            person.come_back = lambda: unfinished(person) and person.start(self._scene.hall.resume)
            self._troubles.draw(person, ["crash", "outage", "full disk"], 2, [1, 5])

        def unfinished(person):
            with self._scene.hall.on(person.name):
                return unfinished_games()

    def _lose_patience(self, honest):
        """They vote against whoever the screen names, and failing that they leave."""
        still = clock.now() - max(self._witness.moved_at, self._scene.calm_since)
        for person in honest:
            if game := self._game_of(person):
                now = game.seen_by[person]
                is_duel = len(now.members) == 2 and now.me in now.members
                is_forfeit = now.status is Status.LEFT and is_duel
                assert not is_forfeit, f"{person.name} signs a forfeit to a staller"
            if person.is_running and not person.state.ending and still > IDLE_AFTER:
                leaves = still > GIVES_UP_AFTER
                person.attempt(Leave() if leaves else Vote(person.state.holdup.awaited))
        assert still < GIVES_UP_AFTER + 30, "an honest player cannot get away from the table"

    def _terms(self):
        return self._scene.hall.options("x").terms("made up")

    def _bend_the_host(self):
        scene, lies = self._scene, self._lies
        for lie in sorted(lies):
            scene.note(f"host: {lie}")
        if "no offers" in lies:
            scene.hook(host_lobby, "send_offer", lambda *_: None)
        if "no wait" in lies:
            scene.hook(
                ReadingTime, "see", lambda real, *a: [] if scene.here() is self._host else real(*a)
            )
        version = scene.rng.choice([1, 2]) if "older version" in lies else None

        def draw_up(terms, members):
            if version:
                return opening_of_version(version, terms, members)
            return Opening.draw_up(terms, members)

        drawer = SimpleNamespace(draw_up=draw_up)
        scene.hooks.enter_context(mock.patch.object(host_lobby, "Opening", drawer))

    def _change_the_terms(self):
        """As the last guest sits down."""
        if self._lies and self._host.is_running and self._host.state.stage is Stage.LOBBY:
            lobby = self._host.session._life.activity
            if "other rules" in self._lies:
                lobby._terms = replace(lobby._terms, rules=small_rules(deck={"numbers": 6}))
            if "a cup's terms" in self._lies:
                lobby._terms = replace(lobby._terms, tournament=bytes(32), round=1)
