import pytest

from harness.crypto import hostile, second_client
from p2pspite.crypto import group
from p2pspite.crypto.group import IDENTITY, BadProof
from p2pspite.crypto.keys import check_key, joint_key, prove_key

CONTEXT = b"game, seat, position"
X = group.random_scalar()
KEY = group.public_key(X)
PROOF = prove_key(CONTEXT, X)


def refused(reason, context=CONTEXT, key=KEY, proof=PROOF):
    with pytest.raises(BadProof, match=reason):
        check_key(context, key, proof)


@pytest.mark.parametrize("prove", [prove_key, second_client.prove_key])
def test_an_honest_proof_is_accepted(prove):
    check_key(CONTEXT, KEY, prove(CONTEXT, X))


def test_each_proof_has_a_fresh_nonce():
    assert prove_key(CONTEXT, X) != PROOF


def test_a_proof_belongs_to_its_context_and_key():
    refused("does not hold", context=b"another seat")
    refused("does not hold", key=hostile.random_point())


@pytest.mark.parametrize("index", range(2))
def test_a_changed_scalar_is_refused(index):
    refused("does not hold", proof=hostile.plus(PROOF, index, 1))
    for proof in hostile.with_bad_scalars(PROOF, index):
        refused("out of range", proof=proof)


def test_bad_keys_and_shapes_are_refused():
    for key, reason in hostile.BAD_POINTS:
        refused(reason, key=key)
    for key in hostile.misshapen(KEY):
        refused("wrong length", key=key)
    for proof in hostile.misshapen(PROOF):
        refused("wrong length", proof=proof)


def test_a_true_proof_of_the_secret_zero_is_refused():
    refused("identity", key=IDENTITY, proof=second_client.prove_key(CONTEXT, 0))


def test_the_joint_key_is_the_sum_even_when_some_keys_cancel():
    keys = [group.public_key(x) for x in (X, -X, 3, 4)]
    assert joint_key(keys) == group.public_key(7)


def test_keys_that_cancel_out_are_refused():
    with pytest.raises(BadProof, match="cancel"):
        joint_key([KEY, group.public_key(-X)])


def test_a_joint_key_takes_no_bad_point():
    for key, _ in hostile.BAD_POINTS:
        with pytest.raises(BadProof, match="not in the group"):
            joint_key([KEY, key])
