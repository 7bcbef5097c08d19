"""What a closing may say of the bots that played for people."""

import pytest

from harness.protocol.cheating import forge, paused, tell
from harness.protocol.party import Party
from p2pspite.protocol.log.evidence import check_consistent
from p2pspite.protocol.log.stand_ins import MoveTally, bot_label
from p2pspite.protocol.wire.journalled import MadeMove
from p2pspite.protocol.wire.payloads import MAX_LEAVE_SIZE, LeavePayload, ResultPayload, StandIn
from p2pspite.protocol.wire.statements import Cheat, Say, read
from p2pspite.rules.ruleset import MAX_SEATS


@pytest.mark.parametrize(
    ("movers", "named"),
    [([], []), (["", "a"], []), (["", "a", "a"], ["a"]), (["", "", "a", "b", "b"], ["b"])],
)
def test_bots_must_have_made_more_than_half_of_the_moves(movers, named):
    tally = MoveTally()
    for bot in movers:
        tally.add(MadeMove(0, bot))
    assert [each.bot for each in tally.stand_ins()] == named


def leave_naming(party, *stand_ins):
    leave = forge(party.peers[0], Say.LEAVE, LeavePayload(None, (), stand_ins))
    tell(party, 0, leave)
    return party.audit(1)


def test_a_peer_is_believed_only_of_its_own_people_and_its_words_stay_text():
    party = paused(3, bots=("greedy",))
    found = leave_naming(party, *(StandIn(seat, "a\x1b\nb") for seat in range(MAX_SEATS)))
    assert found.stand_ins == {found.ledger.table.own_seat(0): "a b"}


@pytest.mark.parametrize(("version", "bot"), [(2, "a"), (3, "a" * 41), (3, "")])
def test_a_closing_that_does_not_fit_its_version_is_not_taken(version, bot):
    found = leave_naming(paused(3, version=version), StandIn(0, bot))
    assert not found.leavers and not found.stand_ins


def test_the_longest_honest_leave_fits():
    every = tuple(StandIn(seat, bot_label("\U00020000" * 99)) for seat in range(MAX_SEATS))
    payload = LeavePayload(bytes(32), tuple(range(MAX_SEATS)), every)
    assert len(forge(paused(2).peers[0], Say.LEAVE, payload)) + 8 <= MAX_LEAVE_SIZE


def test_one_result_signed_again_with_other_stand_ins_is_no_cheat():
    party = paused(2)
    peer, opening = party.peers[0], party.opening

    def result(cheats, *stand_ins, **where):
        says = ResultPayload(cheats, None, stand_ins)
        return read(opening, forge(peer, Say.RESULT, says, **where))

    check_consistent(opening, result(()), result((), StandIn(0, "a")))
    for other in (result((1,)), result((), position=peer.ledger.head.before.position)):
        with pytest.raises(Cheat):
            check_consistent(opening, result(()), other)


def test_a_game_of_version_2_is_closed_as_its_release_closed_it():
    party = Party(2, version=2)
    party.run()
    results = [said.payload for said in party.audit(0).closings if said.kind is Say.RESULT]
    assert len(results) == 2 and all(len(payload) == 2 for payload in results)
