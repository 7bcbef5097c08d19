"""An answer that is settled early stays private until its time, and binds the peer that gave it."""

import pytest

from harness.protocol.cheating import entries_of, passes_ahead_of, settle
from harness.protocol.party import Party, small_rules
from p2pspite.common.packing import pack
from p2pspite.protocol import commands as do
from p2pspite.protocol.wire.journalled import Appended, Signed
from p2pspite.protocol.wire.statements import Say
from p2pspite.rules import IllegalMove, Move
from p2pspite.rules.moves import PASS

RULES = small_rules(deck={"numbers": 3, "stop": 6}, opening_hand=3)


def at_a_window(seed=0):
    """A table of three, and its peers and seats in the order of the window."""
    party = Party(3, RULES, seed)
    assert party.run_to_move()
    step = party.peers[0].ledger.step
    return party, [party.peers[slot.peer] for slot in step.slots], step.seats


def let_all_work(party):
    """Let every peer do what needs no decision, and compare notes."""
    for _ in range(6):
        for index, peer in enumerate(party.peers):
            peer.work()
            peer.do(do.Tick())
            party.flush(index)
        settle(party)


def answers(peer):
    return [statement.rank for statement in peer.replica.loose() if statement.kind is Say.ACT]


def test_an_early_pass_is_journalled_at_once_but_leaves_only_in_its_turn():
    party, (first, second, active), seats = at_a_window()
    second.decide(seats[1], PASS)
    signed = second.disk[-1].statement
    assert second.disk[-1] == Signed(signed) and second.synced == len(second.disk)
    # Anyone can write a pass's text. Echoing it must not fetch the signature.
    party.wire.append((first.me, second.me, pack(["say", signed[:-64] + bytes(64)])))
    active.ready()
    let_all_work(party)
    assert (answers(first), party.refused) == ([], 1)
    first.act(PASS)
    let_all_work(party)
    assert answers(active) == [0, 1]
    assert second.disk.count(Signed(signed)) == 1
    assert any(message == ["say", signed] for _, _, message in party.sent)


def test_an_early_pass_waits_for_ready():
    party, (first, _, active), seats = at_a_window()
    first.decide(seats[0], PASS)
    let_all_work(party)
    assert answers(active) == []


def test_a_decided_move_is_made_after_the_last_pass():
    party, (first, second, active), seats = at_a_window()
    move, height = active.view(seats[2]).legal[0], active.ledger.position.height
    active.ready()
    active.decide(seats[2], move)
    first.decide(seats[0], PASS)
    let_all_work(party)
    assert (answers(first), first.ledger.position.height) == ([0], height)
    second.decide(seats[1], PASS)
    let_all_work(party)
    assert entries_of(first)[height][-1].payload[0] == str(move)


@pytest.mark.parametrize("text", ["pass", "malice p1"])
def test_an_illegal_move_cannot_be_decided(text):
    _, (*_, active), seats = at_a_window()
    with pytest.raises(IllegalMove):
        active.decide(seats[2], Move.parse(text))


@pytest.mark.parametrize("crashes", [False, True])
def test_a_spite_never_follows_an_early_pass(crashes):
    party, (first, _, active), seats = next(
        found
        for found in map(at_a_window, range(100))
        if len(found[1][0].view(found[2][0]).legal) > 1
    )
    spite = first.view(seats[0]).legal[-1]
    first.decide(seats[0], PASS)
    party.flush(first.me)
    if crashes:
        party.restart(first.me)
        party.rejoin(first.me)
        party.peers[first.me].decide(seats[0], spite)
    else:
        first.decide(seats[0], spite)
    active.ready()
    let_all_work(party)
    assert [said.payload for said in active.replica.loose() if said.kind is Say.ACT] == [None]


def test_leaving_after_an_early_pass_contradicts_nothing_in_the_journal():
    party, (first, second, active), seats = at_a_window()
    second.decide(seats[1], PASS)
    second.leave()
    party.flush(second.me)
    party.restart(second.me)
    party.rejoin(second.me)
    party.run()
    assert not any(peer.cheats for peer in party.peers)
    party.assert_one_result([first.me, active.me])


@pytest.mark.parametrize("crashes", [False, True])
def test_an_early_pass_leaves_no_earlier_slot_that_a_leave_would_skip(crashes):
    for seed in range(100):
        party = Party(3, RULES, seed, bots=["bot"])
        assert party.run_to_move()
        step = party.peers[0].ledger.step
        if len(ranks := [slot.rank for slot in step.slots[:-1] if slot.peer == 0]) == 2:
            break
    party.peers[0].decide(step.seats[ranks[1]], PASS)
    party.flush(0)
    if crashes:
        party.restart(0)
        party.rejoin(0)
    party.peers[0].do(do.Leave())
    party.run()
    party.assert_one_result([1, 2])


def test_a_move_needs_no_ready_once_all_the_passes_are_in():
    party, (first, second, active), seats = at_a_window()
    for peer, seat in ((first, seats[0]), (second, seats[1])):
        peer.decide(seat, PASS)
        party.restart(peer.me)
        party.rejoin(peer.me)
    let_all_work(party)
    assert active.snapshots[-1].answered == 2
    active.decide(seats[2], active.view(seats[2]).legal[0])
    assert active.work()


def test_a_move_whose_entry_was_torn_off_the_journal_survives_a_second_crash():
    party, (*_, active), seats = at_a_window()
    passes_ahead_of(party, active)
    active.act(active.view(seats[2]).legal[0])
    assert [type(active.disk[-2]), type(active.disk.pop())] == [Signed, Appended]
    for _ in range(2):
        party.restart(active.me)
        party.rejoin(active.me)
        party.run_to_move(2)
    party.run()
    party.assert_one_result()


@pytest.mark.parametrize("changes", [{"empty_draw": "end"}, {"reshuffle_limit": 1}])
def test_a_game_that_ends_in_a_draw_leaves_no_card_in_a_hand_without_its_face(changes):
    """With a draw pile that is short, and not empty."""
    reasons = set()
    for seed in range(6):
        party = Party(2, small_rules(stack_size=5, turn_limit=40, **changes), seed)
        party.run()
        reasons.add(party.peers[0].now.result.reason)
        assert all(None not in view.hand for p in party.peers for view in p.now.views.values())
    assert reasons & {"exhausted", "stalemate"}
