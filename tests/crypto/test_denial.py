import pytest

from harness.crypto import hostile, second_client
from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import face_point, public_cipher
from p2pspite.crypto.denial import check_denial, deny
from p2pspite.crypto.group import IDENTITY, BadProof
from p2pspite.crypto.shuffle import reencrypt

CONTEXT = b"game, seat, position"
X = group.random_scalar()
KEY = group.public_key(X)
SEVEN = reencrypt(KEY, public_cipher(7, KEY), group.random_scalar())
PROOF = deny(CONTEXT, X, KEY, SEVEN, 1)


def refused(reason, context=CONTEXT, key=KEY, cipher=SEVEN, face=1, proof=PROOF):
    with pytest.raises(BadProof, match=reason):
        check_denial(context, key, cipher, face, proof)


@pytest.mark.parametrize("prove", [deny, second_client.deny])
def test_every_other_face_can_be_denied(prove):
    for face in {*range(1, 32)} - {7}:
        check_denial(CONTEXT, KEY, SEVEN, face, prove(CONTEXT, X, KEY, SEVEN, face))


@pytest.mark.parametrize(
    "cipher",
    [
        (SEVEN[0], IDENTITY),
        (SEVEN[0], face_point(1)),
        (SEVEN[0], group.add(SEVEN[0], face_point(1))),
        (IDENTITY, face_point(7)),
        public_cipher(7, KEY),
    ],
    ids=["B is the identity", "Z is the identity", "Z is A", "A is the identity", "A is G"],
)
def test_an_arranged_card_does_not_stop_an_honest_denial(cipher):
    check_denial(CONTEXT, KEY, cipher, 1, deny(CONTEXT, X, KEY, cipher, 1))


def test_the_true_face_cannot_be_denied():
    with pytest.raises(ValueError, match="is that face"):
        deny(CONTEXT, X, KEY, SEVEN, 7)
    refused("identity", face=7, proof=second_client.deny(CONTEXT, X, KEY, SEVEN, 7))


def test_the_true_face_cannot_be_denied_with_another_secret():
    refused("does not hold", face=7, proof=second_client.deny(CONTEXT, X + 1, KEY, SEVEN, 7))


def test_w_is_blinded_so_that_it_does_not_name_the_face():
    again = deny(CONTEXT, X, KEY, SEVEN, 1)
    unblinded = group.subtract(face_point(1), face_point(7))
    assert len({PROOF[:32], again[:32], unblinded}) == 3


def test_a_proof_belongs_to_its_whole_statement():
    other = hostile.random_point()
    refused("does not hold", context=b"another seat")
    refused("does not hold", key=other)
    refused("does not hold", cipher=(other, SEVEN[1]))
    refused("does not hold", cipher=(SEVEN[0], other))
    refused("does not hold", face=2)
    refused("no such face", face=32)


def test_a_proof_does_not_move_to_another_card_and_face_with_the_same_z():
    b = group.add(group.subtract(SEVEN[1], face_point(1)), face_point(2))
    refused("does not hold", cipher=(SEVEN[0], b), face=2)


def test_a_changed_w_is_refused():
    refused("does not hold", proof=hostile.replaced(PROOF, 0, hostile.random_point()))


@pytest.mark.parametrize("index", range(1, 4))
def test_a_changed_scalar_is_refused(index):
    refused("does not hold", proof=hostile.plus(PROOF, index, 1))
    for proof in hostile.with_bad_scalars(PROOF, index):
        refused("out of range", proof=proof)


@pytest.mark.parametrize(("point", "reason"), hostile.BAD_POINTS)
def test_bad_points_are_refused_in_every_slot(point, reason):
    refused(reason, key=point)
    refused(reason, proof=hostile.replaced(PROOF, 0, point))
    refused(None, cipher=(point, SEVEN[1]))
    refused(None, cipher=(SEVEN[0], point))


def test_bad_shapes_are_refused():
    for key in hostile.misshapen(KEY):
        refused("wrong length", key=key)
    for proof in hostile.misshapen(PROOF):
        refused("wrong length", proof=proof)
