"""The two rules, asked of the signer itself, as a faulty node would."""

from dataclasses import replace

import pytest

from harness.protocol.cheating import paused
from p2pspite.protocol.commands import Tick
from p2pspite.protocol.log.heads import Head
from p2pspite.protocol.log.restarts import Plan
from p2pspite.protocol.player.signer import Forbidden
from p2pspite.protocol.wire.journalled import NewSecret, Signed
from p2pspite.protocol.wire.payloads import RestartPayload
from p2pspite.protocol.wire.statements import Position, Say


def after(head, name, round=0):
    return Head(Position(round, head.height + 1, name * 32), head, (), head.members, False)


def restart(signer, head, round):
    plan = Plan(round, head.position, (2,), ())
    return signer.restart(plan, lambda hashed: RestartPayload(round, (2,), (), hashed, (), ()))


@pytest.fixture(params=["as it runs", "after a crash"])
def signing(request):
    """A head, and a function that gives the signer: with or without a crash at each call."""
    peer = paused(3).peers[0]

    def signer():
        peer.do(Tick())  # which hands over what is to be journalled
        if request.param == "after a crash":
            peer.crash()
        return peer.signer

    return peer, peer.ledger.head, signer


def test_a_slot_is_signed_once(signing):
    _, head, signer = signing
    first = signer().claim(after(head, b"a"), Say.ACT, 0, None)
    assert signer().claim(after(head, b"a"), Say.ACT, 0, ["another move"]).data == first.data


def test_it_signs_on_one_branch_of_an_epoch_and_never_goes_back(signing):
    _, head, signer = signing
    signer().claim(taken := after(head, b"a"), Say.ACT, 0, None)
    for other in (after(head, b"b"), after(after(head, b"b"), b"c"), head):
        with pytest.raises(Forbidden):
            signer().claim(other, Say.ACT, 1, None)
    assert signer().claim(after(taken, b"d"), Say.ACT, 0, None).position.height == head.height + 2


def test_after_a_restart_it_signs_in_no_earlier_epoch(signing):
    _, head, signer = signing
    restart(signer(), head, round=2)
    for earlier in (head, after(head, b"a"), after(head, b"a", round=1)):
        with pytest.raises(Forbidden):
            signer().claim(earlier, Say.ACT, 2, None)
    with pytest.raises(Forbidden):
        restart(signer(), head, round=1)
    assert signer().claim(after(head, b"a", round=2), Say.REVEAL, 0, None).position.epoch == 2


def test_each_restart_has_a_key_of_its_own_and_none_names_a_head_that_was_played_past(signing):
    peer, head, signer = signing
    signer().claim(later := after(head, b"a"), Say.ACT, 0, None)
    with pytest.raises(Forbidden):
        restart(signer(), head, round=1)
    heads = (later, after(later, b"b"), later)
    first, second, again = (restart(signer(), each, round=1) for each in heads)
    assert first.payload[3] != second.payload[3] and again.data == first.data
    assert [type(record) for record in peer.disk[-4:]] == [NewSecret, Signed] * 2


@pytest.mark.parametrize("closing", ["countersign", "leave"])
def test_after_one_closing_it_signs_nothing_for_the_log(signing, closing):
    _, head, signer = signing
    getattr(signer(), closing)(head, [None, []] if closing == "leave" else [[]])
    for sign in (
        lambda: signer().countersign(after(head, b"a"), [[]]),
        lambda: signer().leave(head, [None, [1]]),
        lambda: signer().claim(after(head, b"a"), Say.ACT, 0, None),
        lambda: restart(signer(), head, round=1),
        lambda: signer().remark(Say.RESULT, head.position, [[]]),
    ):
        with pytest.raises(Forbidden):
            sign()


def test_its_key_goes_out_only_with_a_closing_and_not_at_all_once_one_is_lost(signing):
    peer, head, signer = signing
    with pytest.raises(Forbidden):
        signer().give_key(head, peer.secret)
    peer.signer.has_lost_key = True
    with pytest.raises(Forbidden):
        peer.signer.remark(Say.CHAT, head.position, [1, "hello"])


def test_after_a_move_it_signs_only_where_that_move_was_made(signing):
    _, head, signer = signing
    move = signer().claim(start := after(head, b"a"), Say.ACT, 0, ["a move"])
    with pytest.raises(Forbidden):
        signer().claim(after(after(start, b"b"), b"c"), Say.SHARES, 0, [])
    made = replace(after(start, b"d"), entry=(move,))
    assert signer().claim(made, Say.SHARES, 0, []).position == made.position
