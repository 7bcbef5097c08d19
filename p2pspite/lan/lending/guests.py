"""The people at one program: its own player, and the guests to whom it lends seats."""

from collections.abc import Iterable
from typing import NamedTuple

from p2pspite.common.errors import SpiteError
from p2pspite.common.text import MAX_NAME, folded
from p2pspite.lan.chat import chat_allowance
from p2pspite.session.news import News

MAX_GUESTS = 8
NOBODY = "\t"  # no name has a tab
DOZES_AFTER = 20.0  # seconds for which a table waits for a guest whose browser is away
STAND_IN = "planner"  # plays the seat of a guest who has gone, or dozes


class Taken(NamedTuple):
    """A seat that a guest plays in somebody's place."""

    seat: int
    giver: str | None  # a guest, or None for the own player, or `NOBODY` for a bot


class Guests:
    """A program's guests, each by name. In `away`, None stands for its own player."""

    def __init__(self) -> None:
        self.autoplay: dict[str, str | None] = {}  # every guest, in order of arrival
        self.away: set[str | None] = set()
        self.dozing: set[str] = set()  # away for so long that a bot stands in, until they are back
        self.taken: dict[str, Taken] = {}  # by the guest who now plays it
        self.has_seen: dict[str, int] = {}  # the seat that each has taken over in this game
        self.seatless_chat = chat_allowance()  # the table allows them that of one person
        self.ready: set[str] = set()  # for a rematch
        self._unheard: dict[str, list[News]] = {}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.autoplay)

    def add(self, name: str, taken: Iterable[str]) -> None:
        if folded(name, MAX_NAME) in (folded(each, MAX_NAME) for each in (*self.names, *taken)):
            raise SpiteError(f"A guest here is already called {name}. Choose another name.")
        if len(self.names) == MAX_GUESTS:
            raise SpiteError(f"One machine takes {MAX_GUESTS} guests. Scan another player's code.")
        self.autoplay[name], self._unheard[name] = None, []
        self.away.add(name)

    def remove(self, name: str) -> None:
        del self.autoplay[name], self._unheard[name]
        self.attend(name, is_here=True)
        self.ready.discard(name)
        self.taken.pop(name, None)

    def attend(self, name: str | None, is_here: bool) -> None:
        (self.away.discard if is_here else self.away.add)(name)
        self.dozing &= self.away

    def bot_for(self, name: str) -> str | None:
        """The one that plays in that guest's place, if one does."""
        return self.autoplay.get(name, STAND_IN) or (STAND_IN if name in self.dozing else None)

    def playing_for(self, giver: str | None) -> str | None:
        return next((name for name, each in self.taken.items() if each.giver == giver), None)

    def take_back(self, giver: str | None) -> bool:
        """Whether a guest was playing that person's seat."""
        return bool(self.taken.pop(self.playing_for(giver) or "", None))

    def start_afresh(self) -> None:
        """For a new game."""
        self.autoplay, self.ready = dict.fromkeys(self.autoplay), set()
        self.taken, self.has_seen = {}, {}

    def tell(self, name: str, news: Iterable[News]) -> None:
        """What is for that guest's eyes alone. It goes out with the next report."""
        if name in self._unheard:
            self._unheard[name] += news

    def take_news(self, name: str) -> list[News]:
        if news := self._unheard.get(name, []):
            self._unheard[name] = []
        return news
