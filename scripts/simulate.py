"""Run many seeded schedules of faults against honest peers. From the checkout:

uv run --group dev python -m scripts.simulate --schedules 1000
"""

import argparse
import sys
from collections import Counter

from tqdm import tqdm

from tests.protocol.simulator import simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--schedules", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    seen, failures = Counter(), 0
    for seed in tqdm(range(args.first, args.first + args.schedules), disable=None):
        try:
            seen += simulate(seed)
        except AssertionError as error:
            failures += 1
            print(f"seed {seed} fails: {error}", flush=True)
    print(f"{failures} failures;", ", ".join(f"{count} {what}" for what, count in seen.items()))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
