"""A session's screen, or what the person looks at while the session goes on."""

import asyncio
from typing import TYPE_CHECKING

from p2pspite.common.levels import bot_for
from p2pspite.console.controller import Controller
from p2pspite.console.drawing.canvas import Canvas
from p2pspite.console.screens.screen import Screen
from p2pspite.rules import View

if TYPE_CHECKING:
    from p2pspite.console.screens.game_screen import GameScreen
    from p2pspite.console.screens.replay_screen import ReplayViewer


class Detour:
    """A replay or a review, and any game that is played on from that."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._practising: asyncio.Task[None] | None = None

    @property
    def viewer(self) -> "ReplayViewer | None":
        controller = self._controller
        if controller.viewer and controller.viewer.done.is_set():
            if view := controller.viewer.reopen():
                self._practise(view)
            else:
                controller.viewer = None
        return controller.viewer

    def _practise(self, view: View) -> None:
        from p2pspite.session.practice import Practice

        main, settings = self._controller, self._controller.settings
        session = Practice(
            view, settings.nickname, bot_for(settings.level), main.registry, settings.pace
        )
        main.practice = Controller(session, main.registry, settings)

        def go_back(_: object) -> None:
            main.practice = None
            main.on_change()

        self._practising = asyncio.create_task(session.run())
        self._practising.add_done_callback(go_back)


class DetourScreen(Screen):
    def __init__(self, controller: Controller) -> None:
        self._controller, self._detour = controller, Detour(controller)
        self._main = self._screen_of(controller)
        self._practice: GameScreen | None = None

    def _screen_of(self, controller: Controller) -> "GameScreen":
        from p2pspite.console.screens.game_screen import GameScreen

        screen = GameScreen(controller)
        screen.refresh, screen.ring = lambda: self.refresh(), lambda: self.ring()
        return screen

    @property
    def _shown(self) -> Screen:
        controller = self._controller
        shown: Screen = self._detour.viewer or self._main
        if practice := controller.practice:
            if not self._practice or self._practice.controller is not practice:
                self._practice = self._screen_of(practice)
            shown = self._practice
        elif controller.is_inviting:
            from p2pspite.console.screens.invitation_screen import InvitationScreen

            shown = InvitationScreen(controller)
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
