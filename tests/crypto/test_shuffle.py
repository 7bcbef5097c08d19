from collections import Counter
from itertools import permutations

import pytest

from harness.crypto import hostile, second_client
from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import face_of, pack_ciphers, public_cipher, strip
from p2pspite.crypto.group import IDENTITY, ORDER, BadProof
from p2pspite.crypto.shares import share
from p2pspite.crypto.shuffle import (
    check_shuffle,
    prove_shuffle,
    random_permutation,
    reencrypt,
    shuffle,
    unpack_ciphers,
)

CONTEXT = b"game, seat, position"
X = group.random_scalar()
JOINT = group.public_key(X)
N = 3
PUBLIC = [public_cipher(face, JOINT) for face in range(1, N + 1)]
INPUTS = [reencrypt(JOINT, cipher, group.random_scalar()) for cipher in PUBLIC]
OUTPUTS, PROOF = shuffle(CONTEXT, JOINT, INPUTS)
POINT_SLOTS = range(N + 6)
SCALAR_SLOTS = range(N + 6, 3 * N + 9)
RANDOMNESS = [group.random_scalar() for _ in range(N)]
IN_PLACE = [reencrypt(JOINT, *pair) for pair in zip(INPUTS, RANDOMNESS, strict=True)]


def refused(reason, context=CONTEXT, joint=JOINT, inputs=INPUTS, outputs=OUTPUTS, proof=PROOF):
    with pytest.raises(BadProof, match=reason):
        check_shuffle(context, joint, inputs, outputs, proof)


def refused_with_its_own_proof(reason, outputs, order=range(N), inputs=INPUTS, s=RANDOMNESS):
    proof = prove_shuffle(CONTEXT, JOINT, inputs, outputs, order, s)
    refused(reason, inputs=inputs, outputs=pack_ciphers(outputs), proof=proof)


def faces(ciphers):
    return [face_of(strip(cipher, [share(X, cipher)])) for cipher in ciphers]


def shuffled(inputs):
    return check_shuffle(CONTEXT, JOINT, inputs, *shuffle(CONTEXT, JOINT, inputs))


def mixed_by_second_client(matrix, unmix):
    """The outputs are `unmix` times the inputs. The proof commits to `matrix`."""
    halves = list(zip(*INPUTS, strict=True))
    mixed = [tuple(second_client.total(row, half) for half in halves) for row in unmix]
    outputs = [reencrypt(JOINT, *pair) for pair in zip(mixed, RANDOMNESS, strict=True)]
    proof = second_client.prove_shuffle(CONTEXT, JOINT, INPUTS, outputs, matrix, RANDOMNESS)
    return pack_ciphers(outputs), proof


def chi_square(orders, cards):
    counts = Counter(map(tuple, orders))
    assert set(counts) == set(permutations(cards))
    expected = len(orders) / len(counts)
    return sum((count - expected) ** 2 / expected for count in counts.values())


@pytest.mark.parametrize("n", [1, 2, 3, 110, 400])
def test_shuffles_keep_the_cards_and_change_every_ciphertext(n):
    dealt = [1 + index % 31 for index in range(n)]
    first = shuffled([public_cipher(face, JOINT) for face in dealt])
    second = shuffled(first)
    assert sorted(faces(second)) == sorted(dealt)
    assert len({point for cipher in first + second for point in cipher}) == 4 * n


def test_unpacking_gives_what_checking_gives():
    assert unpack_ciphers(OUTPUTS) == check_shuffle(CONTEXT, JOINT, INPUTS, OUTPUTS, PROOF)


def test_a_second_clients_shuffle_is_accepted():
    matrix = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    outputs = check_shuffle(CONTEXT, JOINT, INPUTS, *mixed_by_second_client(matrix, matrix))
    assert faces(outputs) == [2, 3, 1]


@pytest.mark.parametrize(
    "inputs",
    [
        [INPUTS[0]] * 3,
        [INPUTS[0], tuple(group.multiply(-1, point) for point in INPUTS[0])],
        [(INPUTS[0][0], IDENTITY), (IDENTITY, INPUTS[1][1]), (IDENTITY, IDENTITY)],
        [(JOINT, JOINT), (second_client.point(b"shuffle/generator", 1), group.BASE)],
    ],
    ids=["equal", "opposite", "identities", "the proof's own bases"],
)
def test_arranged_inputs_do_not_stop_an_honest_shuffle(inputs):
    assert len(shuffled(inputs)) == len(inputs)


def test_a_lazy_shuffle_is_valid_and_harms_only_its_author():
    proof = prove_shuffle(CONTEXT, JOINT, INPUTS, INPUTS, range(N), [0] * N)
    assert check_shuffle(CONTEXT, JOINT, INPUTS, pack_ciphers(INPUTS), proof) == INPUTS


def test_two_proofs_of_one_shuffle_share_no_element():
    proofs = [prove_shuffle(CONTEXT, JOINT, INPUTS, IN_PLACE, range(N), RANDOMNESS) for _ in "ab"]
    assert len(set(group.split(b"".join(proofs), 6 * N + 18, "both"))) == 6 * N + 18


