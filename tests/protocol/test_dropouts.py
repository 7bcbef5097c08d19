"""Crashes, leaves and votes."""

import pytest

from p2pspite.crypto.group import encode_scalar
from p2pspite.packing import Malformed
from p2pspite.protocol.acting import Act
from p2pspite.protocol.statements import Say, read
from p2pspite.rules.cards import FACE, is_open
from tests.protocol.cheating import (
    ROOMY,
    about_to_win,
    at_a_decision,
    forge,
    passes_ahead_of,
    playing,
    seat_of,
    settle,
    stalled_at,
    tell,
)
from tests.protocol.party import Party, small_rules
from tests.protocol.simulator import simulate


def vote_off(party, voters, unwanted):
    for voter in voters:
        party.peers[voter].wanted_out = tuple(unwanted)


def pause(party):
    for node in party.nodes:
        node.policy = None


@pytest.mark.parametrize("seed", range(24))
def test_a_schedule_of_faults(seed):
    assert simulate(seed)["schedules"] == 1


def test_a_restart_after_every_signature_sends_the_same_bytes_again():
    party = Party(2, small_rules(turn_limit=3))
    while not all(peer.final for peer in party.peers):
        for index in (0, 1):
            if party.nudge(index):
                party.flush(index)
                hand = party.peers[index].own_faces().items()
                party.restart(index)
                assert party.peers[index].own_faces().items() <= hand
                party.rejoin(index)
            for _ in range(3):
                party.flush(0), party.flush(1)
                settle(party)
        for peer in party.peers:
            if isinstance(peer.ledger.step, Act) and peer.asked() is not None:
                peer.act(peer.view(peer.asked()).legal[0])
    assert not any(peer.cheats for peer in party.peers)
    assert party.audit(0).finished


def test_a_third_peer_relays_for_two_who_are_cut_off():
    party = Party(3)
    party.cut(0, 2)
    party.run()
    party.assert_one_result()
    assert not any({sender, receiver} == {0, 2} for sender, receiver, _ in party.sent)
    assert party.nodes[0].gossip.reachable() == {0, 1, 2}


@pytest.mark.parametrize("kind", [Say.SHUFFLE, Say.SHARES, None])
def test_leaving_costs_the_rest_no_new_deal(kind):
    party = stalled_at(kind, rules=ROOMY) if kind else playing(3)
    party.peers[0].leave()
    party.flush(0)
    settle(party)
    party.isolate(0)
    party.run()
    party.assert_one_result([1, 2])
    found = party.audit(1)
    assert (found.finished, found.ledger.position.epoch) == (True, 0)
    assert found.ledger.table.gone == {0: "left"}


def test_the_last_player_left_wins_by_forfeit_and_bots_go_with_their_peer():
    party = playing(2, bots=["bot"])
    party.peers[0].leave()
    party.run()
    assert party.peers[1].final
    assert party.peers[1].ledger.table.result == (seat_of(party.peers[1]), "forfeit")


def test_everyone_leaving_at_once_is_no_crash():
    party = stalled_at(Say.SHARES, size=2, cheats=(0, 1))
    for peer in party.peers:
        peer.leave()
    party.run()
    assert party.audit(0).ledger.table.result == (None, "abandoned")


def test_a_leave_without_its_key_is_a_drop_out():
    party = playing(3)
    party.peers[0].has_left = True
    tell(party, 0, forge(party.peers[0], Say.LEAVE, encode_scalar(5)))
    party.isolate(0)
    party.run()
    assert not party.peers[1].ledger.table.gone
    vote_off(party, [1, 2], [0])
    party.run()
    assert party.audit(1).ledger.table.gone == {0: "removed"}


@pytest.mark.parametrize(("size", "lost"), [(3, [0]), (5, [0, 3])])
def test_after_a_vote_hands_change_and_everything_public_stays(size, lost):
    party = playing(size)
    pause(party)
    stay = [n for n in range(size) if n not in lost]
    before = party.peers[stay[0]].ledger.table.game.copy()
    for peer in lost:
        party.isolate(peer)
    vote_off(party, stay, lost)
    party.run()
    table = party.peers[stay[0]].ledger.table
    assert (table.members, table.game.builds) == (tuple(stay), before.builds)
    for seat in table.game.playing:
        assert table.game.stores[seat] == before.stores[seat]
        assert table.game.stacks[seat][0] == before.stacks[seat][0]
        assert len(table.game.stacks[seat]) == len(before.stacks[seat])
        assert not {card for card in before.hands[seat] if not is_open(card)} & set(
            table.game.hands[seat]
        )
    keys = {n: party.peers[n].secret.x for n in stay}
    faces = [card & FACE or table.dealer.peek(card >> 6, keys) for card in table.game.cards()]
    assert [faces.count(face) for face in (1, 2, 3, 4, 5, 15)] == [7, 7, 7, 7, 7, 1]


@pytest.mark.parametrize("kind", [Say.AGREE, Say.REVEAL, Say.SHUFFLE, Say.SHARES])
def test_a_peer_who_vanishes_during_the_deal_is_voted_off(kind):
    party = stalled_at(kind)
    party.isolate(0)
    vote_off(party, [1, 2], [0])
    party.run()
    party.assert_one_result([1, 2])
    assert party.audit(2).finished


