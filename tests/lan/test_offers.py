"""Which changes in a lobby make a guest wait before signing."""

from dataclasses import replace

import pytest

from p2pspite.crypto.identity import Identity
from p2pspite.lan.lobby.offers import TIME_TO_READ, Offer, ReadingTime
from p2pspite.protocol.wire.opening import Member, Opening, Terms
from p2pspite.rules import load_rules

TERMS = Terms("Den", load_rules(), pace=1, patience=120)
ANN, BOB, CY, DEE = (
    Member(Identity().key, name, bytes(16)) for name in ("ann", "bob", "cy", "dee")
)
WITH_A_BOT = ANN._replace(bots=("greedy",))


def offer(*members, capacity=None, **terms):
    return Offer(replace(TERMS, **terms), members, capacity)


def waits(*offers, last_game=None, is_attended=False):
    """Whether the last of these, each a minute after the one before, makes the guest wait."""
    last = last_game and Offer.of(Opening.draw_up(TERMS, last_game))
    grace = ReadingTime(BOB.key, last, is_attended=is_attended)
    for minute, each in enumerate(offers):
        grace.see(each, 60 * minute)
    return grace.until == 60 * minute + TIME_TO_READ


@pytest.mark.parametrize(
    "change",
    [
        {"table": "Pit"},
        {"rules": load_rules("classic")},
        {"pace": 0},
        {"patience": 1},
        {"hints": False},
        {"capacity": 4},
        {"capacity": None},
    ],
)
def test_any_term_and_the_number_of_seats(change):
    assert waits(offer(ANN, BOB, capacity=3), offer(ANN, BOB, **{"capacity": 3} | change))


def test_a_person_reads_terms_once():
    full, lent = offer(ANN, BOB, capacity=2), BOB._replace(guests=("kid",))
    assert waits(full, is_attended=True)
    assert not waits(full, full, is_attended=True)
    assert not waits(full, is_attended=True, last_game=[ANN, BOB])
    assert waits(offer(ANN, BOB, capacity=3), offer(ANN, lent, capacity=3))
    assert not waits(offer(ANN, BOB, capacity=3), offer(ANN, lent), last_game=[ANN, lent])


def test_filling_the_announced_seats_is_no_change():
    assert not waits(offer(ANN, BOB, capacity=2))
    assert not waits(offer(ANN, BOB, capacity=4), offer(WITH_A_BOT, BOB, CY, capacity=4))
    assert not waits(offer(ANN, BOB, capacity=2), offer(ANN, BOB))


def test_with_no_seats_announced_each_one_taken_is_a_change():
    assert waits(offer(ANN, BOB))
    assert waits(offer(ANN, BOB), offer(WITH_A_BOT, BOB))
    assert not waits(offer(ANN, BOB), offer(ANN, BOB))


def test_swapping_a_player_is_a_change():
    assert waits(offer(ANN, BOB, CY, capacity=3), offer(ANN, BOB, DEE, capacity=3))
    assert waits(offer(ANN, BOB, capacity=2), offer(ANN._replace(nickname="cy"), BOB, capacity=2))
    twin = CY._replace(nickname="ann")
    assert waits(offer(BOB, ANN, twin, capacity=3), offer(BOB, twin, ANN, capacity=3))
    two_bots = ANN._replace(bots=("greedy", "greedy"))
    assert waits(offer(two_bots, BOB), last_game=[WITH_A_BOT, BOB, CY])


def test_a_rematch_waits_only_for_what_is_new():
    last = [ANN, BOB, CY]
    assert not waits(offer(ANN, BOB), offer(ANN, BOB, CY), last_game=last)
    assert not waits(offer(BOB, CY), last_game=last)
    assert waits(offer(ANN, BOB, CY), offer(ANN, BOB), last_game=last)
    assert waits(offer(ANN, BOB, capacity=3), offer(ANN, BOB, DEE, capacity=3), last_game=last)
    assert waits(offer(ANN, BOB, DEE), last_game=last)
    assert waits(offer(ANN, BOB, pace=2), last_game=last)
    assert waits(offer(ANN, BOB, pace=2), offer(ANN, BOB), last_game=last)
