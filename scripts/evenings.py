"""Run many seeded evenings of joins, quits, crashes, rematches and address changes, in memory.

uv run --group dev python -m scripts.evenings --schedules 2000
"""

import argparse
import os
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tqdm import tqdm

from tests.lan.evening import spend_evening
from tests.protocol.simulator.shortcuts import stand_in_group


def attempt(seed):
    """What happened, or else what went wrong."""
    with stand_in_group(), tempfile.TemporaryDirectory() as folder:
        try:
            return spend_evening(seed, Path(folder))
        except AssertionError as error:
            return str(error)
        except Exception:
            return traceback.format_exc(-3)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--schedules", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    seeds, seen, failures = range(args.first, args.first + args.schedules), Counter(), 0
    with ProcessPoolExecutor(args.jobs) as pool:
        outcomes = tqdm(pool.map(attempt, seeds), total=len(seeds), disable=None)
        for seed, outcome in zip(seeds, outcomes, strict=True):
            if isinstance(outcome, str):
                failures += 1
                print(f"seed {seed} fails: {outcome}", flush=True)
            else:
                seen += outcome
    print(f"{failures} failures", *(f"{n:7} {what}" for what, n in sorted(seen.items())), sep="\n")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
