"""Cheats that aim at a hidden card, a free deal, a second result or a stuck table."""

import pytest

from harness.protocol.cheating import (
    NO_SPITES,
    about_to_win,
    active_peer,
    assert_caught,
    at_a_decision,
    drop_out,
    entries_of,
    forge,
    forge_leave,
    forge_restart,
    forge_vote,
    honest_payload,
    is_active,
    moves_of,
    passes_ahead_of,
    paused,
    play_on,
    position_after,
    rank_of,
    seat_of,
    settle,
    show,
    tell,
    winning_move,
)
from harness.protocol.party import eager, small_rules
from p2pspite.common.packing import Malformed
from p2pspite.crypto.ciphertexts import face_of, strip
from p2pspite.crypto.shares import share
from p2pspite.protocol import commands as do
from p2pspite.protocol.log.closings import chain_of
from p2pspite.protocol.log.heads import data_of
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.replica.waiting import IDLE_FOR_GOOD
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.statements import Say, read
from p2pspite.rules import Kind, Zone


def hand_plays(view):
    return [m for m in view.legal if m.kind is Kind.PLAY and m.source.zone is Zone.HAND]


def forge_move(party, peer, move):
    """The entry that the move makes."""
    data = forge(peer, Say.ACT, honest_payload(party, peer, move), rank_of(peer))
    return [*data_of(peer.pool.filled()), data]


def vote_of(peer):
    return peer.replica.dropouts.votes[peer.me].statement.data


@pytest.mark.parametrize("size", [3, 5])
@pytest.mark.parametrize("is_vouched", [False, True])
def test_a_move_swapped_for_a_leave_shows_nobody_a_card(size, is_vouched):
    """It plays its last card, takes the honest shares for its refill, and then says it left."""
    changes = {"stack_size": 4, "turn_limit": 30, "complete_at": 9, "opening_hand": 1}
    rules = small_rules(deck={"numbers": 12}, wild_never=[1], **changes)
    party, puppet = at_a_decision(
        lambda view: is_active(view) and len(view.hand) == 1 and hand_plays(view), size, rules=rules
    )
    friend = party.peers[puppet.ledger.table.seats[(seat_of(puppet) + 2) % size].peer]
    honest = [peer for peer in party.peers if peer not in (puppet, friend)]
    for peer in party.peers:
        peer.policy = None
    *passes, played = forge_move(party, puppet, hand_plays(puppet.view(seat_of(puppet)))[0])
    fork, dealer, rank = puppet.ledger.position, puppet.ledger.table.dealer, rank_of(puppet)
    leaves = (forge_leave(puppet, rank, fork._replace(parent=n.to_bytes(32))) for n in range(9999))
    best = position_after(fork, [*passes, played])
    leave = next(each for each in leaves if position_after(fork, [*passes, each]) > best)
    drop_out(party, puppet.me)
    friend.is_mute = True  # it holds its share back, so that the branch stays short
    tell(party, puppet.me, played)
    party.run()
    given = [said for said in friend.pool.current.values() if said.kind is Say.SHARES]
    assert len(given) == len(honest)
    learnt = {}
    for n, card in enumerate(given[0].payload[0]):
        shares = [said.payload[1][n] for said in given]
        shares += [share(peer.secret.x, dealer.ciphers[card]) for peer in (puppet, friend)]
        learnt[card] = face_of(strip(dealer.ciphers[card], shares))
    assert learnt

    logs = [entries_of(peer) for peer in honest]
    for peer in honest:
        show(party, friend.me, peer.me, fork, [*passes, leave])
    if is_vouched:
        tell(
            party,
            friend.me,
            forge(friend, Say.STUCK, None, 0, position_after(fork, [*passes, leave])),
        )
    assert [entries_of(peer) for peer in honest] == logs
    friend.is_mute = is_vouched
    party.run()
    for peer in honest:
        assert puppet.me in peer.cheats
        assert peer.ledger.position.epoch == 1 or peer.status is not Status.PLAYING
        assert not learnt.keys() & peer.own_faces().keys()
    assert is_vouched or all(peer.ledger.position.epoch == 1 for peer in honest)


