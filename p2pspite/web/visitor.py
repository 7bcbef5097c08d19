"""One person at the site: the page's front end, and the browser tabs that show its top screen."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from p2pspite.bots.registry import Registry
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import Wakeup
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.present.door import Invitations
from p2pspite.present.presenter import FrontEnd, Presenter, Then
from p2pspite.present.shared_screen import table_for
from p2pspite.session.base import Session
from p2pspite.storage.fault_log import log_fault
from p2pspite.storage.home import home
from p2pspite.storage.settings import Settings
from p2pspite.web.forms import Block, Controls, qr_code
from p2pspite.web.pages import page_of

MAX_TABS = 4
MESSAGES_A_SECOND, MESSAGE_BURST = 30, 60
# A sentence that names a command for which the first page has a button.
_CONSOLE_ADVICE = re.compile(r"(?<=\.) [^.`]*`p2pspite (join|play|resume|tournament)[^.]*\.")
Lend = Callable[[Session, Callable[[], None]], Invitations | None]  # given what to tell of changes


class Farewell(NamedTuple):
    """Why a socket is closed. Unless it is final, the page calls again."""

    words: str
    is_final: bool = True


class Tab:
    """One open socket of a visitor's."""

    def __init__(self) -> None:
        self.wakeup = Wakeup()
        self.is_stale, self.acted_at = True, 0.0
        self.farewell: Farewell | None = None
        self.is_sent_away = asyncio.Event()

    def send_away(self, farewell: Farewell) -> None:
        self.farewell = farewell
        self.is_sent_away.set()


class Visitor(FrontEnd):
    """The owner of this program, or a guest, who has nothing to `lend`."""

    def __init__(self, settings: Settings, registry: Registry, lend: Lend | None = None) -> None:
        super().__init__(settings, registry)
        self.is_guest, self._lend = lend is None, lend
        self.wall: Callable[[], str] = str  # gives a link to show to the room
        self.on_presence: Callable[[], object] = str  # called as a tab comes or goes
        self._tabs: list[Tab] = []
        self._done: deque[str] = deque(maxlen=MESSAGE_BURST)
        self._replies = 0
        self._private = [str(path) for path in (home(), Path.home()) if path.name and not lend]
        self._allowance = TokenBucket(MESSAGES_A_SECOND, MESSAGE_BURST)

    def sit(self, session: Session, then: Then = lambda _: None) -> None:
        table_for(self, session, self._lend and self._lend(session, self.changed)).play(then)

    def open(self, presenter: Presenter) -> None:
        presenter.attend(self.is_here)
        super().open(presenter)

    def changed(self) -> None:
        for tab in self._tabs:
            tab.is_stale = True
            tab.wakeup.wake()

    def tell(self, text: str, style: str = "strong") -> None:
        super().tell(self.fit_to_show(text), style)
        self._replies += 1

    def wipe(self) -> None:
        self.tell("")

    def fail(self, fault: Exception) -> None:
        log_fault("A page's work failed")
        self.tell("p2pspite met a fault of its own, which is in its log.")
        self.changed()

    def fit_to_show(self, words: str) -> str:
        """A guest is not told where the owner's files are, nor anyone a button's command."""
        for path in self._private:
            words = words.replace(path, "...")
        return _CONSOLE_ADVICE.sub("", words).replace("`", "")

    @property
    def is_here(self) -> bool:
        return bool(self._tabs)

    @contextmanager
    def tab(self) -> Iterator[Tab]:
        self._tabs.append(tab := Tab())
        for oldest in self._tabs[:-MAX_TABS]:
            oldest.send_away(Farewell("This seat is open in other tabs. Reload to use it here."))
        self._attend()
        try:
            yield tab
        finally:
            self._tabs.remove(tab)
            self._attend()

    def render(self) -> Block:
        page = page_of(self.stack[-1], Controls(self.stack[-1]))
        if (link := self.wall()) and "side" in page:
            code = {"kind": "section", "title": "Scan to play", "items": [qr_code(link)]}
            page.get("blocks", page["side"]["score"]).insert(0, code)
        reply = {"n": self._replies, "text": self.reply.text if self.reply else ""}
        return page | {"reply": reply, "moment": self._moment}

    def act(self, name: str, value: str, act_id: str, moment: str | None) -> None:
        """One that is no longer on offer is a tap that came too late, and does nothing."""
        if self.stack and not (act_id and act_id in self._done):
            self._done.append(act_id)
            page_of(self.stack[-1], controls := Controls(self.stack[-1]))
            with self.acting():
                if moment not in (None, self._moment):
                    raise SpiteError("Your tap was not made: the table has moved on since.")
                if name in controls.acts:
                    controls.acts[name](value)

    async def slow_down(self) -> None:
        """Waiting here slows a page that sends too much, and nobody else."""
        self._allowance.spend(1)
        while self._allowance.is_in_debt():
            await asyncio.sleep(1 / MESSAGES_A_SECOND)

    def send_away(self, why: str, *, is_final: bool = True) -> None:
        self.close_tabs(why, is_final=is_final)
        self.dismiss_all()

    def close_tabs(self, why: str, *, is_final: bool) -> None:
        for tab in self._tabs:
            tab.send_away(Farewell(why, is_final))

    @property
    def _moment(self) -> str:
        """No screen's is another's, in this run or the last."""
        return f"{self.stack[-1].id}-{self.stack[-1].moment}"

    def _attend(self) -> None:
        self.on_presence()
        for presenter in self.stack:
            presenter.attend(self.is_here)
