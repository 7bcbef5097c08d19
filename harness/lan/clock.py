"""An event loop whose clock leaps to the next timer, so that an hour's waiting takes no time."""

import asyncio
import selectors

from p2pspite.bots.api import TIME_LIMIT
from p2pspite.bots.guard import GuardedBot, runner_for
from p2pspite.bots.seat import LIVES


class _Leaping(selectors.SelectSelector):
    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and no timer is set"
        self.now += timeout + 1e-6
        return []


class LeapingLoop(asyncio.SelectorEventLoop):
    """It has no sockets and no threads: work for a thread is done at once."""

    def __init__(self):
        self._leaping = _Leaping()
        super().__init__(self._leaping)

    def time(self):
        return self._leaping.now

    def run_in_executor(self, executor, work, *arguments):
        done = self.create_future()
        try:
            done.set_result(work(*arguments))
        except Exception as error:
            done.set_exception(error)
        return done


class ThreadlessBot:
    """In a SeatedBot's place, since the clock would leap past a thread."""

    def __init__(self, entry, seed):
        self.name, self._warnings = entry.name, []
        runner = runner_for(entry, TIME_LIMIT, in_process=True)
        bot = self._bot = GuardedBot(entry, runner, seed, LIVES, "in a test", self._warnings.append)
        self.observe, self.close = bot.observe, runner.close

    async def choose(self, view):
        return self._bot.choose(view)

    @property
    def faults(self):
        return self._bot.faults

    def take_warnings(self):
        assert not self._warnings or self.name.startswith("faulty")
        return []