@pytest.mark.parametrize(
    ("size", "bots", "voters", "unwanted"),
    [(2, [], [0], [1]), (4, [], [0, 1], [2, 3]), (3, ["a", "b"], [0], [1, 2])],
)
def test_a_minority_removes_nobody(size, bots, voters, unwanted):
    party = playing(size, bots=bots)
    target = party.peers[unwanted[0]]
    votes = [forge(party.peers[voter], Say.VOTE, [unwanted, 0]) for voter in voters]
    for vote in votes:
        tell(party, voters[0], vote, [target.me])
    assert not target.ledger.table.gone
    with pytest.raises(Malformed):
        target.ledger.append([read(party.opening, vote) for vote in votes])


def test_a_certificate_needs_every_other_peer_on_one_ballot_at_the_head():
    party = playing(4)
    ledger = party.peers[3].ledger

    def votes(kind=Say.VOTE, attempt=0, position=None):
        signed = (forge(peer, kind, [[3], attempt], position=position) for peer in party.peers[:3])
        return [read(party.opening, data) for data in signed]

    for entry in (
        votes()[:2],
        [*votes()[:2], votes(attempt=1)[2]],
        [*votes()[:2], votes(Say.VETO)[2]],
        votes(position=ledger.marks[-2].position),
    ):
        with pytest.raises(Malformed):
            ledger.append(entry)
    ledger.append(votes())
    assert ledger.table.gone == {3: "removed"}


def test_a_vote_that_another_does_not_share_is_vetoed_and_play_goes_on():
    party = playing(3)
    party.peers[0].wanted_out = (2,)
    party.peers[0].propose()
    party.peers[0].wanted_out = ()
    assert party.peers[0].frozen
    assert not party.peers[0].may_play
    party.run()
    party.assert_one_result()
    assert not party.peers[0].ledger.table.gone


def test_a_voter_cannot_veto_and_then_vote_to_turn_the_game_back():
    party = playing(3)
    honest, cheat = party.peers[:2]
    late_vote = forge(cheat, Say.VOTE, [[2], 0])
    honest.wanted_out = (2,)
    honest.propose()
    honest.wanted_out = ()
    party.run_to_move(6)
    before = honest.ledger.position
    tell(party, 1, late_vote, [0])
    assert honest.ledger.position == before
    assert "signed and vetoed" in honest.cheats[1].deed


@pytest.mark.parametrize("votes_cast", [0, 1, 2])
def test_a_winning_move_that_races_a_vote_gives_one_result(votes_cast):
    party, winner = at_a_decision(about_to_win)
    passes_ahead_of(party, winner)
    voters = [peer.me for peer in party.peers if peer is not winner]
    party.isolate(winner.me)
    winner.act(next(m for m in winner.view(seat_of(winner)).legal if str(m).startswith("play up")))
    winner.work()
    assert winner.ledger.table.result
    assert not winner.final
    for voter in voters[:votes_cast]:
        party.peers[voter].wanted_out = (winner.me,)
        party.peers[voter].propose()
    tell(party, winner.me, winner.ledger.entries[-1][-1].data)
    party.rejoin(winner.me)
    party.run()
    party.assert_one_result(voters)
    assert winner.seated == (votes_cast < 2)
    assert not winner.final or winner.ledger.position == party.peers[voters[0]].ledger.position
    assert all(party.audit(voter).finished for voter in voters)


def test_a_voter_who_dies_in_mid_vote_is_voted_off_too():
    party = playing(5)
    party.isolate(4)
    for voter in (0, 1, 2):
        party.peers[voter].wanted_out = (4,)
        party.peers[voter].propose()
    party.isolate(3)
    vote_off(party, [0, 1, 2], [3, 4])
    party.run()
    party.assert_one_result([0, 1, 2])


def test_a_voter_who_alone_saw_the_first_vote_carried_learns_that_it_is_out():
    party = playing(5)
    party.isolate(4)
    for voter in (0, 1, 2):
        party.peers[voter].wanted_out = (4,)
        party.peers[voter].propose()
        party.flush(voter)
    settle(party)
    party.isolate(3)
    vote_off(party, [3], [4])
    party.run()
    assert party.peers[3].ledger.table.gone == {4: "removed"}
    vote_off(party, [0, 1, 2], [3, 4])
    party.run()
    party.rejoin(3)
    party.run()
    party.assert_one_result([0, 1, 2])
    assert not party.peers[3].seated


def test_a_leave_that_waits_behind_a_lost_peer_does_not_block_the_vote():
    party = playing(5)
    lost, *_, leaver = (slot.peer for slot in party.peers[0].ledger.step.slots)
    party.isolate(lost)
    party.peers[leaver].leave()
    party.flush(leaver)
    settle(party)
    party.isolate(leaver)
    stay = [n for n in range(5) if n not in (lost, leaver)]
    vote_off(party, stay, [lost])
    party.run()
    party.assert_one_result(stay)


def test_a_leaver_whose_journal_is_torn_never_plays_on():
    party = playing(3)
    party.peers[0].leave()
    party.flush(0)
    disk = party.nodes[0].disk
    del disk[max(n for n, record in enumerate(disk) if record[0] == "signed") + 1 :]
    party.restart(0)
    assert not party.peers[0].seated