def test_a_fork_by_one_who_has_left_is_healed_with_nobody_else_put_out():
    party, cheat = at_a_decision(lambda view: is_active(view) and moves_of(view), size=4)
    one, other, third = (peer for peer in party.peers if peer is not cheat)
    *_, played = forge_move(party, cheat, moves_of(cheat.view(seat_of(cheat)))[0])
    for peer in party.peers:
        peer.policy = None
        party.isolate(peer.me)
    cheat.is_mute = True
    tell(party, cheat.me, played, [one.me])
    tell(party, cheat.me, forge_leave(cheat, 3), [other.me, third.me])
    party.connect(other.me, third.me)
    party.run()
    assert one.ledger.head.members != other.ledger.head.members
    party.connect(one.me, other.me)
    play_on(party)
    party.assert_one_result([one.me, other.me, third.me])
    found = party.audit(one.me)
    assert (list(found.cheats), list(found.ledger.table.gone)) == ([cheat.me], [cheat.me])


@pytest.mark.parametrize("size", [2, 3])
def test_a_vote_for_a_head_that_is_yet_to_come_costs_an_honest_peer_nothing(size):
    party, cheat = at_a_decision(is_active, size=size)
    victim = next(peer for peer in party.peers if peer is not cheat)
    entry = forge_move(party, cheat, move := cheat.view(seat_of(cheat)).legal[0])
    ahead = position_after(cheat.ledger.position, entry)
    written = len(victim.disk)
    tell(party, cheat.me, forge_vote(cheat, [], position=ahead), [victim.me])
    assert not victim.work() and len(victim.disk) == written
    tell(party, cheat.me, entry[-1])
    assert victim.ledger.position == ahead and str(move) in str(entries_of(victim)[-1][-1].payload)
    assert sum(victim.work() for _ in range(50)) <= 1
    assert victim.status is Status.PLAYING


def test_a_friend_who_keeps_a_proven_cheat_seated_is_the_one_who_can_be_voted_off():
    party = paused(5)
    thinker = active_peer(party).me
    cheat, friend, *others = (n for n in range(5) if n != thinker)
    tell(party, cheat, forge(party.peers[cheat], Say.COMMIT, b"x"))
    party.peers[cheat].is_mute = party.peers[friend].is_mute = True
    party.wait(IDLE_FOR_GOOD)
    for n in (thinker, *others):
        assert (party.peers[n].status, party.peers[n].now.awaited) == (Status.HALTED, {friend})
    party.vote([thinker, *others], [friend])
    play_on(party)
    party.assert_one_result([thinker, *others])
    assert party.peers[thinker].ledger.table.gone == {cheat: "removed", friend: "removed"}


def test_a_friend_cannot_dodge_by_voting_against_an_honest_peer_too():
    party = paused(5)
    tell(party, 0, forge(party.peers[0], Say.COMMIT, b"x"))
    party.peers[0].is_mute = party.peers[1].is_mute = True
    tell(party, 1, forge_vote(party.peers[1], [0, 2]))
    for peer in party.peers[2:]:
        peer.do(do.VoteByItself(True))
    party.wait(IDLE_FOR_GOOD)
    assert party.peers[2].ledger.table.gone == {0: "removed", 1: "removed"}


def test_a_flood_of_votes_takes_nothing_from_an_honest_peers_own():
    party = paused(3)
    drop_out(party, 2)
    for count in range(300):
        tell(party, 2, forge_vote(party.peers[2], [count % 2], count % 7, count=count))
    party.vote([0, 1], [2])
    play_on(party)
    party.assert_one_result([0, 1])


def with_a_vote_saved_up(size, out):
    """All but peer 0 have voted against `out`, who are then back. Gives the head and the votes."""
    party = paused(size)
    for peer in out:
        party.isolate(peer)
    voters = [n for n in range(1, size) if n not in out]
    party.vote(voters, out)
    party.run()
    votes = [forge_vote(party.peers[0], out), *(vote_of(party.peers[n]) for n in voters)]
    for peer in out:
        party.rejoin(peer)
    party.run()
    return party, party.peers[0].ledger.position, votes


def move_on(party, entries=6):
    for peer in party.peers:
        peer.policy = lambda view, _: view.legal[0] if view.phase == "react" else view.legal[-1]
    assert party.run_to_move(entries)
    settle(party)


