"""Every speed and memory figure, each beside its reference. On a quiet machine, from the checkout:

uv run --group dev --with rlcard python -m scripts.benchmarks [NAME]...
"""

import subprocess
import sys

from scripts.check_compiled import compiled_python

NAMES = ("rules", "crypto", "verify", "table", "arena", "console", "standalone", "distance")
NAMES += ("learning", "watchers", "tournament", "history", "waiting", "browser", "release")
NAMES += ("contest",)

if __name__ == "__main__":
    chosen = sys.argv[1:] or NAMES
    if not set(chosen) <= set(NAMES):
        sys.exit(f"{__doc__}\nNAME is one of {', '.join(NAMES)}.")
    for name in chosen:
        print(f"\n{name}", flush=True)
        # A process each, so that one's caches and memory do not count for another.
        if status := subprocess.call([sys.executable, "-m", f"scripts.benchmarks.{name}"]):
            sys.exit(status)
        if name in ("rules", "learning"):
            with compiled_python() as python:
                if status := python("-m", f"scripts.benchmarks.{name}"):
                    sys.exit(status)
