"""A text to read, and nothing else."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from p2pspite.common.tasks import first_of
from p2pspite.console.drawing.canvas import Canvas
from p2pspite.console.drawing.widgets import Pager
from p2pspite.console.screens.plain_terminal import say
from p2pspite.console.screens.screen import Screen
from p2pspite.session.game_log import TextLine
from p2pspite.storage.settings import Settings

Writing = Callable[[Callable[[str], None]], Awaitable[Sequence[str]]]


async def read_page(title: str, write: Writing, settings: Settings) -> None:
    """`write` gives the lines. Until it does, it can say how far it has got."""
    if settings.plain:
        say(f"{title}:", *await write(lambda _: None))
        return
    from p2pspite.console.screens.terminal import show

    page = _PageScreen(title)

    async def fill() -> None:
        page.show(await write(lambda progress: page.show([progress])))
        await page.done.wait()

    await show(page, first_of(fill(), page.closed()), settings)


class _PageScreen(Screen):
    def __init__(self, title: str) -> None:
        self.done = asyncio.Event()
        self._lines: list[TextLine] = []
        self._pager = Pager(title, lambda: self._lines)

    @property
    def is_done(self) -> bool:
        return self.done.is_set()

    async def closed(self) -> None:
        await self.done.wait()

    def show(self, lines: Sequence[str]) -> None:
        self._lines = [*map(TextLine, lines)]
        self.refresh()

    def draw(self, canvas: Canvas) -> None:
        self._pager.draw(canvas, canvas.height)

    def press(self, key: str) -> bool:
        if not self._pager.scroll(key):
            self.close()
        return True

    def enter(self, text: str) -> None:
        self.close()

    def interrupt(self) -> None:
        self.close()

    def close(self) -> None:
        self.done.set()

    def keys(self) -> str:
        return Pager.KEYS