def test_a_vote_cannot_be_saved_up_and_spent_later():
    party, position, votes = with_a_vote_saved_up(3, [2])
    move_on(party)
    played = entries_of(party.peers[1])[:-1]
    tell(party, 0, forge_restart(party.peers[0], [2], votes, position=position))
    assert_caught(party, party.peers[0], "a point that they had played past")
    assert entries_of(party.peers[1])[: len(played)] == played


def test_playing_on_after_a_restart_is_a_cheat_in_that_order_too():
    party, position, votes = with_a_vote_saved_up(3, [2])
    cheat, witness = party.peers[0], party.peers[2]
    tell(party, 0, forge_restart(cheat, [2], votes), [2])
    assert witness.status is Status.HALTED and not witness.cheats
    later = position._replace(height=position.height + 1, parent=bytes(32))
    tell(party, 0, forge(cheat, Say.ACT, None, position=later), [2])
    assert "played past" in witness.cheats[0].deed


def test_a_vote_of_the_last_epoch_throws_nobody_out():
    party, position, votes = with_a_vote_saved_up(5, [3, 4])
    drop_out(party, 4)
    party.vote([0, 1, 2, 3], [4])
    party.run()
    victim = party.peers[3]
    assert victim.ledger.table.gone == {4: "removed"}
    for data in (*votes, forge_restart(party.peers[0], [3, 4], votes, position=position)):
        tell(party, 0, data, [3])
    assert (victim.status, victim.ledger.table.gone) == (Status.PLAYING, {4: "removed"})


def test_a_restart_by_one_who_has_left_is_no_grounds_for_a_friend():
    party, position, votes = with_a_vote_saved_up(5, [4])
    party.peers[0].leave()
    party.flush(0)
    settle(party)
    drop_out(party, 0)
    move_on(party, 3)
    assert party.peers[1].ledger.table.gone == {0: "left"}
    first = forge_restart(party.peers[0], [4], votes, position=position)
    tell(party, 1, forge_restart(party.peers[1], [4], [first]), [2])
    assert "no longer at the table" in party.peers[2].cheats[1].deed


@pytest.mark.parametrize(
    ("fault", "deed"),
    [
        ("no grounds", "lacks the vote"),
        ("a vote short", "lacks the vote"),
        ("another list", "lacks the vote"),
        ("another round", "a vote for something else"),
        ("another head", "a vote for something else"),
        ("a vote taken back", "a vote for something else"),
        ("not a vote", "in place of `vote`"),
        ("a forged vote", "signature does not hold"),
        ("an unreadable vote", "cannot be read"),
        ("a padded vote", "too long"),
        ("a minority", "one of a majority"),
        ("its own removal", "one of a majority"),
        ("a list out of order", "not in order"),
        ("follows another round", "another round"),
        ("follows one without grounds", "lacks the vote"),
        ("follows one who is out", "one of a majority"),
        ("a misshapen leave", "wrong shape"),
    ],
)
def test_a_restart_without_grounds_proves_a_cheat(fault, deed):
    party, position, votes = with_a_vote_saved_up(4, [3])
    cheat, before = party.peers[0], party.peers[0].ledger.head.before.position

    def with_own(vote):
        return forge_restart(cheat, [3], [vote, *votes[1:]])

    padded = forge(cheat, Say.VOTE, [1, 0, [3], [3], bytes(300)])
    data = {
        "no grounds": lambda: forge_restart(cheat, [3], []),
        "a vote short": lambda: forge_restart(cheat, [3], votes[:2]),
        "another list": lambda: forge_restart(cheat, [], votes),
        "another round": lambda: forge_restart(cheat, [3], votes, round=2),
        "another head": lambda: with_own(forge_vote(cheat, [3], position=before)),
        "a vote taken back": lambda: with_own(forge(cheat, Say.VOTE, [2, 0, None, [3]])),
        "not a vote": lambda: with_own(forge(cheat, Say.CHAT, [1, "yes"])),
        "a forged vote": lambda: with_own(votes[0][:-64] + bytes(64)),
        "an unreadable vote": lambda: with_own(forge(cheat, Say.VETO, None)),
        "a padded vote": lambda: with_own(padded),
        "a minority": lambda: forge_restart(cheat, [1, 2, 3], [forge_vote(cheat, [1, 2, 3])]),
        "its own removal": lambda: forge_restart(
            cheat, [0], [forge_restart(party.peers[1], [3], votes)]
        ),
        "a list out of order": lambda: forge_restart(cheat, [3, 3], votes),
        "follows another round": lambda: forge_restart(cheat, [3], [with_own(votes[0])], round=2),
        "follows one without grounds": lambda: forge_restart(
            cheat, [3], [forge_restart(cheat, [3], [])]
        ),
        "follows one who is out": lambda: forge_restart(
            cheat, [3], [forge_restart(party.peers[3], [3], votes)]
        ),
        "a misshapen leave": lambda: forge_restart(
            cheat, [3], votes, leaves=[forge(cheat, Say.LEAVE, 1)]
        ),
    }[fault]()
    tell(party, 0, data, [1])
    assert party.peers[1].ledger.position == position
    for peer in party.peers:
        peer.policy = lambda view, _: view.legal[-1]
    assert_caught(party, cheat, deed)


