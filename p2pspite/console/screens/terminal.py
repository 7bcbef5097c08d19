"""Showing a Screen with prompt_toolkit: the only module that knows its widgets."""

import asyncio
import io
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache

from prompt_toolkit.application import Application, in_terminal
from prompt_toolkit.application.current import set_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, HSplit, Layout, UIContent, UIControl, Window
from prompt_toolkit.layout.processors import AfterInput, BeforeInput, ConditionalProcessor
from prompt_toolkit.mouse_events import MouseEvent, MouseEventType

from p2pspite.common.text import MAX_CHAT, clean
from p2pspite.console.drawing.canvas import Canvas, clip, wrap
from p2pspite.console.drawing.theme import Glyphs
from p2pspite.console.input.layouts import plain_form
from p2pspite.console.screens.abilities import WIDTHS, colours, terminal_output
from p2pspite.console.screens.key_codes import teach_key_codes
from p2pspite.console.screens.screen import MIN_DRAWN_WIDTH, MIN_HEIGHT, MIN_WIDTH, Screen
from p2pspite.storage.settings import Settings
from p2pspite.system import terminals
from p2pspite.system.signals import handling, stopping

MAX_LINE = MAX_CHAT + 20

_PROMPT = "> "
_FRAME_SECONDS = 0.1
_ESCAPE_SECONDS = 0.03
_STRAY_WRITES_KEPT = 200
_NAMED_KEYS = ("left", "right", "up", "down", "pageup", "pagedown", "home", "end", "f1")
_WHEEL = {MouseEventType.SCROLL_UP: "wheel-up", MouseEventType.SCROLL_DOWN: "wheel-down"}


async def show(screen: Screen, work: Awaitable[object], settings: Settings) -> None:
    """Show `screen` until `work` ends. Its errors come out once the terminal is restored."""
    terminal = _Terminal(screen, settings)
    task = asyncio.ensure_future(work)
    with (
        _stray_output_held_back(),
        stopping(screen.close),
        handling(terminal.interrupt, "SIGINT"),
        handling(terminal.suspend, "SIGTSTP"),
        handling(terminal.retake, "SIGCONT"),
    ):
        try:
            await asyncio.sleep(0)  # the work's first step may leave more to draw
            await terminal.run_until(task)
        except EOFError:
            pass
        finally:
            if not task.done():
                screen.close()
            await task


@contextmanager
def _stray_output_held_back() -> Iterator[None]:
    """A plugin's `print` or a library's warning would scribble on the table."""
    writes: deque[str] = deque(maxlen=_STRAY_WRITES_KEPT)

    class Keeper(io.StringIO):
        def write(self, text: str) -> int:
            writes.append(text)
            return len(text)

    try:
        with redirect_stdout(Keeper()), redirect_stderr(Keeper()):
            yield
    finally:
        sys.stderr.write("".join(writes))


@cache
def _classes(style: str) -> str:
    return " ".join(f"class:{name}" for name in style.split())


