"""Crashes, leaves and votes among honest peers."""

import pytest

from harness.protocol.cheating import (
    NO_SPITES,
    ROOMY,
    about_to_win,
    active_peer,
    at_a_decision,
    drop_out,
    forge,
    passes_ahead_of,
    paused,
    play_on,
    playing,
    seat_of,
    settle,
    stalled_at,
    tell,
    winning_move,
)
from harness.protocol.party import PATIENCE, Party, small_rules
from p2pspite.crypto.group import encode_scalar
from p2pspite.protocol import commands as do
from p2pspite.protocol.replica.waiting import IDLE_AFTER, IDLE_FOR_GOOD
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.journalled import NewSecret, Signed
from p2pspite.protocol.wire.statements import Say, read
from p2pspite.rules.cards import FACE, is_open


def leave_and_go(party, index):
    party.peers[index].stalls_at = None
    party.peers[index].leave()
    party.flush(index)
    settle(party)
    drop_out(party, index)


def others_than(party, *peers):
    return [n for n in range(len(party.peers)) if n not in peers]


def test_a_crash_after_every_signature_sends_the_same_bytes_again():
    party = Party(2, small_rules(turn_limit=3))
    written = [0, 0]

    def crash_after_signing():
        for peer in party.peers:
            if any(type(record) is Signed for record in peer.disk[written[peer.me] :]):
                written[peer.me], hand = len(peer.disk), dict(peer.own_faces())
                party.restart(peer.me)
                assert peer.own_faces().items() <= hand.items()
                party.rejoin(peer.me)
        return False

    for _ in range(3):
        party.run(crash_after_signing)
    party.assert_one_result()
    assert not any(peer.cheats for peer in party.peers)
    assert party.audit(0).is_confirmed


def test_a_resumed_peer_signs_nothing_until_another_has_handed_back_what_it_lost():
    party = stalled_at(Say.SHUFFLE, cheats=(1,))
    peer = party.peers[0]
    assert type(peer.disk.pop()) is Signed  # a disk that lied about syncing
    party.restart(0)
    assert not peer.work() and peer.status is Status.CATCHING_UP
    party.peers[1].stalls_at = None
    party.rejoin(0)
    party.run()
    party.assert_one_result()
    assert not any(each.cheats for each in party.peers)


@pytest.mark.parametrize("version", [1, 2])
def test_a_journal_that_has_lost_its_key_never_signs(version):
    party = playing(3, version=version)
    peer = party.peers[0]
    del peer.disk[[type(record) for record in peer.disk].index(NewSecret) :]
    party.restart(0)
    party.rejoin(0)
    party.sent.clear()
    for command in (do.SendChat(1, "hello"), do.Hold(), do.Leave()):
        peer.do(command)
    party.run()
    assert peer.status is Status.KEY_LOST
    assert not any(type(record) in (Signed, NewSecret) for record in peer.disk)
    assert not any(each.cheats for each in party.peers)


def test_a_journal_that_has_lost_the_key_of_its_restart_never_signs():
    party = paused(3)
    drop_out(party, 2)
    party.vote([0, 1], [2])
    party.run()
    peer = party.peers[0]
    del peer.disk[max(n for n, record in enumerate(peer.disk) if type(record) is NewSecret) :]
    party.restart(0)
    party.connect(0, 1)
    play_on(party)
    assert peer.status is Status.KEY_LOST and not party.peers[1].cheats


def test_a_third_peer_relays_for_two_who_are_cut_off():
    party = Party(3)
    party.cut(0, 2)
    party.wait(5)
    party.assert_one_result()
    assert not any({sender, receiver} == {0, 2} for sender, receiver, _ in party.sent)
    assert not party.peers[0].now.lost


@pytest.mark.parametrize("kind", [Say.SHUFFLE, Say.SHARES, None])
def test_leaving_costs_the_rest_no_new_deal(kind):
    party = stalled_at(kind, rules=ROOMY) if kind else playing(3)
    leave_and_go(party, 0)
    party.run()
    party.assert_one_result([1, 2])
    found = party.audit(1)
    assert (found.is_confirmed, found.ledger.position.epoch) == (True, 0)
    assert found.ledger.table.gone == {0: "left"}