def test_two_restarts_for_one_plan_prove_a_cheat():
    party, _, votes = with_a_vote_saved_up(3, [2])
    for hashed in (bytes(32), bytes([1]) * 32):
        tell(party, 0, forge_restart(party.peers[0], [2], votes, hashed=hashed), [2])
    assert "different things" in party.peers[2].cheats[0].deed


def test_the_log_takes_only_the_same_restart_from_all_of_a_majority():
    party = paused(4)
    head = party.peers[3].ledger.head

    def restarts(out=(3,), signers=3, **options):
        signed = (forge_restart(peer, out, [], **options) for peer in party.peers[:signers])
        return [read(party.opening, data) for data in signed]

    for entry in (
        restarts(signers=2),
        restarts(out=(2, 3), signers=2),
        restarts()[::-1],
        [*restarts()[:2], restarts(round=2)[2]],
        [*restarts()[:2], read(party.opening, forge_vote(party.peers[2], [3]))],
        restarts(round=0),
        restarts(out=(3, 5)),
        restarts(position=head.before.position),
    ):
        with pytest.raises(Malformed):
            Ledger(party.opening, head).append(entry)
    (ledger := Ledger(party.opening, head)).append(restarts())
    assert ledger.table.gone == {3: "removed"}


def test_two_peers_have_no_restarts_even_after_a_leave():
    party = paused(2)
    one, other = party.peers
    leave = forge_leave(other, has_key=False)
    restart = forge_restart(one, [], [forge_vote(one, [])], leaves=[leave])
    with pytest.raises(Malformed, match="there can be none"):
        one.ledger.append([read(party.opening, restart)])


@pytest.mark.parametrize("misuse", ["another's slot", "too early", "another epoch"])
def test_a_relay_cannot_put_a_leave_where_its_author_did_not(misuse):
    party = paused(3)
    ledger = party.peers[0].ledger
    leaver = party.peers[ledger.step.slots[misuse == "another's slot"].peer]
    changes = {"too early": {"height": 999}, "another epoch": {"epoch": 1}}.get(misuse, {})
    leave = forge_leave(leaver, position=ledger.position._replace(**changes))
    with pytest.raises(Malformed):
        ledger.append([read(party.opening, leave)])
    assert not ledger.table.gone


def test_a_late_vote_does_not_undo_a_countersigned_result():
    party, winner = at_a_decision(about_to_win, rules=NO_SPITES)
    voter, cheat = (peer for peer in party.peers if peer is not winner)
    cheat.is_mute, winner.policy = True, None
    party.vote([voter.me], [winner.me])
    party.run()
    votes = sorted([vote_of(voter), forge_vote(cheat, [winner.me])])
    restart = forge_restart(cheat, [winner.me], votes)
    party.isolate(cheat.me)
    winner.act(winning_move(winner))
    party.flush(winner.me)
    settle(party)
    assert voter.work() and voter.is_over
    for data in (*votes, restart):
        tell(party, cheat.me, data, [voter.me])
    party.run()
    party.assert_one_result([winner.me, voter.me])
    assert voter.now.result.winner == seat_of(winner) and voter.now.is_confirmed


