"""Sessions for a test to steer, and real processes.

A test that takes `room` uses loopback and the real clock. One that takes `hall` runs in memory.
"""

import asyncio
import functools
import sys
import tomllib
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from harness.lan.clock import LeapingLoop, ThreadlessBot
from harness.lan.memory import BOOT, Machine, Network
from harness.players import LOOPBACK, ON_LOOPBACK, Player
from p2pspite.bots.registry import load_bots
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.console.input.prompts import as_typed
from p2pspite.lan.connect import host_table, join_table, resume_table, watch_table
from p2pspite.lan.options import TableOptions
from p2pspite.present.status import status
from p2pspite.rules import load_rules
from p2pspite.rules.rulefile import extend
from p2pspite.session import commands, states
from p2pspite.session.news import Chat, Milestone, Notice
from p2pspite.session.states import Stage
from p2pspite.storage.lan_record import audit_file
from p2pspite.system.event_loop import Loop

# Stacks so tall that hardly anyone wins before everyone has had a turn, and then a quick end.
QUICK_RULES = """
complete_at = 6
wild_never = [1, 2, 6]
stack_size = { 2 = 14, 4 = 7 }
opening_hand = 2
hand_size = 3
turn_limit = 6
deck = { numbers = 8 }
second_deck = { numbers = 1, stop = 1 }
"""
STATES = states.Lobby, states.Playing, states.Ended, states.Watching
LONGEST_TEST = 1800  # seconds on the leaping clock
CRASHING = (sys.executable, Path(__file__).with_name("crashing.py"))


class Seat:
    """A running session, and all that it has published."""

    def __init__(self, session):
        self.session = session
        self.news = []
        self.host = BOOT.get().machine.address if BOOT.get(None) else LOOPBACK
        self._changed = asyncio.Event()
        session.listen(lambda news: (self.news.extend(news), self._changed.set()))
        self.task = asyncio.create_task(session.run())
        self.task.add_done_callback(self._ended)

    def _ended(self, task):
        """A refusal is no fault. Unread, it would be logged in whichever test collected it."""
        self._changed.set()
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, SpiteError):
            task.get_loop().call_exception_handler({"message": "No advice", "exception": error})

    @property
    def state(self):
        return self.session.state

    @property
    def names(self):
        return [seated.name for seated in self.state.seats]

    @property
    def notices(self):
        return "\n".join(item.text for item in self.news if isinstance(item, Notice))

    @property
    def chat(self):
        return [(item.name, item.text) for item in self.news if isinstance(item, Chat)]

    @property
    def has_the_turn(self):
        view = self.state.view
        return bool(view and view.legal and view.active == view.seat)

    @property
    def status(self):
        """As the console would word it."""
        return as_typed(status(self.state))

    def has(self, field):
        """One that only some stages have. At any other it is None."""
        assert any(field in kind.__struct_fields__ for kind in STATES), field
        return getattr(self.state, field, None)

    def events(self, kind):
        fields = (item.fields for item in self.news if isinstance(item, Milestone))
        return [event for event in fields if event["event"] == kind]

    async def until(self, condition):
        while not (found := condition()):
            if self.task.done():
                await self.task
                raise AssertionError(f"the session closed first: {self.state.ending}")
            self._changed.clear()
            await self._changed.wait()
        return found

    async def address(self):
        (event,) = await self.until(lambda: self.events("listening"))
        return f"{self.host}:{event['port']}"

    async def reach(self, stage):
        await self.until(lambda: self.state.stage is stage)

    async def turn(self):
        await self.until(lambda: self.has_the_turn)

    async def ending(self):
        return await self.until(lambda: self.state.ending)

    async def quit(self):
        self.session.close()
        await self.task


class Room:
    """The sessions share one data folder, as players on one account do. A process has its own."""

    more_rules = "moves_per_turn = 6"  # so that no first turn can win, whatever the deal

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.rules_file = folder / "quick.toml"
        self.rules_file.write_text(QUICK_RULES + self.more_rules)
        self.rules = load_rules(self.rules_file)
        self.seats = []
        self.processes = ExitStack()

    def rules_with(self, **changes):
        return extend(tomllib.loads(QUICK_RULES + self.more_rules) | changes)

    def options(self, name, **chosen):
        usual = {"interface": LOOPBACK, "announce": False, "rules": self.rules, "pace": 0}
        return TableOptions(name, load_bots(), **usual | chosen)

    def sit(self, session):
        self.seats.append(Seat(session))
        return self.seats[-1]

    def host(self, name="ann", **chosen):
        return self.sit(host_table(self.options(name, **chosen)))

    async def join(self, host, name, **chosen):
        address = await (host.address() if isinstance(host, Seat) else waited(host.address))
        return self.sit(join_table(address, self.options(name, **chosen)))

    def watch(self, name, target=None, **chosen):
        return self.sit(watch_table(target, self.options(name, **chosen)))

    def resume(self, games=(), **chosen):
        return self.sit(resume_table(self.options("", **chosen), games=games))

    async def table(self, *names, bots=(), **chosen):
        """People in joining order, with the cards dealt. Nobody moves unless told to."""
        seats = [self.host(names[0], seats=len(names) + len(bots), bots=bots, **chosen)]
        for name in names[1:]:
            seats.append(await self.join(seats[0], name, **chosen))
            await seats[0].until(partial(lambda name: name in seats[0].names, name))
        for seat in seats:
            await seat.reach(Stage.PLAYING)
        return seats

    def start(self, name, *arguments, **options):
        """A process whose data folder is called `name`."""
        naming = [] if arguments[0] == "resume" else ["--name", name]
        player = Player(self.folder / name, [*arguments, *naming], **options)
        return self.processes.enter_context(player)

    def start_host(self, name, seats, *flags, **options):
        table = ["--seats", seats, "--pace", 0, "--rules", self.rules_file, "--no-announce"]
        return self.start(name, "host", *table, *ON_LOOPBACK, *flags, **options)

    def start_guest(self, name, address, *flags, **options):
        return self.start(name, "join", address, *ON_LOOPBACK, *flags, **options)

    def logged_faults(self):
        return [path.read_text() for path in self.folder.glob("*/logs/network.log")]