@pytest.mark.parametrize("kind", [Say.AGREE, Say.COMMIT, Say.REVEAL])
def test_a_leave_before_the_keys_are_agreed_needs_nobody_to_vote(kind):
    party = stalled_at(kind)
    leave_and_go(party, 0)
    party.run()
    party.assert_one_result([1, 2])
    assert party.audit(1).ledger.table.gone == {0: "left"}


def test_the_last_player_left_wins_by_forfeit_and_bots_go_with_their_peer():
    party = playing(2, bots=["bot"])
    party.peers[0].leave()
    party.run()
    assert party.peers[1].is_confirmed
    assert party.peers[1].ledger.table.result == (seat_of(party.peers[1]), "forfeit")


def test_everyone_leaving_at_once_is_no_crash():
    party = stalled_at(Say.SHARES, size=2, cheats=(0, 1))
    for peer in party.peers:
        peer.stalls_at = None
        peer.leave()
    party.run()
    assert party.audit(0).ledger.table.result == (None, "abandoned")


def test_a_leave_with_a_false_key_costs_a_new_deal_and_no_wait():
    party = playing(3)
    tell(party, 0, forge(party.peers[0], Say.LEAVE, [encode_scalar(5), []]))
    drop_out(party, 0)
    party.run()
    party.assert_one_result([1, 2])
    found = party.audit(1)
    assert (found.ledger.table.gone, found.ledger.position.epoch) == ({0: "left"}, 1)


@pytest.mark.parametrize(("size", "rules"), [(3, NO_SPITES), (3, None), (4, None)])
def test_losers_who_leave_before_the_winning_move_do_not_void_the_win(size, rules):
    party, winner = at_a_decision(about_to_win, size=size, rules=rules)
    passes_ahead_of(party, winner)
    for loser in others_than(party, winner.me)[:2]:
        leave_and_go(party, loser)
    winner.act(winning_move(winner))
    party.run()
    assert winner.now.result == (seat_of(winner), "stack")
    assert winner.now.is_confirmed and party.audit(winner.me).is_confirmed


@pytest.mark.parametrize(("size", "lost"), [(3, [0]), (5, [0, 3])])
def test_after_a_vote_hands_change_and_everything_public_stays(size, lost):
    party = paused(size)
    stay = others_than(party, *lost)
    before = party.peers[stay[0]].ledger.table.game.copy()
    drop_out(party, *lost)
    party.vote(stay, lost)
    party.run()
    table = party.peers[stay[0]].ledger.table
    assert (table.members, table.game.builds) == (tuple(stay), before.builds)
    for seat in table.game.playing:
        assert table.game.stores[seat] == before.stores[seat]
        assert table.game.stacks[seat][0] == before.stacks[seat][0]
        assert len(table.game.stacks[seat]) == len(before.stacks[seat])
        hidden = {card for card in before.hands[seat] if not is_open(card)}
        assert not hidden & set(table.game.hands[seat])
    keys = {n: party.peers[n].secret.x for n in stay}
    faces = [card & FACE or table.dealer.peek(card >> 6, keys) for card in table.game.cards()]
    assert [faces.count(face) for face in (1, 2, 3, 4, 5, 15)] == [7, 7, 7, 7, 7, 1]


@pytest.mark.parametrize("kind", [Say.AGREE, Say.REVEAL, Say.SHUFFLE, Say.SHARES])
def test_a_peer_who_vanishes_during_the_deal_is_voted_off(kind):
    party = stalled_at(kind)
    drop_out(party, 0)
    party.vote([1, 2], [0])
    party.run()
    party.assert_one_result([1, 2])
    assert party.audit(2).is_confirmed


