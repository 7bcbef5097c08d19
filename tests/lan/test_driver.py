"""The driver, with a real journal, given messages in an order that a test chooses."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from p2pspite.lan.driver import Driver
from p2pspite.lan.journal import Cover, Journal
from p2pspite.protocol.gossip import Gossip
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.statements import Say, read
from tests.lan.room import playing
from tests.protocol.party import Party, small_rules


def table_without_its_third():
    """Peer 1 wants peer 2 out, and this is its status."""
    party = Party(3, small_rules(deck={"numbers": 5}))
    assert party.run_to_move()
    party.flush(0)
    party.peers[1].wanted_out = (2,)
    party.nodes[1].gossip.beat()
    return party, party.nodes[1].gossip.outgoing()[-1][1]


@asynccontextmanager
async def driving(party, may_sign):
    """Peer 0, back from its journal and wanting peer 2 out; what it sends, and its snapshots."""
    cover = Cover(party.opening.data, party.identities[0].key, 0, 1, None, False, None, [])
    made = Journal.create(cover, {})
    made.append(party.nodes[0].disk)
    made.close()
    journal, sent, shown = Journal(made.path), [], []
    peer = Peer(party.opening, party.identities[0])
    driver = Driver(peer, journal, lambda _, message: sent.append(message), shown.append)
    driver.may_sign, peer.wanted_out = may_sign, (2,)
    task = asyncio.create_task(driver.run())
    try:
        await driver.submit(lambda gossip: gossip.link_up(1))
        yield driver, sent, shown
    finally:
        task.cancel()
        driver.close()
        journal.close()


@pytest.mark.parametrize("may_sign", [True, False])
@playing
async def test_a_resumed_seat_casts_no_vote_until_it_may_sign(room, may_sign):
    party, status = table_without_its_third()
    async with driving(party, may_sign) as (driver, sent, _):
        await driver.receive(1, status)
    kinds = [read(party.opening, message[1]).kind for message in sent if message[0] == "say"]
    assert (Say.VOTE in kinds) == may_sign


@playing
async def test_a_vote_and_its_veto_in_one_batch_are_both_shown(room):
    """A job between them does nothing, and only the snapshots say that it must be given again."""
    party, status = table_without_its_third()
    party.peers[1].say(Say.VETO, [[2], 0])
    veto = ["say", party.peers[1].fresh[-1].data]
    async with driving(party, may_sign=True) as (driver, _, shown):
        await driver.submit(Gossip.beat)
        shown.clear()
        await asyncio.gather(driver.receive(1, status), driver.receive(1, veto))
    assert [now.may_play for now in shown][:2] == [False, True]
