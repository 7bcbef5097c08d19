"""A seeded evening in memory: people host, join, watch, wait, quit, crash, move and play again.

Then all is calm, and each screen is held against what is really going on.
"""

import asyncio
import random
from collections import Counter

from harness.lan.clock import LeapingLoop
from harness.lan.room import Hall
from harness.protocol.party import eager, small_rules
from harness.seeding import seeded_secrets
from harness.shortcuts import checking_once
from p2pspite.common.errors import SpiteError
from p2pspite.lan.find.unfinished import forget, unfinished_games
from p2pspite.lan.game.at_game import AtGame
from p2pspite.present.status import waiting_line
from p2pspite.protocol.records.audit import read_opening
from p2pspite.session import commands
from p2pspite.session.states import InGame, Stage
from p2pspite.session.table import Presence
from p2pspite.storage.lan_record import _stored, audit_file

NAMES = ("ann", "bob", "cy", "dee", "eve", "fay", "gus", "hal")
FIRST_FIVE = 5
CALM = 30  # seconds: longer than any time-out, and shorter than the minute that makes one idle
OUT = (Presence.GONE, Presence.VOTED_OFF)


class Person:
    def __init__(self, evening, name):
        self.name, self.machine = name, evening.hall.machine(name)
        self.seat = None
        self.games = set()  # the ids of those that they were dealt into
        self.kept = {}  # by game, all that their records of it have ever held
        self.has_asked = None  # the game after which they asked for a rematch
        self._hall, self._rng, self._seen = evening.hall, evening.rng, evening.seen
        self._is_thinking = False

    state = property(lambda self: self.seat.state)
    is_running = property(lambda self: self.seat is not None and not self.seat.task.done())

    has_a_port = property(lambda self: bool(self.machine.transports))

    @property
    def game(self):
        activity = self.is_running and self.seat.session._life.activity
        return activity.game.opening.game_id if isinstance(activity, AtGame) else None

    @property
    def seated_key(self):
        is_seated = self.is_running and self.state.own_seat is not None
        return self.seat.session._life._network.mesh.identity.key if is_seated else None

    def start(self, way, *arguments, **chosen):
        self.check_files()
        with self._hall.on(self.name):
            self.seat = seat = way(*arguments, **chosen)
        seat.session.listen(lambda _: seat is self.seat and self._react())
        seat.task.add_done_callback(self._count_exit)

    def attempt(self, command):
        try:
            self.seat.session.do(command)
        except SpiteError:
            return False
        return True

    def ask_for_rematch(self):
        if self.attempt(commands.Rematch()):
            self.has_asked = self.game
            self._seen["rematches asked"] += 1

    def check_files(self):
        folder = self.machine.boot.folder
        held = {}
        for path in folder.glob("records/*.spite"):
            found = _stored(path)
            held.setdefault(found.game_id, set()).update(found.statements)
        for game, statements in self.kept.items():
            assert statements <= held.get(game, set()), "a record was replaced by less"
        self.kept = held
        for game in self.games - held.keys():
            assert any(folder.glob(f"journals/{game.hex()[:16]}-*")), "a game has left no trace"

    def _react(self):
        if self.game and self.machine.boot.folder.exists():
            self.games.add(self.game)
        if self.state.view and self.state.view.legal and not self._is_thinking:
            self._is_thinking = True
            asyncio.get_running_loop().call_later(self._rng.uniform(0, 1), self._move)

    def _move(self):
        self._is_thinking = False
        if self.is_running and (view := self.state.view) and view.legal:
            self.seat.session.do(commands.Choose(eager(view, self._rng)))

    def _count_exit(self, task):
        if error := task.exception():
            self._seen[f"told: {' '.join(str(error).split()[:5])}"] += 1