def test_permutations_are_uniform():
    # A fair source passes each of these two bounds all but once in a billion runs.
    assert chi_square([random_permutation(4) for _ in range(24_000)], range(4)) < 90


def test_shuffled_faces_are_uniform():
    decks = [unpack_ciphers(shuffle(CONTEXT, JOINT, PUBLIC)[0]) for _ in range(240)]
    assert chi_square([faces(deck) for deck in decks], [1, 2, 3]) < 56


def test_a_proof_belongs_to_its_context_key_and_order():
    refused("does not hold", context=b"another seat")
    refused("does not hold", joint=hostile.random_point())
    refused("does not hold", inputs=INPUTS[::-1])
    refused("does not hold", outputs=pack_ciphers(unpack_ciphers(OUTPUTS)[::-1]))


@pytest.mark.parametrize("index", range(2 * N))
def test_a_changed_half_of_any_card_is_refused(index):
    def changed(deck, point):
        return unpack_ciphers(hostile.replaced(pack_ciphers(deck), index, point))

    other = hostile.random_point()
    refused("does not hold", inputs=changed(INPUTS, other))
    refused("does not hold", outputs=hostile.replaced(OUTPUTS, index, other))
    refused_with_its_own_proof("does not hold", changed(IN_PLACE, other))
    twisted = group.add(hostile.element(pack_ciphers(IN_PLACE), index), hostile.ORDER_TWO)
    refused_with_its_own_proof("not in the group", changed(IN_PLACE, twisted))
    for point, reason in hostile.BAD_POINTS:
        refused(reason, outputs=hostile.replaced(OUTPUTS, index, point))
        refused(None, inputs=changed(INPUTS, point))


@pytest.mark.parametrize("index", POINT_SLOTS)
def test_a_changed_point_of_the_proof_is_refused(index):
    for point, reason in [(hostile.random_point(), "does not hold"), *hostile.BAD_POINTS]:
        refused(reason, proof=hostile.replaced(PROOF, index, point))


@pytest.mark.parametrize("index", SCALAR_SLOTS)
def test_a_changed_scalar_of_the_proof_is_refused(index):
    refused("does not hold", proof=hostile.plus(PROOF, index, 1))
    for proof in hostile.with_bad_scalars(PROOF, index):
        refused("out of range", proof=proof)


def test_a_bad_joint_key_is_refused():
    for point, reason in hostile.BAD_POINTS:
        refused(reason, joint=point)


def test_bad_shapes_are_refused():
    for proof in hostile.misshapen(PROOF):
        refused("wrong length", proof=proof)
    for outputs in hostile.misshapen(OUTPUTS):
        refused("wrong length", outputs=outputs)
    refused("no cards", inputs=[], outputs=b"", proof=PROOF[: 9 * 32])


def test_an_appended_or_dropped_card_is_refused():
    for outputs in ([*IN_PLACE, PUBLIC[0]], IN_PLACE[:-1]):
        refused_with_its_own_proof("wrong length", outputs)
    for inputs in ([*INPUTS, PUBLIC[0]], INPUTS[:-1]):
        outputs, proof = shuffle(CONTEXT, JOINT, inputs)
        refused("wrong length", outputs=outputs, proof=proof)


def test_a_swapped_in_card_is_refused():
    swapped_in = (
        IN_PLACE[0][0],
        group.add(IN_PLACE[0][1], group.subtract(PUBLIC[1][1], PUBLIC[0][1])),
    )
    outputs = [swapped_in, *IN_PLACE[1:]]
    assert faces(outputs) == [2, 2, 3]
    refused_with_its_own_proof("does not hold", outputs)


def test_a_duplicated_card_is_refused():
    order = [0, 0, 2]
    outputs = [reencrypt(JOINT, INPUTS[j], s) for j, s in zip(order, RANDOMNESS, strict=True)]
    refused_with_its_own_proof("does not hold", outputs, order)


def test_a_card_stripped_of_its_encryption_is_refused():
    s = [-1, *RANDOMNESS[1:]]
    outputs = [reencrypt(JOINT, *pair) for pair in zip(PUBLIC, s, strict=True)]
    assert outputs[0][0] == IDENTITY
    refused_with_its_own_proof("identity", outputs, inputs=PUBLIC, s=s)


def test_scaled_cards_are_refused():
    """This matrix keeps every product, so only the check of its row sums stops it."""
    half = pow(2, -1, ORDER)
    outputs, proof = mixed_by_second_client(
        [[2, 0, 0], [0, half, 0], [0, 0, 1]], [[half, 0, 0], [0, 2, 0], [0, 0, 1]]
    )
    refused("does not hold", outputs=outputs, proof=proof)


def test_blended_cards_are_refused():
    """This matrix's rows sum to one, so only the product check stops it."""
    outputs, proof = mixed_by_second_client(
        [[1, 0, 0], [2, -1, 0], [0, 0, 1]], [[1, 2, 0], [0, -1, 0], [0, 0, 1]]
    )
    refused("does not hold", outputs=outputs, proof=proof)