class _Terminal(UIControl):
    def __init__(self, screen: Screen, settings: Settings) -> None:
        self._screen = screen
        self._ascii = settings.ascii
        self._glyphs = WIDTHS.glyphs(self._ascii)
        self._canvas = Canvas(0, 0)
        self._next_frame: asyncio.TimerHandle | None = None
        self._completions: list[str] = []
        self._buffer = Buffer(multiline=False, on_text_changed=self._edited)
        is_empty = Condition(lambda: not self._buffer.text)
        line = BufferControl(
            self._buffer,
            input_processors=[
                BeforeInput(_PROMPT, "class:key"),
                ConditionalProcessor(AfterInput(self._placeholder, "class:faint"), is_empty),
            ],
        )
        # The line would stay scrolled after a moment in a very narrow window.
        typing = Window(line, height=1, get_horizontal_scroll=lambda _: 0)
        depth, style = colours(output := terminal_output())
        teach_key_codes()
        self._app: Application[None] = Application(
            Layout(HSplit([Window(self), typing]), focused_element=line),
            style=style,
            color_depth=depth,
            output=output,
            key_bindings=self._bindings(),
            full_screen=True,
            mouse_support=settings.mouse,
            max_render_postpone_time=0,
            before_render=self._measure,
        )
        self._app.ttimeoutlen = _ESCAPE_SECONDS
        screen.refresh = self._app.invalidate
        if settings.bell:
            screen.bell = self._app.output.bell

    async def run_until(self, task: "asyncio.Future[object]") -> None:
        await self._app.run_async(
            pre_run=lambda: task.add_done_callback(lambda _: self._exit()),
            set_exception_handler=False,
            handle_sigint=False,  # it would not on Windows
        )

    def _measure(self, _: object) -> None:
        """Just before a frame: the terminal no longer echoes, so its answer will not show."""
        if self._glyphs is not Glyphs.ASCII:
            WIDTHS.ask(self._app.output)

    def _measured(self, event: KeyPressEvent) -> None:
        with self._faults_end_the_app():
            WIDTHS.hear(event.data)
            self._redraw_with(WIDTHS.glyphs(self._ascii))

    def _redraw_with(self, glyphs: Glyphs) -> None:
        if self._glyphs is not glyphs:
            self._glyphs = glyphs
            self._app.renderer.erase(leave_alternate_screen=False)
            self._app.output.erase_screen()
            self._app.output.cursor_goto(0, 0)
            self._app.invalidate()

    def interrupt(self) -> None:
        """Ctrl-C, where it comes as a signal."""
        if self._app.is_running:
            with set_app(self._app):
                self._app.key_processor.send_sigint()
        else:
            self._screen.close()

    def suspend(self) -> None:
        async def away() -> None:
            with set_app(self._app):
                async with in_terminal():
                    terminals.suspend()

        if self._app.is_running and terminals.can_suspend():
            self._app.create_background_task(away())

    def retake(self) -> None:
        """While the process was stopped, a shell may have reset the terminal and written on it."""
        if self._app.is_running:
            terminals.wait_for_foreground()
            # The application's own context puts the first modes back at the end.
            self._app.input.raw_mode().__enter__()
            self._app.renderer.reset()
            self._app.invalidate()

    def _exit(self, error: Exception | None = None) -> None:
        if self._app.future is None or self._app.future.done():
            return
        if error:
            self._app.exit(exception=error)
        else:
            self._app.exit()

    @contextmanager
    def _faults_end_the_app(self) -> Iterator[None]:
        """prompt_toolkit would log the fault and go on with a half-drawn screen."""
        try:
            yield
        except Exception as error:
            self._exit(error)

    def create_content(self, width: int, height: int) -> UIContent:
        canvas = self._canvas = Canvas(width, height, self._glyphs)
        with self._faults_end_the_app():
            if width < MIN_DRAWN_WIDTH or height + 1 < MIN_HEIGHT:
                _draw_too_small(canvas)
            else:
                self._screen.draw(canvas)
        if self._next_frame:
            self._next_frame.cancel()
        if canvas.animated:
            loop = asyncio.get_running_loop()
            self._next_frame = loop.call_later(_FRAME_SECONDS, self._app.invalidate)

        def row(y: int) -> StyleAndTextTuples:
            return [(_classes(style), text) for text, style in canvas.spans(y)]

        return UIContent(row, line_count=height, show_cursor=False)

    def _placeholder(self) -> str:
        keys = clip(f" {self._screen.keys()}", self._canvas.width - len(_PROMPT) - 1)
        return self._glyphs.fit(keys)

    def mouse_handler(self, mouse_event: MouseEvent) -> None:
        with self._faults_end_the_app():
            if mouse_event.event_type in _WHEEL:
                self._screen.press(_WHEEL[mouse_event.event_type])
            elif mouse_event.event_type is MouseEventType.MOUSE_DOWN:
                index, y = mouse_event.position
                if action := self._canvas.action_at(self._canvas.column(index, y), y):
                    self._clear()
                    action()

    def _edited(self, buffer: Buffer) -> None:
        self._screen.line = buffer.text
        self._screen.edited()

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()

        def bind(key: str, action: Callable[[KeyPressEvent], object], eager: bool = False) -> None:
            def handle(event: KeyPressEvent) -> None:
                with self._faults_end_the_app():
                    action(event)
                if self._screen.is_done:
                    self._exit()

            bindings.add(key, eager=eager)(handle)

        for key in _NAMED_KEYS:
            bind(key, self._named_key)
        bind("escape", self._escape, eager=True)
        bind("enter", self._enter)
        bind("c-j", self._line_feed)
        bind("tab", lambda _: self._complete(1))
        bind("s-tab", lambda _: self._complete(-1))
        bind("c-z", lambda _: self.suspend())
        bind("c-q", lambda _: None)  # prompt_toolkit would put a control character in the line
        bindings.add(Keys.CPRResponse, save_before=lambda _: False)(self._measured)
        bind(Keys.Any, self._character)
        bind(Keys.BracketedPaste, lambda event: self._insert(clean(event.data, MAX_LINE)))
        for key in ("c-c", "c-d", Keys.SIGINT):
            bind(key, self._interrupt)
        return bindings

    def _clear(self) -> str:
        """Empty the line without telling the screen of an edit."""
        text, self._screen.line = self._buffer.text, ""
        self._buffer.reset()
        return text

    def _named_key(self, event: KeyPressEvent) -> None:
        key, buffer = Keys(event.key_sequence[0].key).value, self._buffer
        if not self._screen.press(key):
            at = buffer.cursor_position
            moves = {"left": at - 1, "right": at + 1, "home": 0, "end": len(buffer.text)}
            buffer.cursor_position = moves.get(key, at)

    def _escape(self, event: KeyPressEvent) -> None:
        self._clear()
        self._screen.press("escape")

    def _enter(self, event: KeyPressEvent) -> None:
        self._screen.enter(self._clear())

    def _line_feed(self, event: KeyPressEvent) -> None:
        """Some terminals send it for Enter, and some send it after the usual code."""
        if [press.key for press in event.previous_key_sequence] != [Keys.Enter]:
            self._enter(event)

    def _interrupt(self, event: KeyPressEvent) -> None:
        self._clear()
        self._screen.interrupt()

    def _character(self, event: KeyPressEvent) -> None:
        typed = event.key_sequence[0].key
        if len(typed) != 1 or not (typed.isprintable() or typed.isspace()):
            return
        if self._screen.press(" " if typed.isspace() else plain_form(typed)):
            self._clear()
        else:
            self._insert(" " if typed.isspace() else typed)

    def _insert(self, text: str) -> None:
        self._buffer.insert_text(text[: max(0, MAX_LINE - len(self._buffer.text))])

    def _complete(self, step: int) -> None:
        """Tab goes round the completions of what was typed before the first Tab."""
        text = self._buffer.text
        if text in self._completions and len(self._completions) > 1:
            index = self._completions.index(text) + step
        else:
            self._completions, index = self._screen.completions(text), min(step, 0)
        if self._completions:
            self._buffer.text = self._completions[index % len(self._completions)]
            self._buffer.cursor_position = len(self._buffer.text)


def _draw_too_small(canvas: Canvas) -> None:
    advice = (
        f"The window is too small: {canvas.width}x{canvas.height + 1}. "
        f"Make it {MIN_WIDTH}x{MIN_HEIGHT} or more, or start again with --plain."
    )
    for y, line in enumerate(wrap(advice, max(canvas.width, 2))):
        canvas.put(0, y, line, "warning")