class Hall(Room):
    """A room in memory. Its players share one machine, unless they are started `on` another."""

    more_rules = ""

    def __init__(self, folder):
        super().__init__(folder)
        self.network = Network()
        self.shared = Machine(self.network, self.home)
        self._machines = {}

    def options(self, name, **chosen):
        usual = {"interface": None, "announce": True, "transport": self.network.transport}
        return super().options(name, **usual | chosen)

    def machine(self, name):
        if name not in self._machines:
            self._machines[name] = Machine(self.network, self.folder / name)
        return self._machines[name]

    @contextmanager
    def on(self, name):
        token = BOOT.set(self.machine(name).boot)
        try:
            yield
        finally:
            BOOT.reset(token)

    def look(self, name, table=None, **chosen):
        """`join`, with no address."""
        return self.sit(join_table(table, self.options(name, **chosen)))

    async def apart(self, *names, **chosen):
        """Like `table`, with each on a machine that has their name."""
        with self.on(names[0]):
            seats = [self.host(names[0], seats=len(names), **chosen)]
        for name in names[1:]:
            with self.on(name):
                seats.append(await self.join(seats[0], name, **chosen))
            await seats[0].until(partial(lambda name: name in seats[0].names, name))
        for seat in seats:
            await seat.reach(Stage.PLAYING)
        return seats

    async def crash(self, name, seat, *, resets=True):
        self.machine(name).crash(resets=resets)
        await seat.quit()

    @contextmanager
    def standing_in(self):
        """For the data folder, the disk's syncing, the date and the bots' threads."""
        date = SimpleNamespace(time=lambda: 1_800_000_000 + clock.now())
        with (
            mock.patch("p2pspite.storage.home.home", lambda: BOOT.get().folder),
            mock.patch("p2pspite.system.files.sync"),
            mock.patch("p2pspite.lan.visit.time", date),
            mock.patch("p2pspite.lan.game.turns.SeatedBot", ThreadlessBot),
        ):
            token = BOOT.set(self.shared.boot)
            try:
                yield
            finally:
                BOOT.reset(token)


def playing(test):
    """Run an async test that takes `room` or `hall`, and close what it leaves open."""

    @functools.wraps(test)
    def run(**fixtures):
        room = fixtures.get("room") or fixtures["hall"]

        async def main():
            try:
                async with asyncio.timeout(LONGEST_TEST if "hall" in fixtures else None):
                    await test(**fixtures)
            finally:
                room.processes.close()
                await asyncio.gather(*(seat.quit() for seat in room.seats if not seat.task.done()))

        with asyncio.Runner(loop_factory=LeapingLoop if "hall" in fixtures else Loop) as runner:
            runner.run(main())

    return run


async def refusal(seat):
    with pytest.raises(SpiteError) as caught:
        await seat.task
    return str(caught.value)


def waited(call, *arguments, **fields):
    """Wait on a process without stopping the sessions in this one."""
    return asyncio.to_thread(call, *arguments, **fields)


def crashing(kind, how):
    """The program, made to kill itself at its first statement of that kind."""
    return (*CRASHING, kind, how)


async def play_out(*seats):
    """Bots take these seats to the end. Gives the audit of the one game that they all saw."""
    for seat in seats:
        seat.session.do(commands.Autoplay("greedy"))
    endings = [await seat.ending() for seat in seats]
    assert len({(ending.winner, ending.reason, ending.digest) for ending in endings}) == 1
    found = audit_file(endings[0].record)
    assert found.is_finished and found.ledger.position.parent.hex() == endings[0].digest
    return found


async def played_by_hand(people, until):
    while not until():
        for seat in people:
            if (view := seat.state.view) and view.legal and not seat.has("chosen"):
                seat.session.do(commands.Choose(view.legal[-1]))
        await asyncio.sleep(0.05)


def one_digest(*players):
    """These processes end well, with the same moves, and records of the game that they report."""
    for player in players:
        assert player.finish() == 0, player.said
        found = audit_file(player.record())
        assert found.is_finished and not found.cheats
        assert found.ledger.position.parent.hex() == player.wait_for("result")["digest"]
        assert player.all("result") == players[0].all("result")
        assert player.all("move") == players[0].all("move")
    return players[0].wait_for("result")["digest"]
