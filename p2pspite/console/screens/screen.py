"""The two ways to show something: a drawing above a line of typing, or a dialogue."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from p2pspite.console.drawing.canvas import Canvas

MIN_WIDTH = 80
MIN_HEIGHT = 24
MIN_DRAWN_WIDTH = MIN_WIDTH - 1  # on Windows, prompt_toolkit leaves the last column alone


def nothing() -> None:
    """A callback that nobody has set yet."""


class Screen(ABC):
    """A drawing that takes keys. Its terminal sets `refresh`, `bell` and `line`."""

    line = ""
    refresh: Callable[[], None] = staticmethod(nothing)
    bell: Callable[[], None] = staticmethod(nothing)

    @abstractmethod
    def draw(self, canvas: "Canvas") -> None: ...

    @abstractmethod
    def press(self, key: str) -> bool:
        """Take a character or a named key and clear the line, or give False to leave it be."""

    @abstractmethod
    def enter(self, text: str) -> None: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Ctrl-C."""

    def close(self) -> None:  # noqa: B027 - only the outermost is told
        """End now, with no question: the terminal is gone, or the process was told to stop."""

    @abstractmethod
    def keys(self) -> str:
        """What the empty line says."""

    @property
    def is_done(self) -> bool:
        """Whether keys that are still to be read belong to the next screen."""
        return False

    def update(self) -> None:  # noqa: B027
        """What it shows may have changed."""

    def edited(self) -> None:  # noqa: B027 - few screens care
        """`line` has changed."""

    def completions(self, text: str) -> list[str]:
        """Whole lines that `text` could become."""
        return []


class Dialogue(ABC):
    """The same, as lines out and lines in."""

    @abstractmethod
    def recite(self, *, afresh: bool) -> None:
        """Say what has changed. It is `afresh` if something else has spoken since."""

    @abstractmethod
    def hear(self, text: str) -> None: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Ctrl-C."""
