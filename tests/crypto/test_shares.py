import pytest

from harness.crypto import hostile, second_client
from p2pspite.crypto import group
from p2pspite.crypto.group import BASE, IDENTITY, BadProof
from p2pspite.crypto.shares import check_shares, make_shares, prove_shares, share

CONTEXT = b"game, seat, position"
X = group.random_scalar()
KEY = group.public_key(X)
CIPHERS = [(hostile.random_point(), hostile.random_point()) for _ in range(3)]
FIRST_HALVES = [a for a, _ in CIPHERS]
SHARES, PROOF = make_shares(CONTEXT, X, KEY, CIPHERS)


def refused(reason, context=CONTEXT, key=KEY, ciphers=CIPHERS, shares=SHARES, proof=PROOF):
    with pytest.raises(BadProof, match=reason):
        check_shares(context, key, ciphers, shares, proof)


def refused_with_its_own_proof(reason, shares):
    refused(reason, shares=shares, proof=prove_shares(CONTEXT, X, KEY, CIPHERS, shares))


def swapped(items, index, item):
    return [*items[:index], item, *items[index + 1 :]]


@pytest.mark.parametrize(
    "ciphers",
    [
        CIPHERS[:1],
        CIPHERS,
        [CIPHERS[0]] * 3,
        [(BASE, KEY), (KEY, KEY), (SHARES[0], KEY), CIPHERS[0]],
        [(BASE, KEY), (group.public_key(-1), KEY)],
        [(IDENTITY, IDENTITY)],
    ],
    ids=["one", "several", "equal", "cards that are shares", "opposite", "identity"],
)
def test_honest_shares_are_accepted_whatever_the_cards(ciphers):
    shares, proof = make_shares(CONTEXT, X, KEY, ciphers)
    assert shares == [second_client.total([X], [a]) for a, _ in ciphers]
    check_shares(CONTEXT, KEY, ciphers, shares, proof)


def test_a_second_clients_proof_is_accepted():
    proof = second_client.prove_shares(CONTEXT, X, KEY, FIRST_HALVES, SHARES)
    check_shares(CONTEXT, KEY, CIPHERS, SHARES, proof)


def test_the_proof_outlives_stripping_other_shares():
    check_shares(CONTEXT, KEY, [(a, IDENTITY) for a in FIRST_HALVES], SHARES, PROOF)


def test_each_proof_has_a_fresh_nonce():
    assert make_shares(CONTEXT, X, KEY, CIPHERS)[1] != PROOF


def test_a_proof_belongs_to_its_context_key_and_order():
    refused("does not hold", context=b"another seat")
    refused("does not hold", key=hostile.random_point())
    refused("does not hold", shares=SHARES[::-1])
    refused("does not hold", ciphers=CIPHERS[::-1], shares=SHARES[::-1])
    refused("does not hold", ciphers=CIPHERS[:2], shares=SHARES[:2])


@pytest.mark.parametrize("index", range(3))
def test_a_changed_card_or_share_is_refused(index):
    other = hostile.random_point()
    refused("does not hold", ciphers=swapped(CIPHERS, index, (other, other)))
    refused("does not hold", shares=swapped(SHARES, index, other))
    for false in (other, IDENTITY):
        refused_with_its_own_proof("does not hold", swapped(SHARES, index, false))


@pytest.mark.parametrize("index", range(2))
def test_a_changed_scalar_is_refused(index):
    refused("does not hold", proof=hostile.plus(PROOF, index, 1))
    for proof in hostile.with_bad_scalars(PROOF, index):
        refused("out of range", proof=proof)


def test_shares_under_another_secret_are_refused():
    shares, proof = make_shares(CONTEXT, X + 1, KEY, CIPHERS)
    refused("does not hold", shares=shares, proof=proof)


def test_two_false_shares_cannot_cancel():
    _, weights = second_client.share_weights(CONTEXT, KEY, FIRST_HALVES, SHARES)
    for first, second in [(1, -1), (weights[1], -weights[0])]:
        errors = map(group.public_key, (first, second))
        false = [*map(group.add, SHARES, errors), SHARES[2]]
        refused_with_its_own_proof("does not hold", false)


def test_a_share_with_a_small_order_part_is_refused():
    false = swapped(SHARES, 1, group.add(SHARES[1], hostile.ORDER_TWO))
    refused_with_its_own_proof("not in the group", false)


def test_true_shares_of_the_secret_zero_are_refused():
    shares, proof = make_shares(CONTEXT, 0, IDENTITY, CIPHERS)
    refused("identity", key=IDENTITY, shares=shares, proof=proof)


def test_the_number_of_shares_must_match():
    refused("number of shares", shares=SHARES[:2])
    refused("number of shares", shares=[*SHARES, share(X, CIPHERS[0])])
    proof = prove_shares(CONTEXT, X, KEY, [], [])
    refused("number of shares", ciphers=[], shares=[], proof=proof)


def test_bad_points_are_refused_in_every_slot():
    for point in hostile.NOT_IN_GROUP.values():
        refused("not in the group", key=point)
        for index in range(3):
            refused("not in the group", shares=swapped(SHARES, index, point))
            refused("not in the group", ciphers=swapped(CIPHERS, index, (point, KEY)))


def test_bad_shapes_are_refused():
    for point in hostile.misshapen(KEY):
        refused("wrong length", key=point)
        refused("wrong length", shares=swapped(SHARES, 2, point))
    for proof in hostile.misshapen(PROOF):
        refused("wrong length", proof=proof)
