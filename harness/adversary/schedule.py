"""One schedule, drawn from its seed alone: a table or a tournament, and then `stats`."""

import asyncio
import tempfile
from pathlib import Path

from harness.adversary.cup import Cup
from harness.adversary.history import check_stats
from harness.adversary.scene import Scene
from harness.adversary.table import Table
from harness.adversary.witness import Witness
from harness.lan.clock import LeapingLoop
from harness.lan.room import Hall
from harness.seeding import seeded_secrets
from harness.shortcuts import checking_once, stand_in_group


def play_schedule(seed):
    """Gives a count of what happened. Raises AssertionError if a promise was broken."""
    with tempfile.TemporaryDirectory() as folder:
        hall = Hall(Path(folder))
        with (
            stand_in_group(),
            hall.standing_in(),
            seeded_secrets(seed),
            checking_once(),
            asyncio.Runner(loop_factory=LeapingLoop) as runner,
        ):
            return runner.run(_play(hall, seed))


async def _play(hall, seed):
    scene = Scene(hall, seed)
    try:
        with scene.hooks:
            witness = Witness(scene)
            plot = scene.rng.choice([Table, Cup, Cup])(scene, witness)
            liars = " ".join(each.name for each in scene.liars)
            scene.note(type(plot).__name__.lower(), f"of {' '.join(scene.people)}, liars: {liars}")
            try:
                await plot.play()
            finally:
                await scene.close()
        plot.check()
        for person in scene.rng.sample(scene.honest, min(2, len(scene.honest))):
            check_stats(scene, witness, person)
        faults = [f.read_text() for p in scene.honest for f in p.folder.glob("logs/network.log")]
        assert not faults, faults[0]
    except AssertionError as error:
        raise AssertionError(f"{error} [{'; '.join(scene.story)}]") from error
    return scene.seen