def test_players_are_voted_off_one_after_another_and_too_few_cannot_confirm():
    party = paused(5)
    for lost in (4, 3, 2):
        drop_out(party, lost)
        party.vote(range(lost), [lost])
        party.run()
    play_on(party)
    party.assert_one_result([0, 1])
    found, now = party.audit(0), party.peers[0].now
    assert (found.ledger.position.epoch, found.is_finished, found.is_confirmed) == (3, True, False)
    assert (now.is_confirmed, now.is_settled, now.keys_from) == (False, True, {0, 1})


@pytest.mark.parametrize(
    ("size", "bots", "unwanted"), [(2, [], [1]), (4, [], [2, 3]), (3, ["a", "b"], [1, 2])]
)
def test_a_minority_removes_nobody(size, bots, unwanted):
    party = paused(size, bots=bots)
    drop_out(party, *unwanted)
    party.vote(others_than(party, *unwanted), unwanted)
    party.wait(IDLE_FOR_GOOD)
    assert not party.peers[0].now.can_go_on_without(unwanted)
    assert (party.peers[0].status, party.peers[0].ledger.table.gone) == (Status.PLAYING, {})


def test_only_a_player_whom_the_table_waits_for_can_be_voted_against():
    party = paused(3)
    voter, bystander = others_than(party, active_peer(party).me)
    party.wait(IDLE_FOR_GOOD)
    assert party.peers[voter].now.awaited == {active_peer(party).me}
    party.peers[voter].do(do.VoteAgainst(frozenset([bystander])))
    party.run()
    assert not party.peers[bystander].now.votes


def test_play_goes_on_while_a_vote_is_open_and_the_vote_lapses():
    party = paused(3)
    slow = active_peer(party)
    voter, other = others_than(party, slow.me)
    party.vote([voter], [slow.me])
    party.run()
    assert slow.now.votes == {voter: (slow.me,)} and party.peers[voter].status is Status.PLAYING
    slow.policy = party.peers[voter].policy = party.peers[other].policy = lambda view, _: (
        view.legal[0]
    )
    party.run_to_move(1)
    assert not slow.now.votes
    play_on(party)
    party.assert_one_result()


def test_a_vote_that_is_taken_back_does_not_carry():
    party = paused(3)
    drop_out(party, 2)
    party.vote([0], [2])
    party.run()
    party.peers[0].do(do.VoteAgainst(frozenset()))
    party.run()
    party.vote([1], [2])
    party.run()
    assert party.peers[0].now.votes == {1: (2,)} and not party.peers[0].ledger.table.gone


def test_a_vote_after_a_crash_outranks_those_before_it():
    party = paused(4)
    drop_out(party, 3)
    for wish in ([3], [], [3], []):
        party.vote([0], wish)
        party.run()
    party.restart(0)
    for other in (1, 2):
        party.connect(0, other)
    party.run()
    party.vote([0, 1, 2], [3])
    party.run()
    assert party.peers[1].ledger.table.gone == {3: "removed"}


@pytest.mark.parametrize("is_seen", [False, True])
def test_a_winning_move_that_races_a_vote_gives_one_confirmed_result(is_seen):
    party, winner = at_a_decision(about_to_win)
    passes_ahead_of(party, winner)
    voters = others_than(party, winner.me)
    party.isolate(winner.me)
    winner.act(winning_move(winner))
    assert winner.work() and winner.is_over and not winner.is_confirmed and not winner.work()
    party.vote(voters, [winner.me])
    party.run(lambda: party.peers[voters[0]].status is Status.STOPPED)
    if is_seen:
        party.isolate(voters[0])
        party.connect(winner.me, voters[0])
        party.run()
    else:
        party.run()
    for peer in range(3):
        party.rejoin(peer)
    party.run()
    party.assert_one_result(voters)
    assert all(party.audit(voter).is_confirmed for voter in voters)
    assert winner.is_confirmed == is_seen
    assert (winner.ledger.position == party.peers[voters[0]].ledger.position) == is_seen


