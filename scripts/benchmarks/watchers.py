"""What twenty watchers cost the one player who feeds them all. It needs Linux."""

import asyncio
import statistics
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.players import ON_LOOPBACK, Player
from p2pspite.common.shapes import encode
from p2pspite.crypto.identity import Identity
from p2pspite.lan.watch.messages import Introduction
from p2pspite.net.addresses import parse_address
from p2pspite.net.dial import dial
from p2pspite.net.link import LinkError, Role
from scripts.benchmarks.figures import show
from scripts.benchmarks.table import DAWDLER, ENDLESS_RULES

WATCHERS = 20
RUNS = 3
MOVES_AT_PACE = {0: 600, 1: 20}


def cpu_seconds(player: Player) -> float:
    tasks = Path(f"/proc/{player.process.pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in tasks) / 1e9


async def watch(address: str) -> None:
    """It reads all and checks nothing, so as to leave the cores to the players."""
    link = await dial(Identity(), [parse_address(address)], role=Role.WATCHER)
    link.send_frame(encode(Introduction("watcher", False)))
    with suppress(LinkError):
        while True:
            await link.receive_frame()


async def seconds_a_move(pace: int, watchers: int) -> float:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, moves = Path(name), MOVES_AT_PACE[pace]
        (rules := folder / "rules.toml").write_text(ENDLESS_RULES.format(turns=5000))

        def start(who: str, *words: object) -> Player:
            words = (*words, *ON_LOOPBACK, "--plugins", DAWDLER)
            return stack.enter_context(Player(folder / who, words, bot="dawdler"))

        host = start(
            "host", "host", "--seats", 2, "--pace", pace, "--rules", rules, "--no-announce"
        )
        address = await asyncio.to_thread(host.address)
        watcher_feed = []
        for _ in range(watchers):
            watcher_feed.append(asyncio.create_task(watch(address)))
            await asyncio.sleep(0.02)
        start("guest", "join", address)
        await asyncio.to_thread(host.wait_for, "move", n=1)
        before = cpu_seconds(host)
        await asyncio.to_thread(host.wait_for, "move", n=1 + moves)
        spent = cpu_seconds(host) - before
        if any(task.done() for task in watcher_feed):
            raise RuntimeError("A watcher was cut off, so the figure would be too low.")
        return spent / moves


async def main() -> None:
    for pace in MOVES_AT_PACE:
        runs = []
        for _ in range(RUNS):
            if pace:  # the players mostly wait, so two tables do not disturb each other
                runs.append(await asyncio.gather(seconds_a_move(1, 0), seconds_a_move(1, WATCHERS)))
            else:
                runs.append([await seconds_a_move(0, 0), await seconds_a_move(0, WATCHERS)])
        alone, watched = map(statistics.median, zip(*runs, strict=True))
        show(f"a player's CPU time for a move at pace {pace}", alone * 1000, "ms")
        show(f"the same with {WATCHERS} watchers", watched / alone, "times", most=1.3)


if __name__ == "__main__":
    asyncio.run(main())
