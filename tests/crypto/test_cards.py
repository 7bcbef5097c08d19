import re
from pathlib import Path

import pytest

from harness.crypto import hostile, second_client
from p2pspite.crypto import group
from p2pspite.crypto.ciphertexts import FACES, face_of, face_point, public_cipher, strip
from p2pspite.crypto.group import BadProof
from p2pspite.crypto.keys import joint_key
from p2pspite.crypto.shares import share

SECRETS = [group.random_scalar() for _ in range(3)]
JOINT = joint_key([group.public_key(x) for x in SECRETS])


@pytest.mark.parametrize("face", range(1, 32))
def test_a_card_opens_with_every_share_and_not_with_fewer(face):
    cipher = public_cipher(face, JOINT)
    shares = [share(x, cipher) for x in SECRETS]
    assert face_of(strip(cipher, shares)) == face
    with pytest.raises(BadProof, match="no face"):
        face_of(strip(cipher, shares[1:]))


def test_faces_are_the_documented_points():
    assert [face_point(f) for f in FACES] == [second_client.point(b"face", f) for f in FACES]


def test_the_manuals_check_values_are_right():
    page = (Path(__file__).parents[2] / "docs/protocol/cryptography.md").read_text(encoding="utf-8")
    assert re.findall(r"\b[0-9a-f]{64}\b", page) == [
        group.digest("example", b"ab", b"c").hex(),
        group.encode_scalar(group.hash_to_scalar("example", b"ab", b"c")).hex(),
        face_point(1).hex(),
        group.hash_to_point("shuffle/generator", 1).hex(),
    ]


@pytest.mark.parametrize("face", [0, 32, -1, "1", None])
def test_an_unknown_face_is_refused(face):
    with pytest.raises(BadProof, match="no such face"):
        face_point(face)


def test_a_bad_share_opens_nothing():
    cipher = public_cipher(1, JOINT)
    for point in [*hostile.NOT_IN_GROUP.values(), *hostile.misshapen(JOINT)]:
        with pytest.raises(BadProof):
            face_of(strip(cipher, [point]))


def test_stripping_a_share_that_is_off_the_curve_is_refused():
    with pytest.raises(BadProof, match="not in the group"):
        strip(public_cipher(1, JOINT), [hostile.OFF_CURVE])
