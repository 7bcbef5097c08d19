"""Cheats that use restarts to get a new deal for nothing, or to use up the rounds."""

import pytest

from harness.protocol.cheating import (
    drop_out,
    forge,
    forge_leave,
    forge_restart,
    forge_vote,
    paused,
    play_on,
    position_after,
    show,
    stalled_at,
    tell,
)
from harness.protocol.party import Party
from p2pspite.protocol import commands as do
from p2pspite.protocol.log import evidence
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.node import first_records
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.journalled import Heard, Proven
from p2pspite.protocol.wire.statements import MAX_ROUND, Say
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


def test_a_restart_on_a_side_branch_cannot_be_saved_up_for_a_deal_that_its_signer_dislikes():
    party = paused(3)
    honest, asker, friend = party.peers
    tell(party, 2, forge(friend, Say.SHUFFLE, None), [0, 1])
    drop_out(party, 2)
    fork = honest.replica.best.position
    entry = [forge_restart(cheat, [0], [], 100, fork) for cheat in (asker, friend)]
    show(party, 1, 0, fork, entry)
    assert honest.replica.best.position == fork  # a proven cheat's word does not count
    party.run()
    assert asker.me in honest.cheats and "played past" in honest.cheats[asker.me].deed


def test_a_restart_before_the_seats_are_drawn_has_the_same_seeds():
    party = stalled_at(Say.REVEAL, 4, cheats=(3,))
    drop_out(party, 3)
    party.vote([0, 1, 2], [3])
    party.run()
    heads = party.peers[0].ledger.head.since(0)
    (reveals,) = (head.entry for head in heads if head.entry[0].kind is Say.REVEAL)
    assert [(said.position.epoch, said.payload[1]) for said in reveals] == [
        (1, seed) for seed in party.seeds[:3]
    ]


def test_a_seed_that_is_not_behind_its_nonce_proves_a_cheat():
    party = Party(3)
    cheat = party.peers[0]
    cheat.disk[:] = first_records(bytes(32))
    cheat.crash()
    party.isolate(0)
    party.rejoin(0)
    party.run()
    assert "another seed than the one that they sat down with" in party.peers[1].cheats[0].deed


@pytest.mark.parametrize("crashes", [False, True])
@pytest.mark.parametrize("is_provable", [True, False])
def test_votes_in_an_epoch_built_on_the_side_get_nobody_a_new_deal(
    crashes, is_provable, monkeypatch
):
    if not is_provable:  # then the cap on deals must hold by itself
        monkeypatch.setattr(evidence, "_contradiction", lambda *_: None)
    party = paused(3)
    honest, asker, friend = party.peers
    tell(party, 2, forge(friend, Say.SHUFFLE, None), [0, 1])
    drop_out(party, 2)
    fork = tip = honest.replica.best.position
    chain = []

    def grow(round, out=()):
        nonlocal tip
        hashed = asker.signer._make_secret(round)
        chain.append([forge_restart(p, out, [], round, tip, (), hashed) for p in (asker, friend)])
        tip = position_after(tip, chain[-1])._replace(epoch=round)

    def ask(round):
        votes = [forge_vote(cheat, [], round - 1, tip) for cheat in (asker, friend)]
        first = forge_restart(asker, [], votes, round, tip, hashed=asker.signer._make_secret(round))
        for sender, receiver in ((1, 0), (0, 1)):
            assert show(party, sender, receiver, fork, *chain)
            assert tell(party, sender, first, [receiver])
        party.run()

    grow(1, [0])
    for round in range(2, 50):  # restarts make it tall, with no slot signed
        grow(round)
    ask(50)
    dealt = honest.ledger.head
    assert (dealt.round, dealt.members) == (51, (0, 1)) and honest.now.window
    grow(51)
    if crashes:
        party.restart(0)
        party.connect(0, 1)
    ask(52)
    assert honest.ledger.head.hash == dealt.hash and honest.status is Status.DEADLOCKED
    assert not honest.signer.has_stopped(dealt)
    assert (1 in honest.cheats) == is_provable


def with_a_late_statement():
    """The honest have signed round 1. Two cheats hold its entry, and one that leads higher."""
    party = stalled_at(Say.SHARES, 5, cheats=(4,))
    honest, (friend, slow) = party.peers[:3], party.peers[3:]
    low, slow.stalls_at = honest[0].ledger.position, None
    party.isolate(4)
    assert slow.work()
    late = next(said.data for said in slow.ledger.head.entry if said.author == 4)
    drop_out(party, 3, 4)
    party.connect(3, 0)
    party.tamper = lambda sender, receiver, sent: None if {sender, receiver} & {3, 4} else sent
    party.vote([0, 1, 2], [4])
    tell(party, 3, forge_vote(friend, [4], 0, low), [0, 1, 2])
    party.run()
    grounds = [honest[0].replica.outlook.first.statement.data]
    entry = [next(iter(peer.signer._restarts.values())).data for peer in honest]
    entry.append(forge_restart(friend, [4], grounds, 1, low, hashed=friend.signer._make_secret(1)))
    return party, honest, friend, grounds, low, entry, late


