"""How many games one visit follows. Each leaves a record, and a feeder can make games up."""

import asyncio

from p2pspite.common.errors import SpiteError
from p2pspite.net.token_bucket import TokenBucket

MAX_GAMES = 200
GAMES_AT_ONCE = 10
SECONDS_A_GAME = 30.0


class WatchQuota:
    """Lets a visit follow only so many games, and only so fast."""

    def __init__(self) -> None:
        self._games = 0
        self._allowance = TokenBucket(1 / SECONDS_A_GAME, GAMES_AT_ONCE)

    async def take(self) -> None:
        """Returns when one more game may be followed."""
        if self._games == MAX_GAMES:
            raise SpiteError(
                f"You have watched {MAX_GAMES} games, the most that one visit keeps records of. "
                "To watch more, run the command again."
            )
        while not self._allowance.take():
            await asyncio.sleep(1.0)
        self._games += 1
