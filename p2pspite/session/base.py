"""A game or a table as a front end sees it: commands go in, and states and news come out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from p2pspite.session.commands import Command
from p2pspite.session.news import News, NewsListener
from p2pspite.session.states import State


class Session(ABC):
    """Its state is derived from what it knows. It never reads that state back."""

    def __init__(self) -> None:
        """A subclass calls this last."""
        self.state = self._derive()
        self._listeners: list[NewsListener] = []

    def listen(self, listener: NewsListener) -> None:
        """Call `listener` on the event loop after each change of `state`, with any news."""
        self._listeners.append(listener)

    @abstractmethod
    async def run(self) -> None:
        """Play until `close`. A finished game stays, ready for a rematch."""

    @abstractmethod
    def close(self) -> None:
        """Make `run` return soon. An unfinished game can be resumed."""

    @abstractmethod
    def do(self, command: Command) -> None:
        """Return at once, or raise a SpiteError that says why not."""

    @abstractmethod
    def _derive(self) -> State: ...

    def _refresh(self, *news: News) -> None:
        self._publish(self._derive(), news)

    def _publish(self, state: State, news: Sequence[News]) -> None:
        before, self.state = self.state, state
        if news or state != before:
            for listener in self._listeners:
                listener(list(news))


class LendingSession(Session):
    """That of a program's own player on the LAN, who can lend seats to guests."""

    @property
    @abstractmethod
    def nickname(self) -> str:
        """As guests are told of this player."""

    @property
    @abstractmethod
    def interface(self) -> str | None:
        """The one local address to which the table is kept, if there is one."""

    @property
    @abstractmethod
    def guest_port(self) -> int:
        """The one that was asked for, or 0."""

    @abstractmethod
    def lend(self, name: str | None, *, is_back: bool = False) -> Session:
        """A session for a guest. With no name it only looks on.

        Only one who `is_back`, and has shown their secret, gets a seat that is already in play.
        """

    @abstractmethod
    def lent_seats(self) -> tuple[str, ...]:
        """The names under which this program holds seats in play, for guests here or not."""
