"""The commands that a table's presenter carries out itself. All others go to its session."""

from enum import Enum, auto
from pathlib import Path

from p2pspite.rules import Card, Move
from p2pspite.session.commands import Command


class Sheet(Enum):
    """What can be opened over a table."""

    MENU = auto()
    RULES = auto()
    PILES = auto()
    COMPANY = auto()
    FAIRNESS = auto()
    INVITATION = auto()


class Show(Command, frozen=True):
    sheet: Sheet | None


class GoOn(Command, frozen=True):
    """Put a tip away, or stop showing moves again."""


class ShowAgain(Command, frozen=True):
    """The moves since the person's last turn."""


class AskForHint(Command, frozen=True):
    pass


class TakeHint(Command, frozen=True):
    move: Move


class TakeBack(Command, frozen=True):
    """The move that is chosen, and those that were asked for ahead."""


class Arm(Command, frozen=True):
    """Have these Spites played the moment that they hurt, or no longer."""

    cards: tuple[Card, ...]
    is_armed: bool


class CutIn(Command, frozen=True):
    """Stop the game at a shared screen, and ask whose hand to show."""


class LookBack(Command, frozen=True):
    """Open a finished game's replay, or its review."""

    record: Path
    seat: int | None
    with_review: bool


class Quit(Command, frozen=True):
    """Close the session, so that it can be resumed."""