class Evening:
    def __init__(self, hall, seed):
        self.hall, self.rng, self.seen = hall, random.Random(seed), Counter()
        spites = self.rng.choice([{}, {"numbers": 0, "stop": 1}])
        hall.rules = small_rules(
            complete_at=4, opening_hand=1, hand_size=2, deck={"numbers": 6}, second_deck=spites
        )
        self.people = {name: Person(self, name) for name in NAMES}

    async def storm(self):
        rng, (host, *guests) = self.rng, self.people.values()
        host.start(self.hall.host, host.name, seats=FIRST_FIVE)
        for guest in guests[: FIRST_FIVE - 1]:
            guest.start(self.hall.look, guest.name)
        pause = rng.choice([0.3, 1, 3])
        await asyncio.sleep(rng.choice([0, 1.3, 1.4, 3, 10]))
        for _ in range(rng.choice([5, 15, 40])):
            await asyncio.sleep(rng.expovariate(1 / pause))
            person = rng.choice(list(self.people.values()))
            await (self._act(person) if person.is_running else self._arrive(person))

    async def _arrive(self, person):
        rng, hall, name = self.rng, self.hall, person.name
        with hall.on(name):
            games = unfinished_games()
            ways = {
                "look": 4,
                "wait": 3,
                "watch": 1,
                "address": 2,
                "host": 1,
                "resume": 6 * bool(games),
                "forget": len(games),
            }
            (way,) = rng.choices(list(ways), list(ways.values()))
            self.seen[way] += 1
            others = [each for each in self.people.values() if each.is_running]
            if way == "forget":
                forget(rng.choice(games))
            elif way == "resume":
                person.start(hall.resume)
            elif way == "host":
                person.start(hall.host, name, seats=rng.choice([None, 2, 3]))
            elif way == "wait":
                person.start(hall.look, name, waits=True)
            elif way == "watch":
                person.start(hall.watch, name)
            elif way == "address" and (ports := [p for p in others if p.machine.transports]):
                theirs = rng.choice(ports).machine
                person.start(hall.look, name, f"{theirs.address}:{theirs.transports[0].port}")
            else:
                person.start(hall.look, name)

    async def _act(self, person):
        rng, state = self.rng, person.state
        faults = {"quit": 2, "crash": 3, "leave": 1, "readdress": 2, "unplug": 2}
        duties = {
            "rematch": 12 * bool(state.ending),
            "vote": 8 * bool(state.holdup.awaited),
            "deal": 12 * state.is_host,
        }
        (act,) = rng.choices([*faults, *duties], [*faults.values(), *duties.values()])
        self.seen[act] += 1
        if act == "quit":
            await self._stop(person)
        elif act == "crash":
            person.machine.crash(resets=rng.random() < 0.5)
            await self._stop(person)
        elif act == "readdress":
            person.machine.readdress()
        elif act == "unplug":
            person.machine.is_plugged_in = False
            plug_in = (setattr, person.machine, "is_plugged_in", True)
            asyncio.get_running_loop().call_later(rng.choice([1, 6, 25]), *plug_in)
        elif act in ("rematch", "vote"):
            for each in self._at(person.game):
                if act == "vote":
                    each.attempt(commands.Vote(each.state.holdup.awaited))
                elif each is person or rng.random() < 0.7:
                    each.ask_for_rematch()
        else:
            person.attempt(commands.Leave() if act == "leave" else commands.Deal())

    async def _stop(self, person):
        seat, person.seat = person.seat, None
        seat.session.close()
        await asyncio.wait([seat.task])

    def _at(self, game):
        return [each for each in self.people.values() if game and each.game == game]

    async def calm(self):
        """Until no screen has changed for a long while."""
        for _ in range(12):
            before = self._screens()
            await asyncio.sleep(CALM)
            if self._screens() == before:
                break
        else:
            raise AssertionError("the evening never settles")
        for person in self.people.values():
            if person.is_running:
                self.seen[f"ended up: {person.state.stage}"] += 1
                self._check_screen(person, person.state)

    def _screens(self):
        running = (each for each in self.people.values() if each.is_running)
        return [(each.name, each.state.stage, len(each.seat.news)) for each in running]

    def _check_screen(self, person, state):
        if state.stage is Stage.WATCHING and state.own_seat is None:
            # With all of them away, it looks for the table's patience, which outlasts the calm.
            sought = getattr(person.seat.session._life.activity, "players", ())
            is_there = any(each.seated_key in sought for each in self.people.values())
            assert not (state.trouble and is_there), f"{person.name} cannot find the players"
            assert state.place_in_queue != 0, f"{person.name} has no place in line"
            return
        for name in state.table.queue:
            waiter = self.people[name]
            assert waiter.is_running and waiter.seat.has("place_in_queue"), f"{name} is not in line"
        assert state.ending or waiting_line(state), (
            f"{person.name} waits with no reason on the screen"
        )
        assert state.stage is not Stage.FINDING, f"{person.name} is still finding a table"
        if state.stage is Stage.LOBBY:
            self._check_lobby(person, state)
        elif isinstance(state, InGame):
            self._check_game(person, state)
        for name in filter(None, person.seat.has("waiting_for") or [person.seat.has("next_host")]):
            awaited = self.people[name]
            is_at_result = awaited.game and awaited.state.ending
            assert is_at_result, f"{person.name} waits for a rematch with {name}, who is elsewhere"
            assert awaited.has_asked != awaited.game or awaited.seat.has("next_host"), "both wait"

    def _check_lobby(self, person, state):
        assert not (state.trouble or state.deals_soon), f"{person.name}'s lobby is stuck"
        assert len(state.seats) != state.capacity, "a full table has not dealt"
        most = state.table.settings.seats or state.table.rules.most_seats
        assert not state.table.queue or len(state.seats) + len(state.waiting_for) == most, (
            "a seat is free"
        )
        for name in person.seat.names:
            other = self.people[name]
            assert other.is_running and other.seat.names == person.seat.names, "two lobbies differ"

    def _check_game(self, person, state):
        here = {each.name for each in self._at(person.game)}
        missing = set()
        for seat in state.seats:
            other = self.people[seat.name]
            if seat.presence in OUT:
                continue
            assert (seat.presence is Presence.HERE) == (seat.name in here), (
                f"{person.name} sees {seat.name} as {seat.presence}"
            )
            assert (seat.presence is Presence.ELSEWHERE) == (
                other.is_running and other.name not in here and other.has_a_port
            ), f"{person.name} sees {seat.name} as {seat.presence}, who is or is not elsewhere"
            missing |= {seat.name} - here
            if other.is_running and other.has_a_port:
                assert not self._has_result(other, person.game), f"{other.name} has the record"
        named = {state.seats[seat].name for seat in state.holdup.awaited}
        # One who has left is waited for, if the last thing that they signed was lost on its way.
        assert missing or named - here, (
            f"all of {person.name}'s game are there, and it does not go on"
        )
        assert state.trouble or state.stage is Stage.REJOINING or named, (
            f"{person.name} is not told whom the game waits for"
        )

    def _has_result(self, person, game):
        paths = person.machine.boot.folder.glob(f"records/*-{game.hex()[:8]}.spite")
        return any(_stored(path).has_result for path in paths)

    async def bring_back_a_game(self):
        """Whoever has a seat in one unfinished game goes back to it."""
        games = {}
        for person in self.people.values():
            with self.hall.on(person.name):
                for game in unfinished_games():
                    games.setdefault(game.id, []).append((person, game))
        for person, game in self.rng.choice([*games.values()]) if games else ():
            if person.is_running and person.game != game.opening.game_id:
                await self._stop(person)
            if not person.is_running and game.path.exists():
                person.start(self.hall.resume, [game])

    async def go_home(self):
        audited = set()
        for person in self.people.values():
            if person.is_running:
                await self._stop(person)
            person.check_files()
            for path in sorted(person.machine.boot.folder.glob("records/*.spite")):
                if (game := read_opening(path.read_bytes()).game_id) not in audited:
                    audited.add(game)
                    found = audit_file(path)
                    assert found.is_whole and not found.cheats, "a record does not hold"
                    self.seen["games finished" if found.is_finished else "games unfinished"] += 1


def spend_evening(seed, folder):
    """Gives a count of what happened. Raises AssertionError if a promise was broken."""
    hall = Hall(folder)

    async def main():
        evening = Evening(hall, seed)
        try:
            await evening.storm()
            await evening.calm()
            await evening.bring_back_a_game()
            await evening.calm()
        finally:
            await evening.go_home()
            assert not hall.logged_faults(), hall.logged_faults()[0]
        return evening.seen

    with (
        hall.standing_in(),
        seeded_secrets(seed),
        checking_once(),
        asyncio.Runner(loop_factory=LeapingLoop) as runner,
    ):
        return runner.run(main())
