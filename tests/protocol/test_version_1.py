"""What version 1 stored opens whole, and its resumed games keep to their rules."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from harness.protocol.cheating import drop_out, forge, paused, play_on, send, tell
from harness.protocol.party import Party, eager
from p2pspite.common.packing import Malformed
from p2pspite.protocol import commands as do
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.records.audit import audit
from p2pspite.protocol.replica.waiting import IDLE_FOR_GOOD
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.frames import Damaged, frame, header, read_frames
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.statements import Say, read, sign
from p2pspite.review.replay import replay_lan_record
from p2pspite.storage.local_record import read_local_record

SAMPLES = Path(__file__).parents[1] / "samples"
VERDICTS = json.loads((SAMPLES / "version-1/verdicts.json").read_text())


@pytest.mark.parametrize("name", VERDICTS)
def test_verify_says_of_each_record_all_that_version_1_said(verify, name):
    status, said = verify(SAMPLES / "version-1" / name, "--json")
    assert said.items() >= VERDICTS[name].items()
    assert status == (not said["valid"]) and said["confirmed"] == said["valid"]
    never = [player["name"] for player in said["players"] if not player["signed"]]
    assert never == (["north"] if name == "never-signed.spite" else [])
    assert replay_lan_record(SAMPLES / "version-1" / name).ending


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_test_vector_of_each_version(verify, version):
    expected = json.loads((SAMPLES / f"record-{version}.json").read_text())
    status, said = verify(path := SAMPLES / f"record-{version}.spite", "--json")
    assert status == 0 and said.items() >= expected["verify"].items()
    frames = replay_lan_record(path).frames
    assert [str(e.move) for step in frames for e in step.events if e.move] == expected["moves"]
    assert frames[0].game.to_dict() == expected["deal"]


def items_of(name):
    return [item for item, _ in read_frames((SAMPLES / name).read_bytes(), "record", 1)]


def test_a_result_that_a_vote_could_still_overrule_is_unfinished():
    items = [item for item in items_of("version-1/cheat-voted-off.spite") if item[0] != "closing"]
    two_left = audit(header("record", 1) + b"".join(map(frame, items)))
    assert (two_left.is_finished, two_left.is_confirmed) == (True, False)
    party = Party(3, version=1)
    party.run(lambda: party.peers[0].ledger.step is None)
    assert not party.audit(0).is_finished


def test_a_record_of_version_1_has_no_parts_of_version_2():
    items = items_of("version-1/leave.spite")
    with pytest.raises(Damaged, match="unknown part"):
        audit(header("record", 1) + b"".join(map(frame, [items[0], ["agreed", items[1][1][0]]])))


def test_a_rule_key_that_was_added_later_takes_its_old_value():
    found = audit((SAMPLES / "record-1.spite").read_bytes())
    assert found.is_finished and found.opening.terms.rules.reshuffle_limit == 0
    assert read_local_record(SAMPLES / "local-record-v1.spite").rules.reshuffle_limit == 0

    old, members = found.opening.terms, found.opening.members
    new = replace(old, rules=replace(old.rules, reshuffle_limit=30))
    assert Opening.draw_up(new, members).terms.rules.reshuffle_limit == 30


def test_a_game_of_version_1_stores_only_what_version_1_knows():
    party = paused(3, version=1)
    party.restart(1)
    party.rejoin(1)
    party.peers[0].leave()
    play_on(party)
    party.assert_one_result([1, 2])
    record = party.peers[1].record()
    assert record.startswith(b"p2pspite record 1\n") and record.endswith(frame(["end", None]))
    assert audit(record).is_confirmed


def test_nobody_is_voted_off_a_game_of_version_1():
    party = paused(3, version=1)
    drop_out(party, 2)
    party.sent.clear()
    party.vote([0, 1], [2])
    party.peers[0].do(do.VoteByItself(True))
    party.wait(IDLE_FOR_GOOD)
    assert not party.peers[0].now.can_go_on_without([2]) and party.peers[0].now.despaired_of >= {2}
    assert {message[0] for _, _, message in party.sent} == {"status"}
    tell(party, 2, forge(party.peers[2], Say.COMMIT, b""))
    assert party.peers[0].status is Status.DEADLOCKED and party.audit(0).fatal.culprit == 2


def test_a_vote_gets_no_answer():
    party = paused(4, version=1)
    party.flush(0)
    tell(party, 1, forge(party.peers[1], Say.VOTE, [[3], 7]), [0])
    assert not party.peers[0].outbox


@pytest.mark.parametrize("is_saved_up", [False, True])
def test_a_ballot_that_carried_is_taken_unless_all_its_voters_have_played_on(is_saved_up):
    party = paused(3, version=1)
    victim, head = party.peers[2], party.peers[2].ledger.head
    votes = [forge(peer, Say.VOTE, [[2], 0]) for peer in party.peers[:2]]
    if is_saved_up:
        for peer in party.peers:
            peer.policy = eager
        party.run(lambda: victim.ledger.head.height > head.height + 5)
    send(party, 0, 2, ["branch", head.hash, [votes]])
    assert victim.status is (Status.PLAYING if is_saved_up else Status.REMOVED)


def test_an_entry_of_votes_needs_every_other_peer_on_one_ballot_in_its_one_form():
    party = paused(4, version=1)
    head = party.peers[3].ledger.head

    def votes(kind=Say.VOTE, payload=([3], 0), **where):
        return [forge(peer, kind, payload, **where) for peer in party.peers[:3]]

    longer = sign(party.opening, party.identities[2], votes()[2][:-65] + b"\xcc\x00")
    for entry in (
        votes()[:2],
        [*votes()[:2], votes(payload=([3], 1))[2]],
        [*votes()[:2], votes(Say.VETO)[2]],
        [*votes()[:2], longer],
        votes(payload=([3, 3], 0)),
        votes(position=head.before.position),
    ):
        with pytest.raises(Malformed):
            Ledger(party.opening, head).append([read(party.opening, data) for data in entry])
    (ledger := Ledger(party.opening, head)).append([read(party.opening, data) for data in votes()])
    assert ledger.table.gone == {3: "removed"}
