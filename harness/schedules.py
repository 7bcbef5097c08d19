"""Running seeded schedules by the thousand, for `simulate`, `evenings` and `adversary`."""

import argparse
import os
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tqdm import tqdm


def parser_for(doc, schedules, weakenings=()):
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument("--schedules", type=int, default=schedules)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    if weakenings:
        parser.add_argument("--weaken", nargs="*", choices=weakenings, metavar="NAME")
    return parser


def attempt(play, seed):
    """What happened, or else what went wrong."""
    try:
        return play(seed)
    except AssertionError as error:
        return str(error)
    except Exception:
        return traceback.format_exc(-3)


def first_catch(play, weakened, seeds, name):
    """Only a broken promise counts, not a crash, and only where the product keeps it."""
    for seed in seeds:
        with weakened(name):
            outcome = attempt(play, seed)
        is_broken = isinstance(outcome, str) and not outcome.startswith("Traceback")
        if is_broken and not isinstance(attempt(play, seed), str):
            return f"caught at seed {seed}: {outcome}"
    return None


def run(play, args, weakenings=(), weakened=None):
    """`play` takes a seed, and gives a count of what happened. Gives the exit status."""
    seeds, seen, failures = range(args.first, args.first + args.schedules), Counter(), 0
    with ProcessPoolExecutor(args.jobs) as pool:
        if weakenings and args.weaken is not None:
            names = args.weaken or list(weakenings)
            catches = pool.map(partial(first_catch, play, weakened, seeds), names)
            for name, caught in zip(names, catches, strict=True):
                failures += not caught
                print(f"{name}: {caught or 'NOT CAUGHT'}", flush=True)
            return int(failures > 0)
        outcomes = pool.map(partial(attempt, play), seeds, chunksize=5)
        for seed, outcome in zip(
            seeds, tqdm(outcomes, total=len(seeds), disable=None), strict=True
        ):
            if isinstance(outcome, str):
                failures += 1
                print(f"seed {seed} fails: {outcome}", flush=True)
            else:
                seen += outcome
    print(f"{failures} failures", *(f"{n:7} {what}" for what, n in sorted(seen.items())), sep="\n")
    return int(failures > 0)
