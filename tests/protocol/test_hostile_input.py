"""The limits on what a peer can make another keep."""

import pytest

from harness.protocol.cheating import (
    forge,
    forge_restart,
    forge_vote,
    paused,
    send,
    show,
    stalled_at,
    tell,
)
from harness.protocol.party import Party
from p2pspite.common.packing import Malformed, pack, unpack
from p2pspite.protocol import commands as do
from p2pspite.protocol.replica import branches, dropouts, pool
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.statements import MAX_SIZE, Position, Say


@pytest.fixture
def party():
    party = Party(3)
    party.run_to_move()
    return party


def test_an_oversized_statement_is_refused_unread(party):
    assert not tell(party, 0, forge(party.peers[0], Say.CHAT, [1, "x" * MAX_SIZE]))


def test_statements_for_the_future_are_kept_only_up_to_a_limit(party):
    for n in range(3 * pool.MAX_EARLY):
        tell(
            party,
            0,
            forge(party.peers[0], Say.ACT, None, position=Position(0, 1000 + n, bytes(32))),
        )
    assert len(party.peers[1].replica.early) == pool.MAX_EARLY


def test_one_vote_is_kept_from_each_peer_and_none_is_journalled(party):
    listener, written = party.peers[1], len(party.peers[1].disk)
    for count in range(200):
        tell(party, 0, last := forge_vote(party.peers[0], [2], round=count, count=count), [1])
    assert [said.data for said in listener.replica.loose() if said.kind is Say.VOTE] == [last]
    assert len(listener.disk) == written


def test_restarts_are_kept_only_up_to_a_limit():
    party = paused(5)
    cheat, listener = party.peers[0], party.peers[4]
    for round in range(1, 3 * dropouts.MAX_RESTARTS):
        votes = [forge_vote(peer, [4], round - 1) for peer in party.peers[:4]]
        tell(party, 0, forge_restart(cheat, [4], votes, round), [4])
    held = [said.payload[0] for said in listener.replica.loose() if said.kind is Say.RESTART]
    assert held == list(range(2 * dropouts.MAX_RESTARTS, 3 * dropouts.MAX_RESTARTS))


def test_a_peer_cannot_have_the_log_run_again_without_end(monkeypatch):
    party = paused(3)
    listener, replays = party.peers[1], []
    ledger = branches.Ledger
    monkeypatch.setattr(branches, "Ledger", lambda *given: replays.append(0) or ledger(*given))
    earlier = [head.entry[-1].data for head in reversed(listener.ledger.head.since(0))]
    for data in earlier:
        send(party, 0, 1, ["proof", [data]])
    assert len(replays) == branches.REPLAYS_AT_ONCE < len(earlier)
    listener.clock += branches.SECONDS_PER_REPLAY
    for data in earlier:
        send(party, 0, 1, ["proof", [data]])
    assert len(replays) == branches.REPLAYS_AT_ONCE + 1


def test_entries_after_an_unknown_head_are_ignored(party):
    assert show(party, 0, 1, Position(0, 5, bytes(32)), [b"anything"])


def test_holds_are_limited_and_old_chat_cannot_be_played_again(party):
    speaker, listener = party.peers[0], party.peers[1]
    said = [(Say.HOLD, n) for n in (1, 1, 2, 3)] + [(Say.CHAT, [n, "hi"]) for n in (5, 5, 4, 6)]
    listener.snapshots.clear()
    for kind, payload in said:
        tell(party, 0, forge(speaker, kind, payload), [1])
    assert [said.text for now in listener.snapshots for said in now.remarks] == [
        None,
        None,
        "hi",
        "hi",
    ]


def test_only_the_active_player_can_say_ready(party):
    step = party.peers[0].ledger.step
    first, active = (party.peers[slot.peer] for slot in (step.slots[0], step.slots[-1]))
    tell(party, first.me, forge(first, Say.READY, None))
    assert not active.pool.window_ready
    tell(party, active.me, forge(active, Say.READY, None))
    assert first.pool.window_ready


@pytest.mark.parametrize("fault", ["version", "twice", "weak key", "crowd", "cup", "rules"])
def test_an_unsound_opening_is_refused(party, fault):
    version, terms, members = unpack(party.opening.data)
    if fault == "version":
        version = 4
    elif fault == "twice":
        members[1]["key"] = members[0]["key"]
    elif fault == "weak key":
        members[1]["key"] = bytes(32)
    elif fault == "crowd":
        members[0]["bots"] = ["bot"] * 3
    elif fault == "cup":
        terms["tournament"] = b"short"
    else:
        terms["rules"]["hand_size"] = 10**6
    with pytest.raises(Malformed):
        Opening(pack([version, terms, members]))


def test_names_in_an_opening_stay_text_and_differ(party):
    version, terms, members = unpack(party.opening.data)
    for member, name in zip(members, ["\x1b[2Jann\u202e", "[2JANN", "x" * 99], strict=True):
        member["nickname"] = name
    names = [owner.name for owner in Opening(pack([version, terms, members])).seats]
    assert names == ["[2Jann", "[2JANN#2", "x" * 20]


def test_an_opening_over_its_limit_is_refused(party):
    version, terms, members = unpack(party.opening.data)
    terms["table"] = "x" * 9000
    with pytest.raises(Malformed, match="too long"):
        Opening(pack([version, terms, members]))


@pytest.mark.parametrize("where", ["terms", "member"])
def test_a_term_from_a_later_release_is_refused_with_advice(party, where):
    version, terms, members = unpack(party.opening.data)
    (terms if where == "terms" else members[1])["handicap"] = 30
    with pytest.raises(Malformed, match=r"`handicap`.*Upgrade p2pspite"):
        Opening(pack([version, terms, members]))


@pytest.mark.parametrize(
    "message",
    [
        ["open", 7],
        [],
        ["say"],
        ["say", "text"],
        ["status", [], b"", [], []],
        ["status", [[True, bytes(32)]], b"", [], []],
        ["status", [[0, bytes(32)]], b"", [99], []],
        ["branch", bytes(32), [[]] * 201],
        ["want", [bytes(32)] * 65],
        ["proof", [b"a"] * 4],
    ],
)
def test_a_misshapen_message_cuts_the_link(party, message):
    assert not send(party, 1, 0, message)


def test_a_statement_of_protocol_1_is_a_cheat(party):
    tell(party, 0, forge(party.peers[0], Say.VETO, [[2], 0]), [1])
    assert "cannot be read" in party.peers[1].cheats[0].deed


def test_a_link_that_is_down_is_not_listened_to(party):
    party.peers[1].do(do.LinkDown(0))
    party.peers[1].receive(0, pack(["say", forge(party.peers[0], Say.COMMIT, b"")]))
    assert not party.peers[1].cheats


def test_many_forms_of_one_statement_take_no_room():
    party = stalled_at(Say.COMMIT)
    for n in range(50):
        send(party, 0, 1, ["proof", [forge(party.peers[0], Say.COMMIT, bytes([n]) * 32)]])
    assert len(party.peers[1].ledger.step._checked) == 3
