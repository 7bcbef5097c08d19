"""What befalls honest people: crashes, outages, a full disk and damaged files."""

import asyncio

from p2pspite.common import clock
from p2pspite.storage import home
from p2pspite.storage.journal import Journal

BRIEF = 5  # seconds: one such trouble is no excuse for a ruling
DAMAGEABLE = ("tournaments/*/tournament.log", "tournaments/*/*.spite", "tournaments/*.entrant")


def flip_a_bit(path, rng):
    """In a byte that is in use, as most of a database's are not."""
    data = bytearray(path.read_bytes())
    data[rng.choice([at for at, byte in enumerate(data) if byte])] ^= 1 << rng.randrange(8)
    path.write_bytes(data)


class Troubles:
    def __init__(self, scene, is_over):
        self._scene, self._is_over, self._full = scene, is_over, set()
        scene.hook(home, "write_whole", self._write)
        scene.hook(Journal, "append", self._write)

    def draw(self, person, kinds, within, lengths):
        rng = self._scene.rng
        trouble = person, rng.choice(kinds), rng.choice(lengths)
        self._scene.later(rng.uniform(0, within), self._befall, *trouble)

    async def _befall(self, person, kind, seconds):
        if person.is_down or not person.is_running or self._is_over():
            return
        self._scene.note(kind, person.name, f"for {seconds} s")
        person.is_down, person.troubles = True, person.troubles + 1
        person.was_away |= seconds > BRIEF or person.troubles > 1
        await getattr(self, f"_{kind.replace(' ', '_')}")(person, seconds)
        if not person.is_running and not self._has_finished(person):
            person.come_back()
        person.is_down, self._scene.calm_since = False, clock.now()

    def _has_finished(self, person):
        return person.seat is not None and not person.seat.task.exception()

    async def _crash(self, person, seconds):
        person.machine.crash(resets=self._scene.rng.random() < 0.5)
        await person.stop()
        person.seat = None
        await asyncio.sleep(seconds)

    async def _damage(self, person, seconds):
        await self._crash(person, seconds)
        rng = self._scene.rng
        if paths := sorted(person.folder.glob(rng.choice(DAMAGEABLE))):
            flip_a_bit(path := rng.choice(paths), rng)
            self._scene.note(f"damaged {path.suffix}")
            person.was_away |= path.suffix == ".entrant"  # the seed of her deal may be lost

    async def _outage(self, person, seconds):
        """It keeps its address, so nothing tells it that the fault is its own."""
        network = self._scene.hall.network
        cuts = {frozenset((person.machine, other)) for other in network.machines}
        network.cuts |= cuts
        self._scene.cut_since[person] = clock.now()
        await asyncio.sleep(seconds)
        del self._scene.cut_since[person]
        still_out = {each.machine for each in self._scene.cut_since}
        network.cuts -= {cut for cut in cuts if not cut & still_out}

    async def _full_disk(self, person, seconds):
        self._full.add(person)
        await asyncio.sleep(seconds)
        self._full.remove(person)
        await asyncio.sleep(2.5)  # a program that has met it is on its way out

    def _write(self, real, *arguments, **options):
        if self._full and self._scene.here() in self._full:
            raise home.StorageError("The disk is full.")
        return real(*arguments, **options)
