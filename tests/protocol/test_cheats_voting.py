"""Cheats that aim to frame, split or stall the honest peers through votes and catching up."""

import pytest

from p2pspite.protocol import voting
from p2pspite.protocol.statements import Say
from p2pspite.rules import Card, Move
from tests.protocol.cheating import (
    assert_caught,
    at_a_decision,
    forge,
    honest_payload,
    is_active,
    moves_of,
    rank_of,
    seat_of,
    settle,
    tell,
)
from tests.protocol.party import Party, small_rules
from tests.protocol.test_dropouts import playing


def test_a_spite_slipped_in_as_old_log_is_never_taken_for_a_pass():
    party, cheat = at_a_decision(
        lambda view: view.phase == "react" and Card.STOP in view.hand,
        size=2,
        rules=small_rules(deck={"numbers": 3, "stop": 5}),
    )
    honest = party.peers[1 - cheat.me]
    spite = forge(cheat, Say.ACT, honest_payload(party, cheat, Move.parse("spite stop")))
    turn = honest.ledger.table.game.turn
    party.nodes[honest.me].gossip.receive(cheat.me, ["log", 0, [[spite]]])
    assert honest.ledger.table.game.turn == turn + 1
    assert honest.asked() is None


def test_a_proof_is_judged_by_a_peer_that_has_moved_on():
    party, cheat = at_a_decision(is_active)
    witness, other = (peer for peer in party.peers if peer is not cheat)
    payload = honest_payload(party, cheat, cheat.view(seat_of(cheat)).legal[0])
    wrong = cheat.ledger.position._replace(height=999)
    tell(party, cheat.me, forge(cheat, Say.ACT, payload, 2), [other.me])
    tell(party, cheat.me, forge(cheat, Say.ACT, payload, 2, wrong), [witness.me])
    assert_caught(party, cheat, "was due")


@pytest.mark.parametrize("retraction", [Say.VETO, Say.LEAVE])
def test_a_vote_given_to_one_peer_and_taken_back_from_the_rest_splits_nobody(retraction):
    party = playing(5)
    cheat = party.peers[3]
    for gone in (3, 4):
        party.isolate(gone)
    for voter in party.peers[:3]:
        voter.wanted_out = (4,)
        voter.propose()
        party.flush(voter.me)
    settle(party)
    tell(party, 3, forge(cheat, Say.VOTE, [[4], 0]), [0])
    late = cheat.ledger.position._replace(height=999) if retraction is Say.LEAVE else None
    tell(party, 3, forge(cheat, retraction, [[4], 0], position=late), [1, 2])
    for voter in party.peers[:3]:
        voter.wanted_out = (3, 4)
    party.run()
    party.assert_one_result([0, 1, 2])


def test_a_peer_cannot_use_up_the_ballots_against_itself():
    party = playing(3)
    for attempt in range(voting.MAX_PER_PEER):
        tell(party, 0, forge(party.peers[0], Say.VOTE, [[0], attempt]))
    assert not party.peers[1].loose()


def test_a_peer_that_is_out_cannot_veto():
    party = playing(4)
    party.peers[3].leave()
    party.run_to_move(3)
    assert party.peers[0].ledger.table.gone == {3: "left"}
    position = party.peers[0].ledger.position
    tell(party, 3, forge(party.peers[3], Say.VETO, [[2], 0], position=position))
    assert Say.VETO not in {statement.kind for statement in party.peers[0].loose()}


def test_two_different_last_moves_still_give_one_result():
    party, cheat = at_a_decision(
        lambda view: is_active(view) and moves_of(view), rules=small_rules(turn_limit=1)
    )
    honest = [peer.me for peer in party.peers if peer is not cheat]
    for receiver, move in zip(honest, moves_of(cheat.view(seat_of(cheat))), strict=False):
        data = forge(cheat, Say.ACT, honest_payload(party, cheat, move), rank_of(cheat))
        tell(party, cheat.me, data, [receiver])
    assert_caught(party, cheat, "different things")


def test_a_vote_after_the_last_move_changes_nothing():
    party = Party(3, small_rules(turn_limit=1))
    party.run(lambda: party.peers[0].ledger.step is None)
    honest = party.peers[0]
    end = honest.ledger.position
    for cheat in party.peers[1:]:
        tell(party, cheat.me, forge(cheat, Say.VOTE, [[0], 0], position=end), [0])
    assert honest.work()
    assert (honest.ledger.position, honest.seated) == (end, True)