def with_a_taller_twin():
    """The honest have signed round 1 at two heads, and have been shown the lower entry."""
    party, honest, friend, grounds, low, entry, late = with_a_late_statement()
    tell(party, 3, late, [0, 1, 2])
    party.run()
    for peer in honest:
        show(party, 3, peer.me, low, entry)
    party.run()
    return party, honest, friend, grounds, position_after(low, entry)._replace(epoch=1)


def signed_at(party, position, kind):
    friend, head = party.peers[3], party.peers[0].replica.log.tree.get(position.parent)
    payload = Ledger(party.opening, head).step.payload(3, friend.signer.secret_to_commit(1))
    return forge(friend, kind, payload if kind is Say.REVEAL else None, 0, position)


@pytest.mark.parametrize("signs", [None, Say.REVEAL, Say.STUCK])
def test_an_epoch_is_not_begun_while_a_taller_one_of_its_round_could_still_outbid_it(signs):
    party, honest, *_, lower = with_a_taller_twin()
    for peer in honest:
        assert (peer.replica.best.round, peer.status) == (0, Status.STOPPED)
        assert not peer.signer.may_sign_at(peer.replica.log.tree.get(lower.parent))
    if signs:
        tell(party, 3, signed_at(party, lower, signs), [0, 1, 2])
        assert all(peer.status is Status.HALTED for peer in honest)
        honest[0].crash()
        assert honest[0].replica.best.position == lower
        party.isolate(0)
        for other in (1, 2):
            party.connect(0, other)
    else:
        party.wait(70)
        assert all(peer.now.awaited == {3, 4} for peer in honest)
    for peer in honest:
        peer.do(do.VoteByItself(True))
    play_on(party)
    party.wait(700)
    party.assert_one_result([0, 1, 2])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", [Say.REVEAL, Say.STUCK])
def test_whoever_halts_an_epoch_that_way_cannot_also_sign_in_it(kind, order):
    party, (peer, *_), friend, grounds, lower = with_a_taller_twin()
    high = max(plan.position for plan in peer.signer._restarts)
    for said in [signed_at(party, lower, kind), forge_restart(friend, [4], grounds, 1, high)][
        ::order
    ]:
        assert not peer.cheats
        tell(party, 3, said, [0])
    assert "also called for it from further on" in peer.cheats[3].deed


def test_a_members_tallest_restart_is_kept_whatever_else_it_signs():
    party, (peer, *_), friend, grounds, _ = with_a_taller_twin()
    low, high = sorted(plan.position for plan in peer.signer._restarts)
    for out in ([0, 1], [0, 2], [1, 2], [0, 4], [1, 4]):
        tell(party, 3, forge_restart(friend, out, grounds, 1, low), [0])
    tell(party, 3, twin := forge_restart(friend, [4], grounds, 1, high), [0])
    kept = peer.replica.dropouts.signed_by(3, 1)
    assert not peer.cheats and twin in [said.data for said in kept]


def test_a_peer_that_is_halted_at_the_lower_entry_goes_back_to_those_at_the_taller_head():
    party, honest, friend, _, low, entry, late = with_a_late_statement()
    lower = position_after(low, entry)._replace(epoch=1)
    tell(party, 3, late, [1, 2])
    tell(party, 3, forge_leave(friend, position=lower, has_key=False), [0])
    show(party, 3, 0, low, entry)
    assert (honest[0].ledger.position, honest[0].status) == (lower, Status.HALTED)
    for peer in honest:
        peer.do(do.VoteByItself(True))
    for _ in range(3):
        party.wait(700)
    party.assert_one_result([0, 1, 2])


@pytest.mark.parametrize("is_torn", [False, True])
def test_a_false_reveal_that_was_journalled_unchecked_is_not_believed_after_a_crash(is_torn):
    party, honest, friend, _, lower = with_a_taller_twin()
    victim = honest[0]
    step = Ledger(party.opening, victim.replica.log.tree.get(lower.parent)).step
    key, seed, proof = step.payload(3, friend.signer.secret_to_commit(1))
    false = forge(friend, Say.REVEAL, [key, seed, bytes(len(proof))], 0, lower)
    tell(party, 3, false, [0])
    assert 3 in victim.cheats
    if is_torn:
        at = [type(record) for record in victim.disk].index(Proven)
        assert at >= victim.synced
        victim.disk[at:] = [Heard(false)]
    party.restart(0)
    victim.do(do.Tick())
    assert 3 in victim.cheats
    assert [type(record) for record in victim.disk].count(Proven) == 1
    tell(party, 3, false, [1, 2])
    drop_out(party, 3, 4)
    for other in (1, 2):
        party.connect(0, other)
    for peer in honest:
        peer.do(do.VoteByItself(True))
    play_on(party)
    for _ in range(10):
        party.wait(700)
    party.assert_one_result([0, 1, 2])
