"""Seeds the deals of each Python process that a test starts.

Python imports this as it starts, because `harness.seeding.seeded_processes` has put this folder on
PYTHONPATH. The process may be an installed copy, so only the standard library is at hand.
"""

import os
import random
import secrets
import sys
from contextlib import suppress
from functools import cache

SEED, STARTS = "HARNESS_SEED", "HARNESS_STARTS"


def stand_ins(name_the_seed):
    """What to put in place of the system's randomness, as (module, name, value).

    Each module that draws has a stream of its own, so a link that is dialled twice changes no deal.
    """

    @cache
    def stream_of(module):
        # Through `token_hex` come passwords and the names of things, which two runs must not share.
        return real if module == "secrets" else random.Random(f"{seed()}/{module}")

    def callers_stream():
        return stream_of(sys._getframe(2).f_globals.get("__name__"))

    class SystemRandom(random.Random):
        def __init__(self):
            super().__init__(callers_stream().getrandbits(256))

    real, seed = random.SystemRandom(), cache(name_the_seed)
    return [
        (random, "SystemRandom", SystemRandom),
        (secrets, "SystemRandom", SystemRandom),
        (secrets, "choice", lambda among: callers_stream().choice(among)),
        (secrets, "randbelow", lambda bound: callers_stream().randrange(bound)),
        (secrets, "randbits", lambda bits: callers_stream().getrandbits(bits)),
        (secrets, "token_bytes", lambda size=None: callers_stream().randbytes(size or 32)),
    ]


def seed_of_this_process():
    """From the test, the player's data folder, and how many have drawn there before."""
    home = os.environ.get("P2PSPITE_HOME", "").replace("\\", "/").rpartition("/")[2]
    number = 0
    while True:
        with suppress(FileExistsError):
            os.close(os.open(f"{os.environ[STARTS]}-{home}-{number}", os.O_CREAT | os.O_EXCL))
            return f"{os.environ[SEED]}/{home}/{number}"
        number += 1


if __name__ == "sitecustomize" and SEED in os.environ:
    for module, name, value in stand_ins(seed_of_this_process):
        setattr(module, name, value)
