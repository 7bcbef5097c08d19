"""Cheats that aim to frame, split or stall the honest peers through votes and catching up."""

import pytest

from p2pspite.crypto.group import encode_scalar
from p2pspite.packing import Malformed
from p2pspite.protocol import voting
from p2pspite.protocol.statements import Say, read, sign, unsigned
from p2pspite.rules import Card, Move
from tests.protocol.cheating import (
    about_to_win,
    assert_caught,
    at_a_decision,
    forge,
    honest_payload,
    is_active,
    moves_of,
    passes_ahead_of,
    playing,
    rank_of,
    seat_of,
    settle,
    tell,
)
from tests.protocol.party import Party, small_rules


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
    votes = [forge(cheat, Say.VOTE, [[0], 0], position=end) for cheat in party.peers[1:]]
    with pytest.raises(Malformed):
        honest.ledger.append([read(party.opening, vote) for vote in votes])


@pytest.mark.parametrize("misuse", ["another's slot", "too early", "another epoch"])
def test_a_relay_cannot_put_a_leave_where_its_author_did_not(misuse):
    party = playing(3)
    ledger = party.peers[0].ledger
    leaver = party.peers[ledger.step.slots[misuse == "another's slot"].peer]
    changes = {"too early": {"height": 999}, "another epoch": {"epoch": 1}}.get(misuse, {})
    position = ledger.position._replace(**changes)
    leave = forge(leaver, Say.LEAVE, encode_scalar(leaver.secret.x), position=position)
    with pytest.raises(Malformed):
        ledger.append([read(party.opening, leave)])
    assert not ledger.table.gone


def test_a_voter_keeps_to_its_latest_ballot():
    party = playing(5)
    voter = party.peers[0]
    for unwanted in ((4,), (3, 4)):
        voter.wanted_out = unwanted
        voter.propose()
    assert voter.box.fresh_ballot(voter.ledger, (2,)) is None
    for other in party.peers[1:4]:
        tell(party, other.me, forge(other, Say.VOTE, [[4], 0]), [0])
    assert not voter.ledger.table.gone
    tell(party, 1, forge(party.peers[1], Say.VETO, [[3, 4], 0]), [0])
    assert voter.ledger.table.gone == {4: "removed"}


def test_a_frozen_peer_keeps_its_key_whoever_countersigns():
    party, winner = at_a_decision(about_to_win)
    passes_ahead_of(party, winner)
    frozen, other = (peer for peer in party.peers if peer is not winner)
    frozen.wanted_out = (winner.me,)
    frozen.propose()
    winner.act(next(m for m in winner.view(seat_of(winner)).legal if str(m).startswith("play up")))
    tell(party, winner.me, winner.ledger.entries[-1][-1].data)
    for signer in (winner, other):
        tell(party, signer.me, forge(signer, Say.RESULT, None), [frozen.me])
    assert frozen.ledger.table.result
    assert not frozen.work()


def test_a_statement_from_another_game_is_nobodys_word_in_this_one():
    party, elsewhere = Party(2), Party(2, small_rules(malice=False))
    assert party.identities[0].key == elsewhere.identities[0].key
    with pytest.raises(Malformed):
        tell(party, 1, forge(elsewhere.peers[0], Say.CHAT, [1, "I resign"]), [1])


@pytest.mark.parametrize("form", ["another rank", "a longer number"])
def test_a_vote_in_two_forms_does_not_split_the_honest_voters(form):
    party = Party(4, small_rules(deck={"numbers": 6}))
    assert party.run_to_move()
    party.isolate(3)

    def tamper(sender, receiver, message):
        if (sender, receiver, message[0]) == (2, 1, "say"):
            vote = read(party.opening, message[1])
            if (vote.kind, vote.author) == (Say.VOTE, 2):
                text = unsigned(2, Say.VOTE, vote.position, 1, vote.payload)
                if form == "a longer number":
                    text = vote.data[:-65] + b"\xcc\x00"
                return ["say", sign(party.opening, party.identities[2], text)]
        return message

    party.tamper = tamper
    for peer in party.peers[:3]:
        peer.wanted_out = (3,)
    party.run()
    party.assert_one_result([0, 1])
