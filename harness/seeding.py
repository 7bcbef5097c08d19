"""Seeded stand-ins for the system's randomness, so that a failing game can be played again."""

import os
import random
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from harness.startup import sitecustomize


def seeded_secrets(seed):
    """One stream for everything, which suits a run in memory: there the order of draws is fixed."""
    rng = random.Random(f"secrets/{seed}")
    return mock.patch.multiple(
        "secrets",
        randbelow=rng.randrange,
        token_bytes=rng.randbytes,
        choice=rng.choice,
        SystemRandom=lambda: rng,
    )


@contextmanager
def seeded_processes(seed, starts):
    """Seeds this process, and each that it starts. They count themselves in files at `starts`."""
    with pytest.MonkeyPatch.context() as patch:
        random.seed(seed)
        for module, name, value in sitecustomize.stand_ins(lambda: seed):
            patch.setattr(module, name, value)
        patch.setenv(sitecustomize.SEED, seed)
        patch.setenv(sitecustomize.STARTS, str(starts))
        patch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), prepend=os.pathsep)
        yield
