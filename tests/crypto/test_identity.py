import re

from harness.crypto import hostile
from p2pspite.crypto.identity import Identity, fingerprint, is_signed, is_sound_key

ME = Identity()
SIGNATURE = ME.sign("move", b"message")


def test_a_signature_belongs_to_its_key_purpose_and_message():
    assert is_signed(ME.key, "move", b"message", SIGNATURE)
    assert not is_signed(Identity().key, "move", b"message", SIGNATURE)
    assert not is_signed(ME.key, "chat", b"message", SIGNATURE)
    assert not is_signed(ME.key, "move", b"massage", SIGNATURE)
    assert not is_signed(ME.key, "mov", b"emessage", SIGNATURE)


def test_a_changed_signature_is_refused():
    second_encoding = hostile.with_bad_scalars(SIGNATURE, 1)[-1]
    for signature in (b"", SIGNATURE[:-1], SIGNATURE + b"\0", SIGNATURE[::-1], second_encoding):
        assert not is_signed(ME.key, "move", b"message", signature)


def test_only_keys_in_the_group_are_sound():
    assert is_sound_key(ME.key)
    for key in [b"", ME.key + b"\0", *(point for point, _ in hostile.BAD_POINTS)]:
        assert not is_sound_key(key)
        assert not is_signed(key, "move", b"message", SIGNATURE)


def test_a_seed_brings_back_the_same_identity():
    assert Identity(ME.seed).sign("move", b"message") == SIGNATURE


def test_fingerprints_are_short_and_tell_keys_apart():
    assert re.fullmatch(r"[a-z2-7]{4}-[a-z2-7]{4}-[a-z2-7]{4}", fingerprint(ME.key))
    assert fingerprint(ME.key) != fingerprint(Identity().key)
