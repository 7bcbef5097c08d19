"""Seeded stand-ins for the system's randomness, so that a failing game can be played again."""

import random
from unittest import mock


def seeded_secrets(seed):
    rng = random.Random(f"secrets/{seed}")
    return mock.patch.multiple(
        "secrets",
        randbelow=rng.randrange,
        token_bytes=rng.randbytes,
        choice=rng.choice,
        SystemRandom=lambda: rng,
    )
