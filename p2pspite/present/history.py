"""The games in the data folder: the recent ones to open, and the ratings from them all."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from p2pspite.common.text import count
from p2pspite.present.habits import Habits
from p2pspite.present.parts import Form, Item, Line, Row, button
from p2pspite.present.presenter import FormPresenter, FrontEnd
from p2pspite.present.review import open_record
from p2pspite.present.statistics import statistics
from p2pspite.review.history import History
from p2pspite.review.recent import RecentGames
from p2pspite.review.verdicts import verdict_on
from p2pspite.storage.home import home
from p2pspite.storage.record_index import RecordIndex


def none_yet() -> str:
    return f"No games are recorded in {home() / 'records'} yet."


class Report(FormPresenter):
    """Something to read, which takes a while to make."""

    def __init__(self, front: FrontEnd, title: str, meanwhile: str) -> None:
        super().__init__(front)
        self.items: list[Item] = [Line(meanwhile, "faint")]
        self._title = title

    def finish(self, items: list[Item]) -> None:
        self.items, self.is_read_at_once = items, True

    def form(self) -> Form:
        return Form(self._title, [*self.items, self.closing()])


def open_statistics(front: FrontEnd) -> None:
    report, index = Report(front, "Statistics and ratings", ""), RecordIndex()

    async def fill() -> None:
        while index.unread and report in front.stack:
            words = f"Checking {count(len(index.unread), 'record')}. Each is checked only once."
            report.items = [] if front.settings.plain else [Line(words, "faint")]
            front.changed()
            await asyncio.to_thread(index.read_next)
        if not index.unread:
            history = await asyncio.to_thread(History, index)
            report.finish([*statistics(history, history.me)])

    front.open(report)
    front.start(fill())


class Recent(FormPresenter):
    """The last games, each to be replayed, reviewed or verified."""

    def __init__(self, front: FrontEnd, *, reviews_first: bool = False) -> None:
        super().__init__(front)
        self._games, self._reviews_first = RecentGames(), reviews_first
        if front.settings.plain:  # a line that has been said cannot be mended
            self._games.check_all()
        self._checking = front.start(self._check())

    def stop(self) -> None:
        self._checking.cancel()

    def form(self) -> Form:
        rows: list[Item] = [self._row(n, *game) for n, game in enumerate(self._games.labels(), 1)]
        if rows:
            rows.append(button("h", "Your habits", lambda: self.front.open(Habits(self.front))))
        return Form("Recent games", [*(rows or [Line(none_yet())]), self.closing()])

    def _row(self, number: int, label: str, path: Path) -> Row:
        uses: list[tuple[str, str, Callable[[Path], None]]] = [
            ("Replay", "p", partial(open_record, self.front, with_review=False))
        ]
        review = "Review", "r", partial(open_record, self.front, with_review=True)
        uses.insert(0 if self._reviews_first else 1, review)
        actions = [
            button(key if nth else str(number), use, run, path, word=f"{use} {number}")
            for nth, (use, key, run) in enumerate([*uses, ("Verify", "v", self._verify)])
        ]
        return Row(label, actions)

    async def _check(self) -> None:
        while self._games.index.unread:
            await asyncio.to_thread(self._games.index.read_next)
            self.front.changed()

    def _verify(self, path: Path) -> None:
        report = Report(self.front, "Verified", "Checking every signature and proof...")

        async def fill() -> None:
            verdict = await self.front.think(report, partial(verdict_on, path))
            report.finish([*map(Line, verdict.lines)])

        self.front.open(report)
        self.front.start(fill())