def test_a_proven_cheat_does_not_win_by_sending_its_move_as_log():
    party, cheat = at_a_decision(about_to_win, size=2, rules=NO_SPITES)
    honest = party.peers[1 - cheat.me]
    tell(party, cheat.me, forge(cheat, Say.COMMIT, b"x"))
    entry = forge_move(party, cheat, winning_move(cheat))
    show(party, cheat.me, honest.me, honest.ledger.position, entry)
    tell(party, cheat.me, entry[-1])
    assert not honest.work() and honest.status is Status.DEADLOCKED
    found = party.audit(honest.me)
    assert (found.is_finished, found.fatal.culprit) == (False, cheat.me)


def test_a_proven_cheat_does_not_win_through_a_friend_who_only_passes_its_move_on():
    party, cheat = at_a_decision(about_to_win, size=4, rules=NO_SPITES)
    friend, *honest = (peer for peer in party.peers if peer is not cheat)
    tell(party, cheat.me, forge(cheat, Say.COMMIT, b"x"))
    entry = forge_move(party, cheat, winning_move(cheat))
    for peer in honest:
        show(party, friend.me, peer.me, peer.ledger.position, entry)
    assert_caught(party, cheat, "was due")
    assert honest[0].now.result.winner != seat_of(cheat)


def two_last_moves(size):
    """A party whose last mover has shown one move to one honest peer, and another to the rest."""
    rules = small_rules(turn_limit=1, deck={"numbers": 4})
    party, cheat = at_a_decision(lambda v: is_active(v) and len(moves_of(v)) > 1, size, rules=rules)
    honest = [peer for peer in party.peers if peer is not cheat]
    one, other = (forge_move(party, cheat, m) for m in moves_of(cheat.view(seat_of(cheat)))[:2])
    drop_out(party, cheat.me)
    for peer in honest:
        tell(party, cheat.me, (one if peer is honest[0] else other)[-1], [peer.me])
    return party, cheat, honest


def test_two_confirmed_results_name_the_peer_that_signed_both(verify):
    party, cheat, honest = two_last_moves(3)
    party.isolate(honest[0].me)
    for peer in honest:
        tell(party, cheat.me, forge(cheat, Say.RESULT, [[]], 0, peer.ledger.position), [peer.me])
    party.run()
    status, said = verify(*(peer.record() for peer in honest), "--json")
    assert [(each["valid"], each["confirmed"]) for each in said["records"]] == [(True, True)] * 2
    assert (status, said["valid"]) == (1, False)
    assert said["conflicts"] == [{"files": said["files"], "culprit": seat_of(cheat)}]
    words = verify(*(peer.record() for peer in honest))[1]
    assert f"cannot both be true. {party.opening.name_of(cheat.me)} cheated" in words


def test_two_last_moves_name_their_maker_at_the_table_and_confirm_one_result_at_most():
    party, cheat, honest = two_last_moves(5)
    party.run()
    assert all(peer.is_over and list(peer.cheats) == [cheat.me] for peer in honest)
    assert [party.audit(peer.me).is_confirmed for peer in honest] == [False, True, True, True]


def test_a_leave_and_a_countersignature_prove_a_cheat():
    party = paused(3)
    play_on(party)
    late = party.peers[0].ledger.position
    tell(party, 0, forge_leave(party.peers[0], position=late))
    assert "two different ends" in party.peers[1].cheats[0].deed
    assert party.audit(1).is_confirmed


def test_a_closing_that_names_an_honest_peer_is_not_taken():
    party = paused(3)
    tell(party, 0, forge(party.peers[0], Say.LEAVE, [None, [1]]))
    drop_out(party, 0)
    party.run()
    assert not party.peers[2].now.leaving and not party.audit(2).cheats


def test_a_proof_on_a_branch_that_lost_stays_in_the_record_and_the_journal():
    party, cheat = at_a_decision(lambda view: is_active(view) and moves_of(view))
    witness, other = (peer for peer in party.peers if peer is not cheat)
    fork, entry = (
        cheat.ledger.position,
        forge_move(party, cheat, moves_of(cheat.view(seat_of(cheat)))[0]),
    )
    drop_out(party, cheat.me)
    tell(party, cheat.me, entry[-1], [witness.me])
    tell(
        party, cheat.me, forge(cheat, Say.COMMIT, b"", 0, position_after(fork, entry)), [witness.me]
    )
    assert_caught(party, cheat, "was due")
    assert entries_of(other)[fork.height][0].kind is Say.RESTART
    party.restart(other.me)
    assert list(party.audit(other.me).cheats) == [cheat.me]


