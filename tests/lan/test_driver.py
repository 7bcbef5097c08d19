"""A driver deals with a statement in its caller's task, when nothing holds it up."""

import asyncio
from types import SimpleNamespace

import pytest

from harness.lan.clock import LeapingLoop
from p2pspite.common.packing import pack
from p2pspite.lan.game.driver import Driver
from p2pspite.protocol.commands import Tick, Work
from p2pspite.protocol.events import Send, Store, Worked
from p2pspite.storage.home import StorageError

SAY = pack(["say", b"a statement"])


class Answering:
    """A node that signs one answer to each message, with a disk and a link that take notes."""

    def __init__(self, syncs_quickly=True):
        self.done, self.owes, self.is_disk_full = [], False, False
        journal = SimpleNamespace(syncs_quickly=syncs_quickly, append=self.append)
        self.driver = Driver(lambda: self, journal, lambda *_: self.done.append("sent"), print)

    def is_quick(self, data=None):
        return True

    def receive(self, link, data, now):
        self.done.append("heard")
        self.owes = True
        return []

    def command(self, command, now):
        if command != Work():
            self.done.append(command)
        elif self.owes:
            self.owes = False
            return [Store((), must_survive=True), Send(1, b""), Worked()]
        return []

    def append(self, records, must_survive):
        if self.is_disk_full:
            raise StorageError("No space.")
        self.done.append("stored")

    def run(self, test):
        async def main():
            running = asyncio.create_task(self.driver.run())
            await asyncio.sleep(1)
            await test(running)

        with asyncio.Runner(loop_factory=LeapingLoop) as runner:
            runner.run(main())


@pytest.mark.parametrize("syncs_quickly", [True, False])
def test_the_caller_waits_for_other_tasks_only_on_a_slow_disk(syncs_quickly):
    async def test(running):
        asyncio.get_running_loop().call_soon(node.done.append, "other")
        await node.driver.hear(1, SAY)
        assert node.done == [*([] if syncs_quickly else ["other"]), "heard", "stored", "sent"]

    (node := Answering(syncs_quickly)).run(test)


def test_a_statement_does_not_overtake_a_command():
    async def test(running):
        node.driver.submit(Tick())
        await node.driver.hear(1, SAY)
        assert node.done == [Tick(), "heard", "stored", "sent"]

    (node := Answering()).run(test)


def test_a_failure_to_store_stops_the_driver_and_sends_nothing():
    async def test(running):
        node.is_disk_full = True
        await node.driver.hear(1, SAY)
        with pytest.raises(StorageError):
            await running
        assert (node.done, node.driver.close()) == (["heard"], None)

    (node := Answering()).run(test)


def test_a_driver_that_has_stopped_hears_nothing():
    async def test(running):
        running.cancel()
        await asyncio.sleep(1)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(node.driver.hear(1, SAY), 1)
        assert not node.done

    (node := Answering()).run(test)
