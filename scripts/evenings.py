"""Run many seeded evenings of joins, quits, crashes, rematches and address changes, in memory.

uv run --group dev python -m scripts.evenings --schedules 2000
"""

import sys
import tempfile
from pathlib import Path

from harness.lan.evening import spend_evening
from harness.schedules import parser_for, run
from harness.shortcuts import stand_in_group


def play(seed):
    with stand_in_group(), tempfile.TemporaryDirectory() as folder:
        return spend_evening(seed, Path(folder))


if __name__ == "__main__":
    sys.exit(run(play, parser_for(__doc__, 200).parse_args()))
