"""What a front end is told as it happens, beside the state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from p2pspite.rules import Event


@dataclass(frozen=True)
class Chat:
    name: str
    text: str


@dataclass(frozen=True)
class Notice:
    """One line for the log."""

    text: str


@dataclass(frozen=True)
class Milestone:
    """A line of `--json` output. Screens ignore these."""

    fields: dict[str, Any]


News = Event | Chat | Notice | Milestone
NewsListener = Callable[[list[News]], None]


class Report(Protocol):
    """Says that something has changed, with any news of it."""

    def __call__(self, *news: News) -> None: ...
