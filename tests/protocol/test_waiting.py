"""Whom the table waits for: one who says that they leave, and one whose turn others hold up."""

import pytest

from harness.protocol.cheating import (
    NO_SPITES,
    ROOMY,
    active_peer,
    drop_out,
    forge_leave,
    paused,
    rank_of,
    stalled_at,
    tell,
)
from harness.protocol.party import Party
from p2pspite.lan.game.endings import is_alone
from p2pspite.protocol import commands as do
from p2pspite.protocol.replica.waiting import ABSENCES_EXCUSED, IDLE_AFTER, IDLE_FOR_GOOD
from p2pspite.protocol.wire.statements import Say


def at_rest(size, rules=ROOMY):
    """The peer whose turn it is comes first, and nobody moves."""
    party = Party(size, rules)
    assert party.run_to_move()
    for peer in party.peers:
        peer.policy = None
    party.run()
    mover = active_peer(party)
    return party, mover, *(peer for peer in party.peers if peer is not mover)


def say_and_forget(party, liar, leave):
    """Its own node never hears of the leave, and so could play on."""
    party.tamper = lambda _, to, message: None if to == liar.me and leave in message else message
    tell(party, liar.me, leave)
    party.run()


def postdated(peer, how, *, has_key):
    now, rank = peer.ledger.position, 0
    match how:
        case "the next height":
            now = now._replace(height=now.height + 1)
        case "a far height":
            now = now._replace(height=2**31)
        case "the next epoch":
            now = now._replace(epoch=now.epoch + 1, height=0)
        case "the next rank":
            rank = rank_of(peer) + 1
    return forge_leave(peer, rank, now, has_key=has_key)


@pytest.mark.parametrize("has_key", [False, True], ids=["no key", "key"])
@pytest.mark.parametrize(
    "how", ["the next rank", "the next height", "a far height", "the next epoch"]
)
@pytest.mark.parametrize("size", [2, 3])
def test_a_leaver_who_owes_a_move_is_awaited_like_anyone(size, how, has_key):
    party, liar, *honest = at_rest(size)
    say_and_forget(party, liar, postdated(liar, how, has_key=has_key))
    for peer in honest:
        assert liar.me in peer.replica.closings.leaves
        assert not (peer.now.leaving or peer.now.awaited or peer.now.window_ready)
    party.wait(IDLE_AFTER)
    for peer in honest:
        assert (peer.now.awaited, peer.now.leaving) == ({liar.me}, set())
        assert is_alone(peer.now, peer.me) == (size == 2)
        assert peer.now.can_go_on_without([liar.me]) == (size > 2)
    if size > 2:
        party.vote([peer.me for peer in honest], [liar.me])
        party.run()
        assert all(list(peer.ledger.table.gone) == [liar.me] for peer in honest)


def test_a_leaver_who_owes_shares_is_awaited_whatever_rank_it_names():
    party = stalled_at(Say.SHARES, size=2)
    liar, honest = party.peers
    say_and_forget(party, liar, forge_leave(liar, rank=1))
    party.wait(IDLE_AFTER)
    assert (honest.now.awaited, honest.now.leaving) == ({liar.me}, set())


def test_a_leaver_who_keeps_its_key_at_a_table_of_two_is_awaited():
    party, liar, honest = at_rest(2)
    say_and_forget(party, liar, forge_leave(liar, has_key=False))
    assert not honest.now.leaving
    party.wait(IDLE_AFTER)
    assert honest.now.awaited == {liar.me} and is_alone(honest.now, honest.me)


def test_a_leaver_who_plays_on_is_not_counted_in_the_majority_against_it():
    party, liar, honest, third = at_rest(3, NO_SPITES)
    third.leave()
    party.run()
    say_and_forget(party, liar, postdated(liar, "a far height", has_key=False))
    party.wait(IDLE_AFTER)
    assert honest.now.voters_against([liar.me]) == (honest.me,)


def test_one_who_follows_the_last_leaver_out_hands_them_no_win():
    party, mover, leaver = at_rest(2, NO_SPITES)
    leaver.leave()
    party.run()
    assert mover.now.leaving == {leaver.me} and not mover.now.result
    assert is_alone(mover.now, mover.me)


@pytest.mark.parametrize("rules", [ROOMY, NO_SPITES], ids=["spites", "no spites"])
def test_nobody_is_idle_while_another_is_missing_nor_at_once_when_they_are_back(rules):
    party, mover, other, missing = at_rest(3, rules)
    party.wait(IDLE_AFTER - 5)
    drop_out(party, missing.me)
    for seconds in (2, IDLE_AFTER, IDLE_FOR_GOOD):
        party.wait(seconds)
        assert mover.me not in other.now.awaited and not mover.now.is_overdue
    for peer in (mover, other):
        assert peer.now.awaited == {missing.me} and peer.now.can_go_on_without([missing.me])
    missing.is_mute = False
    party.rejoin(missing.me)
    party.wait(IDLE_AFTER - 1)
    assert not (other.now.awaited or missing.now.awaited or mover.now.is_overdue)
    party.wait(1)
    assert other.now.awaited == missing.now.awaited == {mover.me} and mover.now.is_overdue


def test_a_player_who_has_left_excuses_nobody():
    party, mover, other, _, leaver = at_rest(4, NO_SPITES)
    leaver.leave()
    party.run()
    drop_out(party, leaver.me)
    party.wait(IDLE_AFTER)
    assert other.now.leaving == {leaver.me} and other.now.awaited == {mover.me}


def test_a_friend_who_comes_and_goes_cannot_excuse_a_staller_for_ever():
    party, staller, honest, friend = at_rest(3)
    for _ in range(ABSENCES_EXCUSED + 1):
        assert not honest.now.awaited
        party.isolate(friend.me)
        party.wait(IDLE_AFTER * 0.6)
        party.rejoin(friend.me)
        party.wait(IDLE_AFTER * 0.6)
    assert honest.now.awaited == {staller.me}


@pytest.mark.parametrize("rules", [ROOMY, NO_SPITES], ids=["spites", "no spites"])
def test_a_staller_who_hides_behind_a_missing_player_is_voted_off_with_them(rules):
    party, staller, missing, *honest = at_rest(5, rules)
    drop_out(party, missing.me)
    for peer in honest:
        peer.do(do.VoteByItself(True))
    for _ in range(3):
        party.wait(IDLE_AFTER)
    assert honest[0].ledger.table.gone.keys() == {staller.me, missing.me}


def test_one_whose_vote_cannot_be_spared_is_slow_to_vote_and_not_awaited():
    party, mover, voter, missing = at_rest(3)
    drop_out(party, missing.me)
    party.vote([voter.me], [missing.me])
    party.wait(IDLE_FOR_GOOD)
    assert (voter.now.awaited, voter.now.slow_to_vote) == ({missing.me}, {mover.me})
    assert is_alone(voter.now, voter.me)
    party.vote([mover.me], [missing.me])
    party.run()
    assert voter.ledger.table.gone == {missing.me: "removed"}


def test_a_node_with_no_seat_takes_nobody_for_lost():
    party = paused(3)
    watcher = party.add_watcher(0)
    party.run()
    party.cut(watcher.me, 0)
    party.wait(IDLE_AFTER)
    assert not watcher.now.lost and watcher.now.awaited == {active_peer(party).me}