def test_a_voter_who_dies_after_voting_is_voted_off_too():
    party = paused(5)
    drop_out(party, 4)
    party.vote([0, 1, 2, 3], [4])
    assert party.peers[3].work()
    party.flush(3)
    settle(party)
    drop_out(party, 3)
    party.run()
    assert [peer.status for peer in party.peers[:3]] == [Status.STOPPED] * 3
    party.vote([0, 1, 2], [3])
    play_on(party)
    party.assert_one_result([0, 1, 2])
    assert party.peers[0].ledger.table.gone == {3: "removed", 4: "removed"}


@pytest.mark.parametrize("size", [3, 4])
def test_one_who_was_voted_off_is_needed_again_when_a_voter_falls_silent(size):
    party = paused(size)
    lost, silent, *rest = range(size)
    party.isolate(lost)
    party.vote([silent, *rest], [lost])
    assert party.peers[silent].work()
    party.flush(silent)
    settle(party)
    drop_out(party, silent)
    party.run()
    assert all(party.peers[n].status is Status.STOPPED for n in rest)
    for n in rest:
        party.connect(lost, n)
    party.run()
    party.vote([lost, *rest], [silent])
    play_on(party)
    party.assert_one_result([lost, *rest])
    assert party.peers[lost].ledger.table.gone == {silent: "removed"}


def test_a_peer_that_alone_saw_an_epoch_begin_learns_that_it_is_out():
    party = paused(5)
    drop_out(party, 4)

    def hide_its_restart(sender, receiver, message):
        is_restart = message[0] == "say" and read(party.opening, message[1]).kind is Say.RESTART
        return None if sender == 3 and (is_restart or message[0] == "branch") else message

    party.tamper = hide_its_restart
    party.vote([0, 1, 2, 3], [4])
    party.run()
    assert party.peers[3].ledger.position.epoch == 1
    party.isolate(3)
    party.vote([0, 1, 2], [3])
    play_on(party)
    party.connect(3, 0)
    party.run()
    party.assert_one_result([0, 1, 2])
    assert party.peers[3].status is Status.REMOVED


def test_a_leave_that_waits_behind_a_lost_peer_is_neither_needed_nor_counted():
    party = paused(4)
    lost, *_, leaver = (slot.peer for slot in party.peers[0].ledger.step.slots)
    drop_out(party, lost)
    leave_and_go(party, leaver)
    stay = others_than(party, lost, leaver)
    party.vote(stay, [lost])
    play_on(party)
    party.assert_one_result(stay)
    found = party.audit(stay[0])
    assert found.is_confirmed and found.ledger.table.gone == {lost: "removed", leaver: "left"}


def test_a_peer_that_has_stopped_leaves_without_its_key():
    party = paused(5)
    drop_out(party, 4)
    party.vote([0, 1, 2, 3], [4])
    party.run(lambda: party.peers[0].status is Status.STOPPED)
    leave_and_go(party, 0)
    assert party.peers[0].signer.closing.payload[0] is None
    play_on(party)
    party.assert_one_result([1, 2, 3])


def test_a_leaver_whose_journal_is_torn_never_plays_on():
    party = playing(3)
    peer = party.peers[0]
    peer.leave()
    del peer.disk[max(n for n, record in enumerate(peer.disk) if type(record) is Signed) :]
    party.restart(0)
    assert peer.status is Status.LEFT and not peer.work()


def test_a_staller_who_blinks_is_timed_whatever_its_links_do():
    party = paused(3)
    staller = active_peer(party)
    watcher = party.peers[(staller.me + 1) % 3]
    for _ in range(int(IDLE_AFTER / 10)):
        assert not watcher.now.awaited
        party.isolate(staller.me)
        party.wait(0.5)
        party.rejoin(staller.me)
        party.wait(9.5)
    assert watcher.now.awaited == {staller.me} and staller.now.is_overdue


