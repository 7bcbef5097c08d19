"""How long a person waits for bots at the default pace, against a flat pace in the same games.

The flat pace is a whole pace before each move of a bot, and three when the person's
Spite could stop an UP card. `steady` makes the person's moves, in no time, and never skips.
"""

import asyncio
import random
import statistics
from unittest import mock

from harness.lan.clock import LeapingLoop, ThreadlessBot
from p2pspite import load_bot, load_rules
from p2pspite.bots.registry import builtin_bots
from p2pspite.common.clock import now
from p2pspite.protocol.wire.timing import DEFAULT_PACE
from p2pspite.session import commands
from p2pspite.session.decisions import piles_for
from p2pspite.session.local import ME, LocalSession, new_game
from scripts.benchmarks.figures import show

GAMES = 20


class Unsaved(LocalSession):
    def _save(self, over=False):
        pass


class Flat(Unsaved):
    def _window_length(self):
        view = self._offered(ME)
        is_tense = (
            view.legal and view.active != ME and piles_for(view, view.players[view.active].up)
        )
        return self._pace * (3 if is_tense else 1)


async def waits(kind: type[LocalSession], seats: int, seed: int) -> list[float]:
    """The seconds between each two of the person's turns."""
    game = new_game(load_rules(), "person", ["planner"] * (seats - 1), seed)
    session, changed = kind(game, builtin_bots(), DEFAULT_PACE), asyncio.Event()
    session.listen(lambda _: changed.set())
    person, found, since = load_bot("steady")(random.Random(seed)), [], now()
    running = asyncio.create_task(session.run())
    while not session.state.ending:
        if (view := session.state.view) and view.legal and view.active == ME:
            found.append(now() - since)
            session.do(commands.Choose(person.choose(view)))
            since = now()
        else:
            changed.clear()
            await changed.wait()
    session.close()
    await running
    return [*found, now() - since]


def main() -> None:
    with (
        mock.patch("p2pspite.session.local.SeatedBot", ThreadlessBot),
        asyncio.Runner(loop_factory=LeapingLoop) as runner,
    ):
        for seats in (2, 5):
            new, old = (
                [runner.run(waits(kind, seats, seed)) for seed in range(GAMES)]
                for kind in (Unsaved, Flat)
            )
            total = sum(map(sum, new))
            show(
                f"waiting at {seats} seats",
                total / sum(map(sum, old)),
                "times the flat pace's",
                most=0.5,
            )
            show("  in a game", total / GAMES, "s")
            for name, games in (("the longest wait", new), ("  at the flat pace", old)):
                show(f"  {name}, the median game", statistics.median(map(max, games)), "s")


if __name__ == "__main__":
    main()
