"""When an answer leaves, by a clock that moves only when the test says so."""

import asyncio
import functools
from contextlib import closing

import pytest

from harness.protocol.cheating import settle
from harness.protocol.party import Party, small_rules
from p2pspite.bots.registry import load_bots
from p2pspite.common.packing import unpack
from p2pspite.lan.game.turns import Turns
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.wire.opening import Terms
from p2pspite.protocol.wire.statements import Say, read
from p2pspite.rules import load_rules
from p2pspite.rules.moves import PASS
from p2pspite.session.window import HOLD_SECONDS

PACE = 2.0
TICK = 1 / 8
RULES = small_rules(second_deck={"numbers": 1, "stop": 4}, opening_hand=3, hand_size=5)


class StillClock(asyncio.SelectorEventLoop):
    now = 0.0

    def time(self):
        return self.now


def paced(pace):
    return Terms("table", load_rules(), pace=pace, patience=60)


def prompt(peer):
    """Gives the node a command at once, and lets it work."""
    return lambda command: (peer.do(command), peer.work())


@functools.cache
def journals_at_a_window(holds_a_spite):
    for _ in range(100):
        party = Party(2, RULES)
        while party.run_to_move(1):
            step = party.peers[0].ledger.step
            choices = party.peers[step.slots[0].peer].view(step.seats[0]).legal
            if len(step.slots) == 2 and (len(choices) > 1) == holds_a_spite:
                return [peer.disk for peer in party.peers]
    raise AssertionError("no game had such a window")


def window(holds_a_spite):
    """A table at an open window, its waiting peer and its active one."""
    party = Party(2, RULES, records=dict(enumerate(map(list, journals_at_a_window(holds_a_spite)))))
    return party, *(slot.peer for slot in party.peers[0].ledger.step.slots)


def answer(monkeypatch, player, ready_at=0.0, hold_at=None):
    """When the waiting seat's answer is signed, and whether it is a pass."""
    party, waiting, active = window(holds_a_spite="no Spite" not in player)
    peer = party.peers[waiting]
    seat = peer.ledger.step.seats[0]

    async def think(_, view):
        if "slow" in player:
            await asyncio.Event().wait()
        return view.legal[-1]

    async def watch():
        loop = asyncio.get_running_loop()
        with closing(Turns(prompt(peer), waiting, paced(PACE), load_bots())) as turns:
            turns.hand_over("random" if "bot" in player else None)
            turns.update(now := peer.now)
            written = len(peer.disk)
            for loop.now in (tick * TICK for tick in range(200)):
                if loop.now == ready_at:
                    party.peers[active].ready()
                    party.flush(active)
                    settle(party)
                    turns.update(peer.now)
                if loop.now == hold_at:
                    turns.window.hold()
                if loop.now == 0.5 and player in ("passes early", "spites early"):
                    turns.choose(seat, PASS if "passes" in player else now.views[seat].legal[-1])
                for _ in range(4):
                    await asyncio.sleep(0)
                for message in (unpack(send.data) for send in peer.outbox):
                    if (
                        message[0] == "say"
                        and (said := read(peer.opening, message[1])).kind is Say.ACT
                    ):
                        return loop.now, said.payload is None
                assert len(peer.disk) == written, "a write to the disk could be timed from outside"
        return None

    monkeypatch.setattr("p2pspite.bots.seat.SeatedBot.choose", think)
    with asyncio.Runner(loop_factory=StillClock) as runner:
        return runner.run(watch())


@pytest.mark.parametrize(
    ("player", "passes"),
    [
        ("no Spite", True),
        ("keeps quiet", True),
        ("passes early", True),
        ("spites early", False),
        ("bot with no Spite", True),
        ("slow bot", True),
        ("bot that spites", False),
    ],
)
@pytest.mark.parametrize(
    ("timing", "leaves_at"),
    [({}, PACE), ({"ready_at": 3.0}, 3.0), ({"hold_at": 1.0}, PACE + HOLD_SECONDS)],
    ids=["window", "slow-mover", "hold"],
)
def test_the_answer_leaves_at_one_moment_whatever_the_hand(
    monkeypatch, player, passes, timing, leaves_at
):
    assert answer(monkeypatch, player, **timing) == (leaves_at, passes)


@pytest.mark.parametrize(("pace", "proves_early"), [(0, True), (PACE, False)])
def test_a_move_is_proven_before_the_passes_only_at_pace_0(monkeypatch, pace, proves_early):
    """The time that a proof takes would tell the others something of the move."""
    party, _, active = window(holds_a_spite=False)
    peer, proven = party.peers[active], []
    monkeypatch.setattr(Act, "proofs", lambda *arguments: proven.append(arguments))

    async def choose():
        with closing(Turns(prompt(peer), active, paced(pace), load_bots())) as turns:
            turns.update(now := peer.now)
            turns.choose(now.window[-1], now.views[now.window[-1]].legal[0])
            asyncio.get_running_loop().now = pace
            for _ in range(4):
                await asyncio.sleep(0)

    with asyncio.Runner(loop_factory=StillClock) as runner:
        runner.run(choose())
    assert peer.pool.window_ready
    assert bool(proven) == proves_early