@pytest.mark.parametrize(
    ("trouble", "seconds"), [("lost", PATIENCE), ("silent", PATIENCE), ("thinking", IDLE_FOR_GOOD)]
)
def test_a_seat_with_nobody_at_it_votes_when_patience_runs_out(trouble, seconds):
    party = paused(3) if trouble != "silent" else stalled_at(Say.SHARES)
    slow = 0 if trouble == "silent" else active_peer(party).me
    if trouble == "lost":
        drop_out(party, slow)
    voter = party.peers[(slow + 1) % 3]
    for n in others_than(party, slow):
        party.peers[n].do(do.VoteByItself(True))
    party.wait(seconds - 1)
    assert not voter.now.votes and not voter.ledger.table.gone
    party.wait(1)
    assert voter.ledger.table.gone == {slow: "removed"}


def test_a_seat_with_nobody_at_it_follows_a_persons_vote_against_a_slow_thinker():
    party = paused(3)
    slow = active_peer(party).me
    person, bot = others_than(party, slow)
    party.peers[bot].do(do.VoteByItself(True))
    party.wait(PATIENCE)
    party.vote([person], [slow])
    party.run()
    assert party.peers[bot].ledger.table.gone == {slow: "removed"}


def test_a_peer_that_has_entered_an_epoch_follows_a_member_to_a_late_win():
    party, winner = at_a_decision(about_to_win)
    passes_ahead_of(party, winner)
    ahead, behind = (party.peers[n] for n in others_than(party, winner.me))
    watcher = party.add_watcher(feeder=ahead.me)
    party.isolate(winner.me)
    winner.act(winning_move(winner))
    party.vote([ahead.me, behind.me], [winner.me])
    party.run(lambda: ahead.ledger.position.epoch or behind.ledger.position.epoch)
    ahead, behind = sorted((ahead, behind), key=lambda peer: -peer.ledger.position.epoch)
    party.isolate(behind.me)
    assert ahead.work() and behind.status is Status.STOPPED
    party.connect(winner.me, behind.me)
    party.run()
    party.rejoin(ahead.me)
    party.connect(watcher.me, behind.me)
    party.run()
    party.assert_one_result()
    assert ahead.now.result == (seat_of(winner), "stack") and party.audit(ahead.me).is_confirmed
    party.restart(ahead.me)
    assert ahead.now.result == (seat_of(winner), "stack")


def test_two_seats_with_nobody_at_them_do_not_echo_a_vote_that_was_taken_back():
    party = paused(5)
    slow = active_peer(party).me
    person, one, other, _ = (party.peers[n] for n in others_than(party, slow))
    party.wait(max(PATIENCE, IDLE_AFTER))

    def hear_vote(voter, *hearers):
        voter.work()
        vote = voter.replica.dropouts.votes[voter.me]
        tell(party, voter.me, vote.statement.data, [hearer.me for hearer in hearers])
        return vote.says

    for peer in (one, other):
        peer.do(do.VoteByItself(True))
    person.do(do.VoteAgainst(frozenset([slow])))
    hear_vote(person, one)
    one.work()
    person.do(do.VoteAgainst(frozenset()))
    assert hear_vote(person, one, other).least is None
    seconded = one.replica.dropouts.votes[one.me]
    tell(party, one.me, seconded.statement.data, [other.me])
    for _ in range(5):  # each word crosses the other's on the wire
        one.work(), other.work()
        votes = [peer.replica.dropouts.votes[peer.me] for peer in (one, other)]
        tell(party, one.me, votes[0].statement.data, [other.me])
        tell(party, other.me, votes[1].statement.data, [one.me])
    assert [vote.says.count for vote in votes] == [1, 1]
    assert not one.ledger.table.gone


def test_a_vote_during_a_short_absence_does_not_hurry_a_thinker_who_is_back():
    party = paused(3)
    slow = active_peer(party).me
    person, bot = (party.peers[n] for n in others_than(party, slow))
    bot.do(do.VoteByItself(True))
    drop_out(party, slow)
    party.vote([person.me], [slow])
    party.run()
    assert bot.now.votes
    party.rejoin(slow)
    party.wait(3)
    party.wait(max(PATIENCE, IDLE_AFTER))
    assert not bot.now.votes
