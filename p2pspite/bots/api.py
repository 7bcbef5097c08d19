"""What a plugin imports: the Bot base class and the hook marker."""

import random
from abc import ABC, abstractmethod

import pluggy

from p2pspite.rules import Event, Move, View

TIME_LIMIT = 5.0

hookimpl = pluggy.HookimplMarker("p2pspite")


class Bot(ABC):
    """A player. One is made for each game; take all randomness from `self.rng`."""

    time_limit: float = TIME_LIMIT
    """The seconds that a move may take. It is set before `__init__` is called."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    @abstractmethod
    def choose(self, view: View) -> Move:
        """Pick one of `view.legal`."""

    def observe(self, event: Event) -> None:  # noqa: B027 - listening is optional
        """Hear of something that happened, as this seat would."""