def test_signing_on_two_branches_proves_a_cheat():
    party, cheat = at_a_decision(
        lambda v: is_active(v) and len(moves_of(v)) > 1, size=5, rules=NO_SPITES
    )
    friend, witness, *_ = (peer for peer in party.peers if peer is not cheat)
    moves, fork = moves_of(cheat.view(seat_of(cheat))), cheat.ledger.position
    regret = forge_move(party, cheat, moves[1])
    cheat.act(moves[0])
    party.run_to_move(3)
    head = witness.ledger.head
    show(party, friend.me, witness.me, fork, regret)
    tell(
        party,
        friend.me,
        forge(friend, Say.STUCK, None, 0, position_after(fork, regret)),
        [witness.me],
    )
    assert "two branches" in witness.cheats[friend.me].deed
    assert witness.ledger.head is head
    assert sorted(party.audit(witness.me).cheats) == sorted([cheat.me, friend.me])


def with_a_late_win():
    """Five peers. One makes its winning move while cut off, and the rest vote it off."""
    party, winner = at_a_decision(
        about_to_win, size=5, rules=small_rules(deck={"numbers": 6}, turn_limit=9)
    )
    passes_ahead_of(party, winner)
    fork, rest = winner.ledger.position, [peer for peer in party.peers if peer is not winner]
    drop_out(party, winner.me)
    entry = forge_move(party, winner, winning_move(winner))
    for peer in rest:
        peer.policy = None
    party.vote([peer.me for peer in rest], [winner.me])
    return party, rest, fork, entry


@pytest.mark.parametrize("quotes_the_winner", [False, True])
def test_a_result_cannot_be_saved_up_while_the_table_plays_on(quotes_the_winner):
    party, (cheat, *honest), fork, entry = with_a_late_win()
    party.run()
    for peer in honest:
        show(party, cheat.me, peer.me, fork, entry)
    winner, end = party.peers[entry[-1][0]], position_after(fork, entry)
    follows = forge(winner, Say.RESULT, [[]], 0, end) if quotes_the_winner else None
    tell(party, cheat.me, forge(cheat, Say.RESULT, [[], follows], 0, end))
    drop_out(party, cheat.me)
    party.run()
    assert [(p.status, p.ledger.position.epoch) for p in honest] == [(Status.PLAYING, 1)] * 3
    party.vote([peer.me for peer in honest], [cheat.me])
    play_on(party)
    party.assert_one_result([peer.me for peer in honest])
    assert honest[0].is_confirmed and honest[0].ledger.position.epoch == 2


def test_if_one_honest_peer_follows_a_late_result_all_do_even_once_its_source_is_caught():
    party, (cheat, first, *others), fork, entry = with_a_late_win()
    first.stalls_at = Say.REVEAL
    party.run()
    reveal = forge(first, Say.REVEAL, first.ledger.step.payload(first.me, first.secret))
    party.isolate(first.me)
    tell(party, first.me, reveal, [peer.me for peer in (cheat, *others)])
    assert others[0].ledger.head.height == first.ledger.head.height + 1
    drop_out(party, cheat.me)
    tell(party, cheat.me, forge(cheat, Say.VETO, None), [peer.me for peer in others])
    show(party, cheat.me, first.me, fork, entry)
    tell(
        party, cheat.me, forge(cheat, Say.RESULT, [[]], 0, position_after(fork, entry)), [first.me]
    )
    first.stalls_at = None
    assert first.work() and first.is_over
    party.connect(first.me, others[0].me)
    for peer in others:
        peer.is_mute = True
    party.run()
    for peer in others:
        peer.is_mute = False
    party.run()
    party.assert_one_result([peer.me for peer in (first, *others)])


