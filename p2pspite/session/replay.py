"""A recorded game as a row of positions to step through."""

from dataclasses import dataclass

from p2pspite.rules import Event, Game
from p2pspite.session.base import Ending


@dataclass(frozen=True)
class Frame:
    game: Game  # a card that the record does not open has no face
    events: tuple[Event, ...]  # what led here from the frame before


@dataclass(frozen=True)
class Replay:
    names: tuple[str, ...]  # in seat order
    frames: tuple[Frame, ...]  # the deal, then one for each move but `pass`
    ending: Ending | None  # None if the game is unfinished
