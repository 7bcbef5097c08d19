import pytest

from harness.crypto import hostile
from p2pspite.crypto import group
from p2pspite.crypto.group import BASE, IDENTITY, ORDER, BadProof

outside_the_group = pytest.mark.parametrize(
    "point", hostile.NOT_IN_GROUP.values(), ids=hostile.NOT_IN_GROUP.keys()
)


@outside_the_group
@pytest.mark.parametrize("scalar", [0, 1, 8, ORDER])
def test_multiplying_a_point_checks_it(point, scalar):
    """Every proof leans on this, most of which is libsodium's own behaviour."""
    with pytest.raises(BadProof, match="not in the group"):
        group.multiply(scalar, point)


@outside_the_group
def test_a_point_is_checked_even_when_its_terms_cancel(point):
    with pytest.raises(BadProof, match="not in the group"):
        group.combine([(5, point), (1, BASE), (-5, point)])


def test_no_point_has_a_second_encoding():
    for y in range(hostile.FIELD, 2**255):
        for sign in (0, 2**255):
            with pytest.raises(BadProof):
                group.multiply(1, (y + sign).to_bytes(32, "little"))


@pytest.mark.parametrize("point", hostile.misshapen(BASE))
def test_misshapen_points_are_refused(point):
    for check in (group.check_point, group.check_received, lambda p: group.multiply(3, p)):
        with pytest.raises(BadProof):
            check(point)


def test_zero_and_the_identity_are_ordinary_values_in_arithmetic():
    point = hostile.random_point()
    assert group.multiply(0, point) == group.multiply(ORDER, BASE) == IDENTITY
    assert group.multiply(5, IDENTITY) == group.combine([]) == IDENTITY
    assert group.combine([(2, point), (-1, group.add(point, point)), (1, BASE)]) == BASE


def test_errors_in_separate_equations_cannot_cancel():
    assert group.all_vanish([[(2, BASE), (-1, group.public_key(2))], []])
    assert not group.all_vanish([[(1, BASE)], [(-1, BASE)]])


@pytest.mark.parametrize("x", [1, 2**200, ORDER - 1])
def test_scalars_round_trip(x):
    assert group.decode_scalar(group.encode_scalar(x)) == x


@pytest.mark.parametrize("data", hostile.BAD_SCALARS + hostile.misshapen(group.encode_scalar(9)))
def test_bad_scalars_are_refused(data):
    with pytest.raises(BadProof):
        group.decode_scalar(data)


def test_a_zero_secret_has_no_key():
    with pytest.raises(BadProof, match="zero"):
        group.public_key(0)


def test_random_scalars_fill_the_range():
    scalars = {group.random_scalar() for _ in range(2000)}
    assert len(scalars) == 2000
    assert 0 < min(scalars) < ORDER // 50
    assert ORDER - ORDER // 50 < max(scalars) < ORDER


def test_digests_keep_purposes_and_parts_apart():
    cases = [("a", b"bc"), ("ab", b"c"), ("a", b"b", b"c"), ("a", b"bc", b""), ("b", b"bc")]
    assert len({group.digest(*case) for case in cases}) == len(cases)
