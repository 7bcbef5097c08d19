"""The owner's recent games and ratings."""

import asyncio
from functools import partial

from p2pspite.review.history import History
from p2pspite.review.recent import RecentGames
from p2pspite.review.verdicts import verdict_on
from p2pspite.storage.record_index import RecordIndex
from p2pspite.storage.settings import Settings
from p2pspite.web.coach_page import CoachPage
from p2pspite.web.forms import Block, Form, grid, present, progress, row, section, text
from p2pspite.web.visitor import Visitor, WebPage, plain_page


class HistoryPage(WebPage):
    def __init__(self, visitor: Visitor, settings: Settings) -> None:
        self._visitor, self._settings = visitor, settings
        self._recent = RecentGames()
        self._history: History | None = None
        self._progress = (0, 1)
        self._verdict: list[str] = []
        self._checking = visitor.start(self._check())

    def close(self) -> None:
        self._checking.cancel()

    async def _check(self) -> None:
        await self._read(self._recent.index)
        await self._read(index := RecordIndex())
        self._history = await asyncio.to_thread(History, index)

    async def _read(self, index: RecordIndex) -> None:
        for done in range(total := len(index.unread)):
            self._progress = done, total
            self._visitor.changed()
            await asyncio.to_thread(index.read_next)

    def render(self, form: Form) -> Block:
        visitor, games = self._visitor, []
        for label, path in self._recent.labels():
            review = partial(CoachPage(visitor, self._settings).open, path, None)
            verify = partial(
                lambda path: visitor.start(
                    asyncio.to_thread(verdict_on, path), lambda v: self._show(v.lines)
                ),
                path,
            )
            buttons = (
                form.button("Review", review, name=f"review {path.name}"),
                form.button("Verify", verify, name=f"verify {path.name}"),
            )
            games.append(row(text(label), *buttons, tone="listed"))
        page = plain_page(
            "Your games",
            section("Recent games", *games or [text("No game is recorded yet.")]),
            section("Ratings", self._ratings()),
            tools=[form.button("Close", partial(visitor.close_page, self))],
        )
        if self._verdict:
            close = form.offer("close", partial(self._show, []))
            page["sheet"] = {
                "title": "Verified",
                "blocks": present(map(text, self._verdict)),
                "close": close,
            }
        return page

    def _show(self, verdict: list[str]) -> None:
        self._verdict = verdict

    def _ratings(self) -> Block | None:
        if not (history := self._history):
            return progress("Checking records", *self._progress)
        rows = [
            (p.name + " (bot)" * p.is_bot, f"{p.rating:.1f}", p.games, p.wins)
            for p in history.players
        ]
        own = next(
            (n for n, player in enumerate(history.players) if player.who == history.me), None
        )
        return grid(("Player", "Rating", "Games", "Wins"), rows, own) if rows else None
