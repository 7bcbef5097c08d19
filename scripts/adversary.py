"""Run many seeded tables and tournaments, with liars, outages and damaged files. From the checkout:

    uv run --group dev python -m scripts.adversary --schedules 2000
    uv run --group dev python -m scripts.adversary --weaken

With --weaken, each safeguard is taken out in turn, and the schedules must notice.
"""

import sys

from harness.adversary.schedule import play_schedule
from harness.adversary.weakenings import WEAKENINGS, weakened
from harness.schedules import parser_for, run

if __name__ == "__main__":
    args = parser_for(__doc__, 500, WEAKENINGS).parse_args()
    sys.exit(run(play_schedule, args, WEAKENINGS, weakened))
