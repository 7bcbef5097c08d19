"""A session's screen, or the replay that the person looks at while the session goes on."""

from typing import TYPE_CHECKING

from p2pspite.console.controller import Controller
from p2pspite.console.drawing.canvas import Canvas
from p2pspite.console.screens.screen import Screen

if TYPE_CHECKING:
    from p2pspite.console.screens.replay_screen import ReplayViewer


class Detour:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    @property
    def viewer(self) -> "ReplayViewer | None":
        controller = self._controller
        if controller.viewer and controller.viewer.done.is_set():
            controller.viewer = None
        return controller.viewer


class DetourScreen(Screen):
    def __init__(self, controller: Controller, main: Screen) -> None:
        self._main, self._detour = main, Detour(controller)
        main.refresh, main.ring = lambda: self.refresh(), lambda: self.ring()

    @property
    def _shown(self) -> Screen:
        shown = self._detour.viewer or self._main
        shown.line = self.line
        return shown

    def draw(self, canvas: Canvas) -> None:
        self._shown.draw(canvas)

    def press(self, key: str) -> bool:
        return self._shown.press(key)

    def enter(self, text: str) -> None:
        self._shown.enter(text)

    def interrupt(self) -> None:
        self._shown.interrupt()

    def close(self) -> None:
        self._main.close()

    def keys(self) -> str:
        return self._shown.keys()

    def edited(self) -> None:
        self._shown.edited()

    def completions(self, text: str) -> list[str]:
        return self._shown.completions(text)