def test_a_countersignature_quotes_only_other_peers_for_the_same_result():
    one, other, _ = (party := paused(3)).peers

    def chain(peer, follows):
        return chain_of(party.opening, read(party.opening, forge(peer, Say.RESULT, [[], follows])))

    own = forge(one, Say.RESULT, [[]])
    assert (chain(one, None), chain(other, own)) == ((0,), (1, 0))
    for peer, follows in (
        (one, own),
        (other, forge(one, Say.RESULT, [[]], 0, one.ledger.head.before.position)),
    ):
        with pytest.raises(Malformed):
            chain(peer, follows)


def test_those_who_were_voted_off_cannot_come_back_on_the_strength_of_later_leaves():
    party = paused(5)
    before = party.peers[0].ledger.position
    drop_out(party, 3, 4)
    party.vote([0, 1, 2], [3, 4])
    party.run()
    leaves = [forge_leave(peer) for peer in party.peers[:2]]
    entry = [forge_restart(p, [2], [], 9, before, leaves) for p in party.peers[3:]]
    assert not show(party, 3, 2, before, entry)
    assert party.peers[2].status is Status.PLAYING


def restart_with_the_cheats(party):
    """Peer 0, cut off, votes 1 and 2 off with 3 and 4, who keep their own restarts back.

    Gives the two entries that they can then show: that epoch, and one without peer 0.
    """
    (voter, *_), cheats = party.peers[:3], party.peers[3:]
    fork = voter.ledger.position
    party.isolate(0)
    party.run()
    party.vote([0], [1, 2])
    for cheat in cheats:
        tell(party, cheat.me, forge_vote(cheat, [1, 2]), [0])
    party.run()
    (signed,) = (said.data for said in voter.replica.loose() if said.kind is Say.RESTART)
    for other in (1, 2):
        party.connect(0, other)
    party.run()
    first = [signed, *(forge_restart(cheat, [1, 2], [signed]) for cheat in cheats)]
    begun = position_after(fork, first)._replace(epoch=1)
    return fork, first, [forge_restart(cheat, [0], [], 3, begun) for cheat in cheats]


@pytest.mark.parametrize("round", [1, 2])
def test_those_who_were_voted_off_cannot_finish_an_old_restart_and_outbid_the_table(round):
    party = paused(5)
    drop_out(party, 3, 4)
    if round == 1:  # the others hear peer 0's vote, and start the same round without the cheats
        party.vote([0, 1, 2], [3, 4])
        party.peers[0].work()
        party.flush(0)
        settle(party)
    branch = restart_with_the_cheats(party)
    if round == 2:
        party.vote([0, 1, 2], [3, 4])
        party.run()
    for peer in party.peers[:3]:
        assert (peer.ledger.position.epoch, peer.ledger.head.members) == (round, (0, 1, 2))
        assert show(party, 3, peer.me, *branch)
        assert peer.replica.log.branches.last_shown(3).round == 3
    play_on(party)
    party.assert_one_result([0, 1, 2])
    assert party.peers[0].is_confirmed


def hears_nothing_after_its_restart(party, peer, round):
    party.run(lambda: peer.replica.outlook.round == round and peer.signer._stopped_below == round)
    party.flush(peer.me)
    party.wire = [item for item in party.wire if item[1] != peer.me]
    party.tamper = lambda sender, receiver, message: None if receiver == peer.me else message
    party.run()
    party.tamper = lambda sender, receiver, message: message


def test_a_peer_that_is_shown_such_a_branch_first_comes_back_to_its_own_table():
    party = paused(5)
    drop_out(party, 3, 4)
    branch = restart_with_the_cheats(party)
    party.vote([0, 1, 2], [3, 4])
    hears_nothing_after_its_restart(party, party.peers[2], round=2)
    show(party, 3, 2, *branch)
    assert party.peers[2].status is Status.REMOVED
    play_on(party)
    party.assert_one_result([0, 1, 2])


