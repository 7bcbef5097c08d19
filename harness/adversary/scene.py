"""The people of one schedule, each with a real session on a machine of their own."""

import asyncio
import random
from collections import Counter
from contextlib import ExitStack, suppress
from unittest import mock

from harness.lan.memory import BOOT
from harness.protocol.party import eager, small_rules
from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.session.commands import Choose

NAMES = ("ann", "bob", "cy", "dee", "eve")
PATIENCE = 20


class Person:
    def __init__(self, scene, name, *, is_honest):
        self.name, self.is_honest, self.machine = name, is_honest, scene.hall.machine(name)
        self.is_script = is_honest and scene.rng.random() < 0.25
        self.seat = None
        self.come_back = None  # starts their program again
        self.is_down = False
        self.was_away = False  # for so long, or so often, that a ruling on them may be fair
        self.troubles = 0
        self.saw = {}  # when each set of terms was first on their screen
        self._scene, self._is_thinking = scene, False

    session = property(lambda self: self.seat.session)
    state = property(lambda self: self.seat.state)
    folder = property(lambda self: self.machine.boot.folder)
    is_running = property(lambda self: self.seat is not None and not self.seat.task.done())
    is_present = property(lambda self: self.is_honest and not self.was_away)

    @property
    def options(self):
        return {"unattended": True, "autoplay": "greedy"} if self.is_script else {}

    def start(self, way, *arguments, **chosen):
        with self._scene.hall.on(self.name):
            self.seat = seat = way(*arguments, **self.options | chosen)
            seat.session.listen(lambda _: seat is self.seat and self._react())
        seat.task.add_done_callback(asyncio.Task.exception)  # the promises say which are faults

    def attempt(self, command):
        with self._scene.hall.on(self.name), suppress(SpiteError):
            self.session.do(command)

    async def stop(self):
        if self.is_running:
            self.session.close()
            await asyncio.wait([self.seat.task])

    def _react(self):
        state = self.state
        self.saw.setdefault((state.stage, state.table.rules), clock.now())
        if state.view and state.view.legal and not (self._is_thinking or self.is_script):
            self._is_thinking = True
            asyncio.get_running_loop().call_later(self._scene.rng.uniform(0, 0.3), self._move)

    def _move(self):
        self._is_thinking = False
        if self.is_running and (view := self.state.view) and view.legal:
            self.attempt(Choose(eager(view, self._scene.rng)))


class Scene:
    def __init__(self, hall, seed):
        self.hall, self.rng, self.seen = hall, random.Random(seed), Counter()
        self.people = {}
        self.story = []  # what was drawn and when it was done, to go with a broken promise
        self.hooks = ExitStack()
        self.calm_since = self.began = clock.now()  # when the last honest trouble ended
        self.held_at = self.began  # a referee times a move afresh after each of a few holds
        self.cut_since = {}  # by person
        self._jobs = []
        spites = self.rng.choice([{}, {}, {"numbers": 0, "stop": 1}])
        hall.rules = small_rules(
            complete_at=4,
            wild_never=[],
            opening_hand=2,
            turn_limit=12,
            deck={"numbers": 6},
            second_deck=spites,
        )

    honest = property(lambda self: [each for each in self.people.values() if each.is_honest])
    liars = property(lambda self: [each for each in self.people.values() if not each.is_honest])

    def cast(self, names, liars):
        for name in names:
            self.people[name] = Person(self, name, is_honest=name not in liars)
        return [self.people[name] for name in names]

    def here(self):
        """Whose program is running just now."""
        machine = BOOT.get().machine
        return next((each for each in self.people.values() if each.machine is machine), None)

    def note(self, what, *details):
        self.seen[what] += 1
        self.story.append(" ".join(map(str, (f"{clock.now() - self.began:.1f}", what, *details))))

    def hook(self, owner, name, wrapper):
        """`wrapper` is given the real function, and then its arguments."""
        real = getattr(owner, name)
        self.hooks.enter_context(
            mock.patch.object(owner, name, lambda *a, **k: wrapper(real, *a, **k))
        )

    def later(self, seconds, job, *arguments):
        async def run():
            await asyncio.sleep(seconds)
            await job(*arguments)

        self._jobs.append(asyncio.create_task(run()))

    def check_jobs(self):
        for job in self._jobs:
            if job.done():
                job.result()

    async def close(self):
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        await asyncio.gather(*(each.stop() for each in self.people.values()))
