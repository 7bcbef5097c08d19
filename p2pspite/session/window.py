"""The Spite window: the time before a move, in which the other players may cut in."""

from p2pspite.common.clock import Clock
from p2pspite.common.errors import SpiteError
from p2pspite.protocol.wire.timing import HOLDS_PER_TURN
from p2pspite.session.commands import Hold

HOLD_SECONDS = 5.0
NO_HOLDS_LEFT = f"You can hold the table only {HOLDS_PER_TURN} times a turn."


class SpiteWindow:
    """Counts down the time that is left, with any holds."""

    def __init__(self, clock: Clock) -> None:
        self.length = 0.0  # it may change while the window is open
        self._clock = clock
        self._opened = clock()
        self._held = 0.0

    @property
    def left(self) -> float:
        return max(0.0, self._closes - self._clock())

    def open(self, length: float) -> None:
        self.length, self._opened, self._held = length, self._clock(), 0.0

    def hold(self) -> None:
        """Each hold gains HOLD_SECONDS, whenever it is made."""
        self._held += max(0.0, self._clock() - self._closes) + HOLD_SECONDS

    @property
    def _closes(self) -> float:
        return self._opened + self.length + self._held


def check_hold(is_open: bool, holds_left: int) -> None:
    if not is_open:
        Hold().refuse()
    if not holds_left:
        raise SpiteError(NO_HOLDS_LEFT)