def test_a_chain_of_countersignatures_counts_for_those_who_are_an_epoch_further_on():
    rules = small_rules(second_deck={}, deck={"numbers": 9}, stack_size=1, max_players=6)
    party, winner = at_a_decision(about_to_win, size=6, rules=rules)
    one, other, *honest = rest = [peer for peer in party.peers if peer is not winner]
    fork, entry = winner.ledger.position, forge_move(party, winner, winning_move(winner))
    drop_out(party, winner.me)
    for peer in rest:
        peer.policy = None
    one.stalls_at = other.stalls_at = Say.SHUFFLE
    party.vote([peer.me for peer in rest], [winner.me])
    party.run()
    drop_out(party, one.me, other.me)
    party.vote([peer.me for peer in honest], [one.me, other.me])
    hears_nothing_after_its_restart(party, honest[0], round=2)
    end = position_after(fork, entry)
    show(party, one.me, honest[0].me, fork, entry)
    follows = forge(other, Say.RESULT, [[]], 0, end)
    tell(party, one.me, forge(one, Say.RESULT, [[], follows], 0, end), [honest[0].me])
    party.run()
    party.assert_one_result([peer.me for peer in honest])
    assert honest[1].ledger.position == end


def test_a_countersignature_still_counts_after_a_crash_when_its_signer_was_caught_later():
    party = paused(3)
    for peer in party.peers:
        peer.policy = lambda view, _: view.legal[0]
    party.run(lambda: party.peers[0].ledger.step is None)
    drop_out(party, 1, 2)
    honest = party.peers[0]
    party.run()
    for kind, payload in ((Say.RESULT, [[]]), (Say.VETO, None)):
        tell(party, 1, forge(party.peers[1], kind, payload, 0, honest.ledger.position), [0])
    party.restart(0)
    assert honest.is_confirmed and list(honest.cheats) == [1]


def test_a_majority_that_has_left_cannot_come_back_and_remove_those_who_play_on():
    party = paused(5)
    fork, leavers, stayers = party.peers[0].ledger.position, party.peers[2:], party.peers[:2]
    entry = [forge_restart(peer, [0, 1], []) for peer in leavers]
    for peer in leavers:
        peer.leave()
    for peer in stayers:
        peer.policy = eager
    party.run(lambda: all(peer.ledger.head.members == (0, 1) for peer in stayers))
    for peer in stayers:
        show(party, 2, peer.me, fork, entry)
        assert peer.status is Status.PLAYING
    party.run()
    party.assert_one_result([0, 1])


def test_a_resumed_peer_that_was_out_for_a_moment_still_waits_to_catch_up():
    party = paused(5)
    drop_out(party, 3, 4)
    branch = restart_with_the_cheats(party)
    party.vote([0, 1, 2], [3, 4])
    hears_nothing_after_its_restart(party, peer := party.peers[2], round=2)
    party.restart(2)
    show(party, 3, 2, *branch)
    assert peer.status is Status.REMOVED
    fork, own_table = branch[0], entries_of(party.peers[0])
    show(party, 3, 2, fork, *map(data_of, own_table[fork.height :]))
    assert peer.status is Status.CATCHING_UP


def test_epochs_built_by_those_who_are_out_are_not_journalled():
    party = paused(5)
    drop_out(party, 3, 4)
    fork, first, _ = restart_with_the_cheats(party)
    party.vote([0, 1, 2], [3, 4])
    party.run()
    peer, cheats = party.peers[0], party.peers[3:]
    party.connect(3, 0)
    show(party, 3, 0, fork, first)
    stored, loose = len(peer.disk), peer.replica.loose()
    tip, out = position_after(fork, first)._replace(epoch=1), [0]
    for round in range(3, 20):
        entry = [forge_restart(cheat, out, [b""], round, tip) for cheat in cheats]
        peer.clock += 2
        assert show(party, 3, 0, tip, entry)
        tip, out = position_after(tip, entry)._replace(epoch=round), []
        for cheat in cheats:
            assert tell(party, 3, forge(cheat, Say.STUCK, None, 0, tip), [0])
    assert peer.status is Status.PLAYING
    assert peer.replica.log.tree.find(tip.parent)
    assert (len(peer.disk), peer.replica.loose()) == (stored, loose)


def test_a_padded_stuck_is_not_kept_and_a_padded_restart_is_a_cheat():
    party = paused(3)
    peer, cheat = party.peers[0], party.peers[2]
    loose, here = peer.replica.loose(), peer.ledger.position
    tell(party, 2, forge(cheat, Say.STUCK, bytes(1000), 0, here), [0])
    assert peer.replica.loose() == loose
    tell(party, 2, forge_restart(cheat, [1], [bytes(9000)], 1, here), [0])
    assert "too long)" in peer.cheats[2].deed
