"""Cheats that use restarts to get a new deal for nothing, or to use up the rounds."""

import pytest

from p2pspite.protocol import commands as do
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.statements import MAX_ROUND, Say
from tests.protocol.cheating import (
    drop_out,
    forge_restart,
    forge_vote,
    paused,
    play_on,
    position_after,
    show,
    tell,
)
from tests.protocol.test_cheats_stalling import restart_with_the_cheats


@pytest.mark.parametrize("is_second_in_an_entry", [True, False])
def test_two_restarts_for_one_plan_name_their_signer_inside_entries_too(is_second_in_an_entry):
    party = paused(4)
    *honest, cheat, gone = party.peers
    drop_out(party, gone.me)
    cheat.is_mute = True
    party.vote([0, 1], [gone.me])
    party.run()
    party.tamper = lambda sender, receiver, sent: None if cheat.me in (sender, receiver) else sent
    tell(party, cheat.me, forge_vote(cheat, [gone.me]), [0, 1])
    party.run()
    replica = honest[0].replica
    plan, grounds = replica.outlook.plan, [replica.outlook.first.statement.data]
    theirs = sorted(said.data for said in replica.loose() if said.kind is Say.RESTART)
    one, other = (forge_restart(cheat, plan.out, grounds, hashed=bytes([n]) * 32) for n in range(2))
    show(party, cheat.me, 0, plan.position, [*theirs, one])
    party.run()
    assert honest[0].ledger.head.round == 1 and not honest[0].cheats
    if is_second_in_an_entry:
        show(party, cheat.me, 0, plan.position, [*theirs, other])
    else:
        tell(party, cheat.me, other, [0])
    party.run()
    assert all(list(peer.cheats) == [cheat.me] for peer in honest)


@pytest.mark.parametrize("round", [5, MAX_ROUND])
def test_a_round_from_a_branch_that_lost_is_outbid_or_else_the_game_ends(round):
    party = paused(5)
    honest, cheats = party.peers[:3], party.peers[3:]
    drop_out(party, 3, 4)
    fork, first, _ = restart_with_the_cheats(party)
    party.vote([0, 1, 2], [3])
    tell(party, 4, forge_vote(cheats[1], [3], 1, fork, 5), [0, 1, 2])
    party.run()
    grounds = [honest[0].replica.outlook.first.statement.data]
    tell(party, 4, forge_restart(cheats[1], [3], grounds, 2, fork), [0, 1, 2])
    party.run()
    begun = position_after(fork, first)._replace(epoch=1)
    votes = [forge_vote(cheat, [0], round - 1, begun, 9) for cheat in cheats]
    for peer in honest:
        show(party, 4, peer.me, fork, first)
        tell(party, 4, forge_restart(cheats[1], [0], votes, round, begun), [peer.me])
        peer.do(do.VoteByItself(True))
    play_on(party)
    for _ in range(3):
        party.wait(700)
    if round < MAX_ROUND:
        party.assert_one_result([0, 1, 2])
        return
    for peer in honest:
        gives_up = peer.now.despaired_of and not peer.now.can_go_on_without(peer.now.despaired_of)
        assert (peer.status is Status.DEADLOCKED or gives_up) and not peer.cheats
