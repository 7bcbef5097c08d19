"""Checks that neither an honest game nor a cheat in play ever meets."""

from dataclasses import replace

import pytest

from harness.protocol.cheating import (
    NO_SPITES,
    active_peer,
    forge,
    forge_restart,
    forge_vote,
    paused,
    seat_of,
    show,
    tell,
)
from harness.protocol.party import Party, Peer
from harness.seeding import seeded_secrets
from harness.tournament.forging import party_at
from p2pspite.common.packing import Malformed
from p2pspite.crypto.group import encode_scalar
from p2pspite.protocol.records.conflicts import convicted_by
from p2pspite.protocol.records.retelling import retell
from p2pspite.protocol.wire import frames
from p2pspite.protocol.wire.journalled import Appended
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.payloads import MAX_LEAVE_SIZE, LeavePayload, StandIn, read_leave
from p2pspite.protocol.wire.statements import Say, read
from p2pspite.rules import IllegalMove
from p2pspite.rules.moves import PASS


@pytest.mark.parametrize(
    ("words", "lends", "member"),
    [
        ("outside a tournament", True, {"lender": "ann"}),
        ("its terms refuse them", False, {"guests": ("kid",)}),
        ("one guest in two seats", True, {"guests": ("kid", "kid")}),
    ],
)
def test_an_opening_with_a_seat_that_cannot_be_lent_is_refused(words, lends, member):
    opening = Party(2).opening
    host, other = opening.members
    with pytest.raises(Malformed, match=words):
        Opening.draw_up(replace(opening.terms, lending=lends), [host, other._replace(**member)])


def test_a_leave_too_long_to_be_quoted_is_refused():
    peer = Party(2).peers[0]
    says = LeavePayload(None, (), (StandIn(0, "\U00020000" * 40),) * 4)
    leave = forge(peer, Say.LEAVE, says)
    assert len(leave) > MAX_LEAVE_SIZE
    with pytest.raises(Malformed, match="too long"):
        read_leave(peer.opening, read(peer.opening, leave))


def test_a_frame_over_the_limit_is_damage(monkeypatch):
    monkeypatch.setattr(frames, "MAX_BODY", 8)
    with pytest.raises(frames.Damaged):
        list(frames.read_frames(frames.header("x", 1) + frames.frame([bytes(8)]), "x", 1))


def test_a_seat_that_is_not_asked_cannot_decide():
    party = Party(2, NO_SPITES)
    party.run_to_move()
    other = party.peers[1 - active_peer(party).me]
    with pytest.raises(IllegalMove, match="not your move"):
        other.decide(seat_of(other), PASS)


def test_a_journal_that_no_node_wrote_is_malformed():
    peer = Party(2).peers[0]
    with pytest.raises(Malformed, match="no node wrote"):
        Peer(
            peer.opening, peer.identity, 0, [*peer.disk, Appended((forge(peer, Say.AGREE, 1),) * 2)]
        )


def test_one_who_plays_along_on_both_sides_of_anothers_fork_is_convicted_too():
    with seeded_secrets("fork"):
        party = Party(2, NO_SPITES)
        party.run_to_move()
        records = []
        for choice, turns in ((0, 2), (-1, 3)):
            twin = party_at(party.opening, party.identities, [peer.disk for peer in party.peers])
            for peer in twin.peers:
                peer.policy = lambda view, _, choice=choice: view.legal[choice]
            last = twin.peers[0].ledger.table.game.turn + turns
            twin.run(lambda peer=twin.peers[0], last=last: peer.ledger.table.game.turn == last)
            records.append(twin.audit(0))
    assert convicted_by(records) == {0, 1}


@pytest.mark.parametrize("named", [False, True])
def test_an_entry_that_names_a_cheat_waits_for_the_proof(named):
    party = Party(3, NO_SPITES)
    party.run_to_move()
    leaver = active_peer(party)
    listener, accused = (peer for peer in party.peers if peer is not leaver)
    says = LeavePayload(encode_scalar(leaver.secret.x), (accused.me,) * named)
    before = listener.ledger.position
    show(party, leaver.me, listener.me, before, [forge(leaver, Say.LEAVE, says)])
    assert (listener.ledger.position == before) == named


def test_a_first_restart_too_long_to_be_quoted_is_a_cheat(monkeypatch):
    party = paused(3)
    votes = [forge_vote(peer, [2]) for peer in party.peers[:2]]
    restart = forge_restart(party.peers[0], [2], votes)
    monkeypatch.setattr("p2pspite.protocol.log.restarts.MAX_FIRST_SIZE", len(restart) - 1)
    tell(party, 0, restart, [1])
    assert "too long to quote" in party.peers[1].cheats[0].deed


def test_only_a_record_of_that_games_end_is_retold():
    party = Party(2)
    party.run_to_move()
    with pytest.raises(frames.Damaged, match="the game's end"):
        retell(party.peers[0].record(), party.opening.game_id)
    party.run()
    with pytest.raises(frames.Damaged, match="another game"):
        retell(party.peers[0].record(), bytes(32))
