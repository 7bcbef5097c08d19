"""What a front end is told as it happens, beside the state."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from p2pspite.rules import Event


@dataclass(frozen=True)
class Chat:
    name: str
    text: str

    def __str__(self) -> str:
        return f"<{self.name}> {self.text}"


@dataclass(frozen=True)
class Notice:
    """One line for the log."""

    text: str
    is_shared: bool = field(default=False, compare=False)  # with this program's guests


@dataclass(frozen=True)
class Milestone:
    """A line of `--json` output. Screens ignore these."""

    fields: dict[str, Any]


News = Event | Chat | Notice | Milestone
NewsListener = Callable[[list[News]], None]


class Report(Protocol):
    """Says that something has changed, with any news of it."""

    def __call__(self, *news: News) -> None: ...
