"""Run many seeded schedules of faults and dishonest peers. From the checkout:

    uv run --group dev python -m scripts.simulate --schedules 20000
    uv run --group dev python -m scripts.simulate --weaken

With --weaken, each safeguard is taken out in turn, and the schedules must notice.
"""

import argparse
import os
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial

from tqdm import tqdm

from tests.protocol.simulator.schedule import simulate
from tests.protocol.simulator.shortcuts import stand_in_group
from tests.protocol.simulator.weakenings import WEAKENINGS, weakened


def attempt(seed, real_curve):
    """What happened, or else what went wrong."""
    with nullcontext() if real_curve else stand_in_group():
        try:
            return simulate(seed)
        except AssertionError as error:
            return str(error)
        except Exception:
            return traceback.format_exc(-3)


def first_catch(name, seeds, real_curve):
    """Only a broken promise counts, not a crash, and only where the product keeps it."""
    for seed in seeds:
        with weakened(name):
            outcome = attempt(seed, real_curve)
        is_broken = isinstance(outcome, str) and not outcome.startswith("Traceback")
        if is_broken and not isinstance(attempt(seed, real_curve), str):
            return f"caught at seed {seed}: {outcome}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--schedules", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--real-curve", action="store_true", help="libsodium's group: slower")
    parser.add_argument("--weaken", nargs="*", choices=WEAKENINGS, metavar="NAME")
    args = parser.parse_args()
    seeds, failures = range(args.first, args.first + args.schedules), 0
    with ProcessPoolExecutor(args.jobs) as pool:
        if args.weaken is not None:
            names = args.weaken or list(WEAKENINGS)
            search = partial(first_catch, seeds=seeds, real_curve=args.real_curve)
            for name, caught in zip(names, pool.map(search, names), strict=True):
                failures += not caught
                print(f"{name}: {caught or 'NOT CAUGHT'}", flush=True)
            return int(failures > 0)
        seen = Counter()
        outcomes = pool.map(partial(attempt, real_curve=args.real_curve), seeds, chunksize=10)
        for seed, outcome in zip(
            seeds, tqdm(outcomes, total=len(seeds), disable=None), strict=True
        ):
            if isinstance(outcome, str):
                failures += 1
                print(f"seed {seed} fails: {outcome}", flush=True)
            else:
                seen += outcome
    print(f"{failures} failures;", ", ".join(f"{n} {what}" for what, n in sorted(seen.items())))
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
