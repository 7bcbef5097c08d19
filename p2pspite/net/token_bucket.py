"""A token bucket."""

from p2pspite.common import clock


class TokenBucket:
    """Limits a rate: it holds up to `burst` tokens, gains `rate` a second, and can go into debt."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = burst
        self._tokens = burst
        self._counted_at = clock.now()

    def left(self) -> float:
        now = clock.now()
        self._tokens = min(self._burst, self._tokens + (now - self._counted_at) * self._rate)
        self._counted_at = now
        return self._tokens

    def is_in_debt(self) -> bool:
        return self._tokens < 0 and self.left() < 0  # which seldom needs the clock

    def spend(self, tokens: float) -> None:
        self._tokens = self.left() - tokens

    def take(self) -> bool:
        """Spend one token, if there is one."""
        if enough := self.left() >= 1:
            self.spend(1)
        return enough
