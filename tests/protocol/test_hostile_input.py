"""Seeded runs of the fuzz targets, and the limits on what a peer can make another keep."""

import random

import pytest

from p2pspite.packing import Malformed, pack, unpack
from p2pspite.protocol import pool, voting
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.statements import MAX_SIZE, Position, Say
from scripts.fuzz import Targets
from tests.protocol.cheating import forge, tell
from tests.protocol.party import Party


@pytest.fixture(scope="module")
def targets():
    return Targets()


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(min(len(data), rng.choice([60, 400, 10**6])) + 1)
        data[at : at + rng.choice([0, 1, 1, 1, 8])] = rng.randbytes(rng.choice([0, 1, 1, 1, 3]))
    return bytes(data)


@pytest.mark.parametrize("name", Targets.NAMES)
def test_mutated_input_is_refused_or_taken_but_never_crashes(targets, name):
    rng, samples = random.Random(name), targets.samples(name)
    assert all(getattr(targets, name)(sample) for sample in samples[:3])
    taken = [getattr(targets, name)(mutated(rng.choice(samples), rng)) for _ in range(120)]
    assert not all(taken)


@pytest.fixture
def party():
    party = Party(3)
    party.run_to_move()
    return party


def test_an_oversized_statement_is_refused_unread(party):
    with pytest.raises(Malformed):
        tell(party, 0, forge(party.peers[0], Say.CHAT, [1, "x" * MAX_SIZE]))


def test_statements_for_the_future_are_kept_only_up_to_a_limit(party):
    for n in range(3 * pool.MAX_EARLY):
        tell(
            party,
            0,
            forge(party.peers[0], Say.ACT, None, position=Position(0, 1000 + n, bytes(32))),
        )
    assert len(party.peers[1].pool._early[0]) == pool.MAX_EARLY


def test_ballots_are_kept_only_up_to_a_limit(party):
    for attempt in range(voting.MAX_PER_PEER + 20):
        tell(party, 0, forge(party.peers[0], Say.VETO, [[2], attempt]), [1])
    assert len(party.peers[1].loose()) == voting.MAX_PER_PEER


def test_holds_are_limited_and_old_chat_cannot_be_played_again(party):
    speaker, listener = party.peers[0], party.peers[1]
    said = [(Say.HOLD, n) for n in (1, 1, 2, 3)] + [(Say.CHAT, [n, "hi"]) for n in (5, 5, 4, 6)]
    listener.fresh.clear()
    for kind, payload in said:
        tell(party, 0, forge(speaker, kind, payload), [1])
    assert [heard.payload for heard in listener.fresh] == [1, 2, [5, "hi"], [6, "hi"]]


def test_only_the_active_player_can_say_ready(party):
    step = party.peers[0].ledger.step
    first, active = (party.peers[slot.peer] for slot in (step.slots[0], step.slots[-1]))
    tell(party, first.me, forge(first, Say.READY, None))
    assert not active.window_ready
    tell(party, active.me, forge(active, Say.READY, None))
    assert first.window_ready


@pytest.mark.parametrize("fault", ["version", "twice", "weak key", "crowd", "rules"])
def test_an_unsound_opening_is_refused(party, fault):
    version, terms, members = unpack(party.opening.data)
    if fault == "version":
        version = 2
    elif fault == "twice":
        members[1][0] = members[0][0]
    elif fault == "weak key":
        members[1][0] = bytes(32)
    elif fault == "crowd":
        members[0][3] = ["bot"] * 3
    else:
        terms[1]["hand_size"] = 10**6
    with pytest.raises(Malformed):
        Opening(pack([version, terms, members]))


def test_names_in_an_opening_stay_text_and_differ(party):
    version, terms, members = unpack(party.opening.data)
    for member, name in zip(members, ["\x1b[2Jann\u202e", "[2JANN", "x" * 99], strict=True):
        member[1] = name
    names = [sitter.name for sitter in Opening(pack([version, terms, members])).sitters]
    assert names == ["[2Jann", "[2JANN#2", "x" * 20]


def test_an_opening_over_its_limit_is_refused(party):
    version, terms, members = unpack(party.opening.data)
    terms[0] = "x" * 9000
    with pytest.raises(Malformed, match="too long"):
        Opening(pack([version, terms, members]))


def test_an_unknown_message_is_refused(party):
    with pytest.raises(Malformed):
        party.nodes[0].gossip.receive(1, ["open", 7])


def test_a_ballot_has_one_form(party):
    tell(party, 0, forge(party.peers[0], Say.VOTE, [[2, 2], 0]), [1])
    assert not party.peers[1].loose()
