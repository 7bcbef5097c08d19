"""The console as a front end: a view for each presenter, on the full screen or line by line."""

import shutil
from abc import abstractmethod
from typing import TYPE_CHECKING, Generic, TypeVar

from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import Wakeup
from p2pspite.console.controller import Controller
from p2pspite.console.drawing.canvas import Canvas
from p2pspite.console.screens.screen import Dialogue, Screen
from p2pspite.present.presenter import FormPresenter, FrontEnd, Presenter, Then
from p2pspite.present.shared_screen import table_for
from p2pspite.present.table import TablePresenter
from p2pspite.session.base import Session
from p2pspite.session.table import Setup
from p2pspite.storage.settings import Settings
from p2pspite.web.lending import Lending

if TYPE_CHECKING:
    from p2pspite.bots.registry import Registry
    from p2pspite.console.screens.form_screen import FormScreen
    from p2pspite.console.screens.study_screen import StudyScreen

_View = TypeVar("_View", Screen, Dialogue)


class Console(FrontEnd, Generic[_View]):
    """It runs until its last screen is closed. Quitting a game closes them all."""

    def __init__(self, settings: Settings, registry: "Registry") -> None:
        super().__init__(settings, registry)
        self.last_table: TablePresenter | None = None  # that was played for real
        self._views: dict[Presenter, _View] = {}
        self._fault: Exception | None = None
        self._woken = Wakeup()

    @abstractmethod
    async def run(self) -> None: ...

    @abstractmethod
    def _view_of(self, presenter: Presenter) -> _View: ...

    def sit(self, session: Session, then: Then = lambda _: None) -> None:
        table = table_for(self, session, Lending.of(session, self.changed))

        def come_back(error: SpiteError | None) -> None:
            if table.has_quit and table is self.last_table:
                self.dismiss_all()
            then(error)

        if session.state.own.setup in (Setup.BOTS, Setup.LAN):
            self.last_table = table
        table.play(come_back)

    def fail(self, fault: Exception) -> None:
        self._fault = self._fault or fault
        self.dismiss_all()

    def changed(self) -> None:
        self._woken.wake()

    @property
    def view(self) -> _View | None:
        """That of the presenter on top."""
        if not self.stack:
            return None
        if (top := self.stack[-1]) not in self._views:
            self._views = {each: view for each, view in self._views.items() if each in self.stack}
            self._views[top] = self._view_of(top)
        return self._views[top]

    async def _until_done(self) -> None:
        try:
            while self.stack:
                await self._woken.wait()
        finally:
            self.dismiss_all()
            await self.finish()
        if self._fault:
            raise self._fault


class FullScreen(Console[Screen], Screen):
    """Passes each key to the screen on top."""

    async def run(self) -> None:
        from p2pspite.console.screens.terminal import show

        await show(self, self._until_done(), self.settings)

    def changed(self) -> None:
        super().changed()
        if view := self.view:
            view.update()
        self.refresh()

    def ring(self) -> None:
        self.bell()

    def _view_of(self, presenter: Presenter) -> Screen:
        from p2pspite.console.screens.game_screen import GameScreen

        if isinstance(presenter, TablePresenter):
            return GameScreen(Controller(presenter))
        return _for_both(presenter)

    @property
    def line(self) -> str:
        return self.view.line if self.view else ""

    @line.setter
    def line(self, text: str) -> None:
        if view := self.view:
            view.line = text

    @property
    def is_done(self) -> bool:
        return not self.stack

    def draw(self, canvas: Canvas) -> None:
        if view := self.view:
            view.draw(canvas)

    def press(self, key: str) -> bool:
        return bool((view := self.view) and view.press(key))

    def enter(self, text: str) -> None:
        if view := self.view:
            view.enter(text)

    def edited(self) -> None:
        if view := self.view:
            view.edited()

    def interrupt(self) -> None:
        if view := self.view:
            view.interrupt()

    def close(self) -> None:
        self.dismiss_all()

    def keys(self) -> str:
        return view.keys() if (view := self.view) else ""

    def completions(self, text: str) -> list[str]:
        return view.completions(text) if (view := self.view) else []


class LineByLine(Console[Dialogue]):
    """Passes each line to the dialogue on top, for screen readers and dumb terminals."""

    _speaker: Dialogue | None = None

    async def run(self) -> None:
        from p2pspite.console.screens.plain_terminal import converse

        def hear(text: str) -> None:
            if view := self.view:
                view.hear(text)

        def interrupt() -> None:
            if view := self.view:
                view.interrupt()

        await converse(self._until_done(), hear, interrupt, self.dismiss_all)

    def changed(self) -> None:
        super().changed()
        if view := self.view:
            is_new, self._speaker = view is not self._speaker, view
            view.recite(afresh=is_new)

    def ring(self) -> None:
        if self.settings.bell:
            print(end="\a")

    def wipe(self) -> None:
        super().wipe()
        print("\n" * shutil.get_terminal_size().lines)

    def _view_of(self, presenter: Presenter) -> Dialogue:
        from p2pspite.console.screens.plain_game import PlainGame

        if isinstance(presenter, TablePresenter):
            return PlainGame(Controller(presenter))
        return _for_both(presenter)


def _for_both(presenter: Presenter) -> "FormScreen | StudyScreen":
    if isinstance(presenter, FormPresenter):
        from p2pspite.console.screens.form_screen import FormScreen

        return FormScreen(presenter)
    from p2pspite.console.screens.study_screen import StudyScreen
    from p2pspite.present.review import Study

    assert isinstance(presenter, Study)
    return StudyScreen(presenter)
