"""Any key, click or word at any moment gets an answer, never a traceback."""

import asyncio
import random

import pytest

from harness.console.staged import running
from p2pspite.bots.registry import load_bots
from p2pspite.rules import Card, Kind
from p2pspite.rules.rulefile import extend
from p2pspite.session.local import LocalSession, new_game

SPITEFUL = {"stack_size": 3, "deck": dict.fromkeys(("stop", "steal", "swap", "bury", "sweep"), 2)}
KEYS = ["enter"] * 12 + ["left", "right", "up", "down", "escape", "pageup", *"ucdefgwxyzn12345?= "]
WORDS = "add arm back cancel deal disarm drop finish help house invite load moves name new piles"
WORDS += (
    " rematch remove replay review rule rules save say seats skip table undo vote wait watch who"
)
WORDS = [*WORDS.split(), *Kind, *Card]
WORDS = [*sorted(map(str, WORDS)), "up", "s1", "s9", "b1", "b13", "p2", "p6", "0", "٣", "名", "`"]


@pytest.mark.parametrize(
    ("changes", "bots"), [(SPITEFUL, 1), (SPITEFUL, 4), ({"extends": "classic"}, 2)]
)
async def test_random_use(changes, bots):
    rng, faults = random.Random(bots), []
    asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
    game = new_game(extend(changes), "Ann", ["random"] * bots, seed=bots)
    async with running(LocalSession(game, load_bots(), pace=0)) as stage:
        stage.session._window.hold = lambda: None
        for _ in range(400):
            stage.lines()
            if (roll := rng.random()) < 0.55:
                stage.press(rng.choice(KEYS))
            elif roll < 0.8:
                stage.press("escape")
                stage.type(" ".join(rng.choices(WORDS, k=rng.randint(1, 3))))
            elif action := stage.canvas.action_at(rng.randrange(80), rng.randrange(23)):
                stage.screen.line = ""
                action()
            await asyncio.sleep(0)
        assert stage.session._moves or sum(seated.points for seated in stage.session.state.seats)
    assert not faults
