"""Coming back to a game, and going from it, in a way that costs the others nothing."""

import time
from collections.abc import Sequence
from functools import partial

from p2pspite.lan.driver import Driver
from p2pspite.net.mesh import Mesh
from p2pspite.protocol.gossip import Gossip

WAIT_TO_LEAVE = 10.0


async def come_back(driver: Driver, mesh: Mesh, keys: Sequence[bytes]) -> None:
    """A journal can lose its end, and with it a statement that the others have.

    So a resumed seat signs nothing until another player has handed back all that it lacks.
    """
    me = keys.index(mesh.identity.key)
    while not driver.may_sign:
        now = await driver.changed()
        if now.ended or set(now.members) - now.leaving <= {me}:
            driver.may_sign = True
        elif now.in_step:
            await driver.submit(Gossip.beat)
            driver.may_sign = await mesh.answers(keys[min(now.in_step)])
    driver.submit(Gossip.beat)


async def leave(driver: Driver) -> None:
    """Early in a deal, or in a vote, there is no key to hand over. So wait a little for one."""
    deadline = time.monotonic() + WAIT_TO_LEAVE
    while True:
        await driver.submit(partial(_leave, driver.may_sign, time.monotonic() > deadline))
        if driver.now and driver.now.has_left:
            return
        await driver.changed()


def _leave(may_sign: bool, hurry: bool, gossip: Gossip) -> None:
    if may_sign and gossip.peer.can_hand_over_key:
        gossip.peer.leave()
    elif hurry or not gossip.links:
        gossip.peer.has_left = True  # with nothing signed, so the others must vote
